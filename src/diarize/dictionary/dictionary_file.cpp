#include "core/io/file_errors.hpp"
#include "diarize/dictionary/dictionary.hpp"
#include "earshot/core/files.hpp"
#include "nn/weight_file.hpp"

namespace earshot::diarize {
namespace {

constexpr const char* kFormat = "earshot-dictionary";
constexpr int kVersion = 1;
constexpr int kMaxFrequencies = 1024;

std::string key(const char* part, std::size_t index) { return "class" + std::to_string(index) + "." + part; }

/// Ten times what digital silence gives.
constexpr float kMaxWhitening = 1e8F;

Watson read_class(nn::WeightFile& file, int index, int microphones, int frequencies) {
  Watson watson{file.take(key("centroids", index), 2L * microphones, frequencies),
                file.take(key("concentrations", index), 1, frequencies)};
  // Eigen's own root turns infinity into NaN, which a maximum passes over.
  in_range("a centroid's length", std::sqrt(watson.centroids.colwise().squaredNorm().maxCoeff()), 0, 1.001F);
  in_range("a concentration", watson.concentrations.minCoeff(), 0, max_concentration(microphones));
  in_range("a concentration", watson.concentrations.maxCoeff(), 0, max_concentration(microphones));
  return watson;
}

Dictionary::Impl parse(nn::WeightFile file) {
  file.expect_format(kFormat, kVersion);
  Dictionary::Impl dictionary{.channels = file.integer("channels", 2, kMaxChannels)};
  const int microphones = file.integer("microphones", 2, kMaxMicrophones);
  const int frequencies = file.integer("frequencies", 1, kMaxFrequencies);
  const Matrix channels = file.take("microphone_channels", 1, microphones);
  for (const float channel : as_span(channels))
    dictionary.microphone_channels.push_back(static_cast<int>(
        in_range("a microphone's channel", channel, 0, static_cast<float>(dictionary.channels - 1))));
  const Eigen::Index entries = Eigen::Index{microphones} * microphones;
  dictionary.measured = {file.take("frequencies_hz", frequencies, 1),
                         {file.take("whitening.real", entries, frequencies)}};
  if (file.tensors.contains("whitening.imaginary"))
    dictionary.measured.whitening.imaginary = file.take("whitening.imaginary", entries, frequencies);
  for (const Matrix* part : {&dictionary.measured.whitening.real, &dictionary.measured.whitening.imaginary})
    in_range("a whitening factor", part->lpNorm<Eigen::Infinity>(), 0, kMaxWhitening);
  const bool has_directions = file.tensors.contains("azimuths_deg");
  const int classes = file.integer("classes", 1, has_directions ? kMaxCalibratedDirections : kMaxSpeakers);
  for (int index = 0; index < classes; ++index) {
    dictionary.measured.distributions.push_back(read_class(file, index, microphones, frequencies));
    if (file.metadata.contains(key("name", 0))) dictionary.names.push_back(file.text(key("name", index)));
  }
  if (has_directions) {
    const Matrix azimuths = file.take("azimuths_deg", 1, classes);
    for (const float azimuth : as_span(azimuths)) in_range("an azimuth", azimuth, 0, 360);
    dictionary.directions.emplace(std::vector<double>(azimuths.data(), azimuths.data() + classes));
  }
  return dictionary;
}

}  // namespace

Dictionary Dictionary::read(const std::filesystem::path& path) {
  return Dictionary(
      naming(path, [&] { return std::make_shared<const Impl>(parse(nn::WeightFile::read(path))); }));
}

void Dictionary::write(const std::filesystem::path& path) const {
  const Classes& classes = impl_->measured;
  if (classes.distributions.empty()) fail("only a dictionary with measured classes can be saved");
  nn::WeightFile file{
      .metadata = {{"channels", std::to_string(impl_->channels)},
                   {"microphones", std::to_string(impl_->microphone_channels.size())},
                   {"frequencies", std::to_string(classes.frequencies_hz.size())},
                   {"classes", std::to_string(classes.distributions.size())}},
      .tensors = {{"microphone_channels", as_array(impl_->microphone_channels).cast<float>().transpose()},
                  {"frequencies_hz", classes.frequencies_hz},
                  {"whitening.real", classes.whitening.real}}};
  file.set_format(kFormat, kVersion);
  if (classes.whitening.imaginary.size() > 0)
    file.tensors["whitening.imaginary"] = classes.whitening.imaginary;
  for (std::size_t index = 0; index < classes.distributions.size(); ++index) {
    file.tensors[key("centroids", index)] = classes.distributions[index].centroids;
    file.tensors[key("concentrations", index)] = classes.distributions[index].concentrations;
    if (!impl_->names.empty()) file.metadata[key("name", index)] = impl_->names[index];
  }
  if (const std::optional<Directions>& directions = impl_->directions) {
    file.tensors["azimuths_deg"] = Matrix::NullaryExpr(1, directions->count(), [&](Eigen::Index index) {
      return static_cast<float>(directions->azimuth_deg(index));
    });
  }
  write_file(path, file.serialize(nn::Precision::kSingle));
}

}  // namespace earshot::diarize
