#pragma once

#include "earshot/eval/metrics.hpp"

// Scoring RTTM files as NIST's md-eval does: channel by channel, and heeding the reference's other records.

namespace earshot::eval {

/// What an RTTM file says about one channel of a recording.
struct Annotation {
  Timeline turns;                     ///< SPEAKER
  std::vector<Interval> no_score;     ///< NOSCORE
  std::vector<Interval> non_lexical;  ///< NON-LEX: laughs, coughs and breaths
  std::vector<Interval> words;        ///< LEXEME
  /// From the first record of speech to the last, which is what md-eval scores without a UEM file.
  std::optional<Interval> extent;
};

/// By the channel's name, in lower case.
template <class Value>
using ByChannel = std::map<std::string, Value>;

/// By recording.
std::map<std::string, ByChannel<Annotation>> read_annotations(const std::filesystem::path& rttm);

/// By recording: under its name as written, and under that without a folder and a file type.
std::map<std::string, ByChannel<std::vector<Interval>>> read_regions(const std::filesystem::path& uem);

/// NOSCORE is left out. So is NON-LEX, with up to 0.5 s on each side as far as the next word or end of a
/// turn.
DiarizationError annotated_error(const Annotation& reference, const Timeline& system,
                                 const DerOptions& options = {});

/// The sum over the reference's channels, each with its own mapping of speakers. A channel that `system`
/// lacks is all missed. Where both have one channel, its name does not matter.
///
/// With `regions`, a channel is scored within its own, or if it has none, within its extent.
DiarizationError recording_error(const ByChannel<Annotation>& reference, const ByChannel<Annotation>& system,
                                 const DerOptions& options = {},
                                 const std::optional<ByChannel<std::vector<Interval>>>& regions = {});

}  // namespace earshot::eval
