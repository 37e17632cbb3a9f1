#include "enhance/pitch_model.hpp"

#include <numbers>

#include "enhance/pefac.hpp"
#include "nn/weight_file.hpp"

namespace earshot::embedded {
std::string_view pitch_model();
}

namespace earshot::enhance {
namespace {

constexpr const char* kFormat = "earshot-pitch-model";
constexpr int kVersion = 1;

}  // namespace

GaussianMixture::Shares GaussianMixture::densities(const VoicingFeatures& features) const {
  const Shares first = features[0] - components.col(1);
  const Shares second = features[1] - components.col(2);
  const Shares determinant = components.col(3) * components.col(4) - components.col(5).square();
  const Shares distance = (first.square() * components.col(4) + second.square() * components.col(3) -
                           2 * first * second * components.col(5)) /
                          determinant;
  return components.col(0) * (-distance / 2).exp() / (2 * std::numbers::pi_v<float> * determinant.sqrt());
}

const PitchModel& PitchModel::built_in() {
  static const PitchModel model = parse(embedded::pitch_model());
  return model;
}

PitchModel PitchModel::parse(std::string_view bytes) {
  nn::WeightFile file = nn::WeightFile::parse(bytes);
  file.expect_format(kFormat, kVersion);
  return {file.take("speech_spectrum", Pefac::kAxisPoints, 1),
          {file.take("voiced", GaussianMixture::kComponents, 6)},
          {file.take("unvoiced", GaussianMixture::kComponents, 6)}};
}

std::string PitchModel::serialize() const {
  nn::WeightFile file{.tensors = {{"speech_spectrum", speech_spectrum},
                                  {"voiced", voiced.components},
                                  {"unvoiced", unvoiced.components}}};
  file.set_format(kFormat, kVersion);
  return file.serialize(nn::Precision::kSingle);
}

float PitchModel::voicing(const VoicingFeatures& features) const {
  const float likelihood = voiced.densities(features).sum();
  return likelihood / (likelihood + unvoiced.densities(features).sum() + 1e-30F);  // unlike both is unvoiced
}

}  // namespace earshot::enhance
