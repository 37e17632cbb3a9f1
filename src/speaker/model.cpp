#include "speaker/model.hpp"

#include "core/io/file_errors.hpp"
#include "earshot/core/files.hpp"
#include "speaker/embedding/cam_plus_plus.hpp"
#include "speaker/embedding/transformer_encoder.hpp"

namespace earshot::embedded {
std::string_view speaker_model();
}

namespace earshot::speaker {
namespace {

using SharedEncoder = std::shared_ptr<const Encoder>;

/// Files of version 1 hold no calibration. These are the thresholds that they were released with.
constexpr Calibration kVersion1Calibration{
    .chance_s = 1.5F, .verification = {0.5F, 20}, .clustering = {0.7F, 15}};

/// The encoder that steers an extractor, which in files of version 1 also tells speakers apart.
class SteeringEncoder final : public Encoder {
 public:
  explicit SteeringEncoder(nn::WeightFile file)
      : network_(file, EncoderShape::read(file)), dimensions_(EncoderShape::read(file).embedding) {}

  [[nodiscard]] int dimensions() const override { return dimensions_; }
  [[nodiscard]] Eigen::RowVectorXf embed(std::span<const float> window) const override {
    return network_(spectral_features(band_powers(window))).normalized();
  }

 private:
  SpeakerEncoder<nn::EigenBackend> network_;
  int dimensions_;
};

std::pair<Calibration, SharedEncoder> load(std::string_view bytes) {
  if (bytes.starts_with("PK\3\4")) return {kCamPlusPlusCalibration, load_cam_plus_plus(bytes)};
  nn::WeightFile file = nn::WeightFile::checked(bytes);
  if (serves_as_speaker_model(file))
    return {kVersion1Calibration, std::make_shared<SteeringEncoder>(std::move(file))};
  file.expect_format(kSpeakerModelFormat, kModelVersion);
  const Calibration calibration = Calibration::read(file);
  return {calibration, std::make_shared<TransformerEncoder>(std::move(file))};
}

const std::shared_ptr<const Model::Impl>& built_in() {
  static const auto model = [] {
    const nn::WeightFile file = nn::WeightFile::view(embedded::speaker_model());
    return std::make_shared<const Model::Impl>(0, Calibration::read(file),
                                               [file] { return std::make_shared<TransformerEncoder>(file); });
  }();
  return model;
}

}  // namespace

Model::Model() : impl_(built_in()) {}

Model::Model(const std::filesystem::path& path) {
  naming(path, [&] {
    const std::string bytes = read_file(path);
    const std::pair<Calibration, SharedEncoder> loaded = load(bytes);
    impl_ = std::make_shared<const Impl>(std::hash<std::string>()(bytes), loaded.first,
                                         [loaded] { return loaded.second; });
  });
}

bool Model::operator==(const Model& other) const { return impl_->fingerprint == other.impl_->fingerprint; }

}  // namespace earshot::speaker
