#pragma once

#include "earshot/core/audio_file.hpp"
#include "earshot/pipeline/transcript.hpp"

namespace earshot::pipeline {

inline constexpr int kMaxReportSections = 50;

/// What a job made of one recording.
struct ReportSection {
  std::string title;
  std::vector<std::filesystem::path> inputs;  ///< The recording's files, as for `MergedSource`.
  ReadOptions read_options;                   ///< Also for a result without a header.
  std::vector<std::pair<std::string, std::filesystem::path>> results;  ///< Audio files, with their captions.
  std::optional<Timeline> timeline;
  std::map<std::string, double> azimuths_deg;  ///< By speaker.
  std::optional<Transcript> transcript;        ///< From `assign_speakers`.
};

/// Writes one self-contained web page with spectrograms, players, timelines, seats and transcripts. It runs
/// no script. A player holds up to two minutes: of a longer file, the loudest.
void write_report(const std::filesystem::path& path, const std::vector<ReportSection>& sections,
                  const Progress& progress = {});

}  // namespace earshot::pipeline
