#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "earshot/speaker/activity.hpp"

namespace earshot::speaker {

/// A speaker encoder with its calibration. It is immutable; copies share the weights, between threads too.
class Model {
 public:
  /// The weights that are compiled in. They are unpacked when they are first used.
  Model();
  /// A result of `earshot-train speaker`, the published file of CAM++, or an encoder or extractor of format
  /// version 1. Throws the cause if the file is anything else.
  explicit Model(const std::filesystem::path& path);

  /// Whether both have the same weights, so that their embeddings can be compared.
  bool operator==(const Model& other) const;

  struct Impl;

  [[nodiscard]] const Impl& impl() const { return *impl_; }

 private:
  std::shared_ptr<const Impl> impl_;
};

/// What a model makes of a voice. Those of one person have a higher dot product.
struct Embedding {
  std::vector<float> values;  ///< Of unit length.
  double speech_s = 0;        ///< How much speech it stands on.
};

struct EmbeddingOptions {
  Model model;
  bool fast = false;  ///< Finds the speech with the fast detector.
  int threads = 1;    ///< The result does not depend on it.
};

/// The embedding of the speech in the mean of a recording's channels, less any overlap. If it has no speech,
/// all of it is embedded and `speech_s` is 0. It is read twice, from the start.
Embedding embed(AudioSource& recording, const EmbeddingOptions& options = {}, const Progress& progress = {});
Embedding embed(const Audio& recording, const EmbeddingOptions& options = {});

/// Speaker verification: the probability that two embeddings of `model` are of one person, if that was as
/// likely as not beforehand. Little speech keeps it nearer to a half, and none makes it 0.
double same_speaker_probability(const Embedding& first, const Embedding& second, const Model& model = {});

}  // namespace earshot::speaker
