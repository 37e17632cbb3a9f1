#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "earshot/core/audio.hpp"
#include "earshot/core/error.hpp"

namespace earshot::apps {

inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;

/// A mistake on the command line, for which no input is processed.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Runs `check`, and takes any `Error` from it for a mistake on the command line.
template <class Check>
auto as_usage(const Check& check) {
  try {
    return check();
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

inline int all_threads() { return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U)); }

struct BatchOptions {
  std::string tool;
  std::vector<std::string> inputs;
  std::string list;
  std::string output;
  /// Files that the tool reads besides its inputs, which no result may replace either.
  std::vector<std::string> other_inputs;
  /// A file that the tool writes besides its results. With one, there need be no input.
  std::string other_output;
  /// Whether the tool has something to print, so that it needs no `output`.
  bool prints = false;
  /// The page to write about the results, if any.
  std::string report;
  /// Whether the files named are one recording, and each folder's files another.
  bool merge_channels = false;
  /// Whether each result has a folder of tracks beside it.
  bool writes_tracks = false;
  /// The extension of results that are not audio, whether text or binary; empty for audio.
  std::string text_extension;
  /// The extension of audio results in a folder; empty for that of each input.
  std::string audio_extension;
  /// Files, and folders of them, to pair with the inputs by name.
  std::vector<std::string> transcripts;
  /// Whether results have an extension that people's own files have too, such as `.srt`. One in a folder then
  /// replaces only a timeline.
  bool guards_results = false;
  /// If it is set, that timeline must have no other names than these and the default ones.
  std::optional<std::set<std::string>> own_names;
  std::optional<AudioFormat> raw;
  int threads = all_threads();
  int shard = 1;
  int shards = 1;
  bool skip_existing = false;
  bool json = false;
  bool quiet = false;
};

}  // namespace earshot::apps
