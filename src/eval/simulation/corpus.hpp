#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "earshot/eval/corpus_folders.hpp"
#include "eval/simulation/random.hpp"

namespace earshot::eval {

/// Of all simulated audio, and of the networks that train on it.
inline constexpr int kRateHz = 16000;

using Samples = std::vector<float>;

/// All of one speaker's speech without its pauses, or one noise, at 16 kHz and an even level.
class Recording {
 public:
  /// Adds `samples`, levelled.
  void append(Samples samples);
  [[nodiscard]] std::size_t size() const { return samples_.size(); }
  /// `length` samples from `start` on, wrapping around, played `speed_percent` as fast as recorded.
  [[nodiscard]] Samples excerpt(std::size_t start, std::size_t length, int speed_percent = 100) const;

 private:
  std::vector<std::int16_t> samples_;
};

/// The RMS of every `Recording`.
inline constexpr float kSpeechLevel = 0.05F;

/// Speech and noise, in memory: 115 MB an hour.
class Corpus {
 public:
  /// For training, one speaker in twelve of the first folder, chosen by name, is kept for validation.
  explicit Corpus(const CorpusFolders& options, bool for_training = true);

  /// The name of a speaker's folder.
  [[nodiscard]] const std::string& name(std::size_t speaker) const { return names_[speaker]; }

  [[nodiscard]] std::span<const Recording> speakers() const { return speakers_; }
  [[nodiscard]] std::span<const Recording> validation_speakers() const { return validation_; }
  [[nodiscard]] std::span<const Recording> noises() const { return noises_; }

  /// A speaker's index: folders by their weights, and speakers by the root of their speech's length.
  std::size_t draw(Random& random) const;
  /// Another speaker than `speaker`, mostly from its folder, where the microphones give away least.
  std::size_t draw_other(std::size_t speaker, Random& random) const;

  [[nodiscard]] std::string summary() const;

 private:
  std::size_t draw_between(std::size_t first, std::size_t end, Random& random) const;

  std::vector<Recording> speakers_;
  std::vector<std::string> names_;
  std::vector<double> weight_before_{0};
  std::vector<std::size_t> folder_starts_{0};
  std::vector<Recording> validation_;
  std::vector<Recording> noises_;
};

}  // namespace earshot::eval
