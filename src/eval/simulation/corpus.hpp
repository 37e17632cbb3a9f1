#pragma once

#include <optional>

#include "earshot/eval/corpus_folders.hpp"
#include "eval/simulation/recording.hpp"

namespace earshot::eval {

/// What training wants of a corpus besides.
struct TrainingFolders {
  std::vector<std::filesystem::path> music;
  /// Each holds a folder for each validation speaker. With none, they are one speaker in twelve of the first
  /// folder of speech, chosen by name.
  std::vector<std::filesystem::path> validation;
  Warn warn = [](const std::string&) {};
  /// Noise and music that only validation hears.
  std::vector<std::filesystem::path> validation_noise;
  /// Recordings keep their sample rates up to this.
  int max_rate_hz = kRateHz;
};

/// The recordings in folders of speech, noise and music.
class Corpus {
 public:
  explicit Corpus(const CorpusFolders& folders, const std::optional<TrainingFolders>& training = {});

  /// The name of a speaker's folder.
  [[nodiscard]] const std::string& name(std::size_t speaker) const { return names_[speaker]; }

  [[nodiscard]] std::span<const Recording> speakers() const { return speakers_; }
  [[nodiscard]] std::span<const Recording> validation_speakers() const { return validation_; }
  [[nodiscard]] std::span<const Recording> noises() const { return noises_; }
  [[nodiscard]] std::span<const Recording> validation_noises() const { return validation_noises_; }
  [[nodiscard]] std::span<const Recording> music() const { return music_; }

  /// A speaker's index: folders by their weights, and speakers by the root of their speech's length.
  std::size_t draw(Random& random) const;
  /// Another speaker than `speaker`, mostly from its folder, where the microphones give away least.
  std::size_t draw_other(std::size_t speaker, Random& random) const;

  [[nodiscard]] std::string summary() const;

 private:
  void add_speakers(const SpeechFolder& folder, bool holds_out, std::size_t least,
                    const TrainingFolders& reading);
  std::size_t draw_between(std::size_t first, std::size_t end, Random& random) const;

  std::vector<Recording> speakers_;
  std::vector<std::string> names_;
  std::vector<double> weight_before_{0};
  std::vector<std::size_t> folder_starts_{0};
  std::vector<Recording> validation_;
  std::vector<Recording> noises_;
  std::vector<Recording> validation_noises_;
  std::vector<Recording> music_;
};

}  // namespace earshot::eval
