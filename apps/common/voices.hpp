#pragma once

#include <CLI/CLI.hpp>

#include "common/batch.hpp"
#include "earshot/pipeline/diarize.hpp"

namespace earshot::apps {

/// The flag `--speaker-model`. It also makes `--version` say which speech detector the build has.
class SpeakerModelFlag {
 public:
  explicit SpeakerModelFlag(CLI::App& app);

  /// After parsing: adds its file to those that no result may replace.
  void note_input(BatchOptions& batch) const;
  /// Empty unless it was given.
  [[nodiscard]] std::optional<speaker::Model> model() const;

 private:
  std::string file_;
};

/// The flags `--model`, `--speaker-model` and `--voice`.
class VoiceFlags {
 public:
  explicit VoiceFlags(CLI::App& app);

  /// After parsing: checks the flags, and adds their files to those that no result may replace.
  void note_inputs(BatchOptions& batch);
  /// Empty for the built-in models, which are loaded only if they are needed.
  [[nodiscard]] std::optional<extract::Model> model() const;
  [[nodiscard]] extract::Voices known(const std::optional<extract::Model>& model) const;

 private:
  SpeakerModelFlag speaker_model_;
  std::string model_file_;
  std::vector<std::string> voices_;
  std::map<std::string, std::vector<std::string>> files_of_;
};

/// Declares `--min-speakers` and `--max-speakers`, which exclude the flags `others`.
void add_speaker_range_flags(CLI::App& app, extract::SpeakerRange& range,
                             const std::vector<std::string>& others);

/// Declares `--by`.
CLI::Option* add_cue_flag(CLI::App& app, std::optional<pipeline::By>& by);

/// Notes for `--json` and on standard error what told the speakers apart, and any doubts.
void note_diarization(Job& job, const pipeline::Diarization& result, const pipeline::Options& options,
                      int channels);

/// Adds `scores` to the job's facts, unless there are none.
void note_voice_scores(Job& job, const extract::VoiceScores& scores);

/// To four places.
inline double rounded(double probability) { return std::round(probability * 1e4) / 1e4; }

}  // namespace earshot::apps
