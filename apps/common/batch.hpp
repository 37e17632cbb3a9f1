#pragma once

#include <nlohmann/json.hpp>

#include "common/plan.hpp"
#include "earshot/core/merged_source.hpp"
#include "earshot/pipeline/transcript.hpp"

namespace earshot::apps {

using Json = nlohmann::ordered_json;

/// One line, unless indented. Bytes that are no UTF-8, as a file's name may hold, become U+FFFD.
std::string to_text(const Json& json, int indent = -1);

/// One input on its way to its result.
struct Job {
  PlannedFile file;
  ReadOptions read_options;
  int threads = 1;  ///< This job's share.
  Progress progress;
  Json facts = Json::object();        ///< For the input's line under --json.
  std::vector<std::string> warnings;  ///< For standard error.
  std::string answer;  ///< For standard output, before the input's name, unless --json is given.

  // For the report:
  std::vector<std::pair<std::string, std::filesystem::path>> tracks;
  std::optional<Timeline> timeline;
  std::map<std::string, double> azimuths_deg;
  std::optional<pipeline::Transcript> transcript;

  [[nodiscard]] MergedSource open() const;
  void note_clipping(std::int64_t samples);

  /// Opens the input, has `transform` pass its result to the sink, and commits that like the input's format.
  /// `channels` is that of the result, if it differs from the input's.
  void write_audio(const std::function<void(AudioSource&, const AudioSink&)>& transform,
                   std::optional<int> channels = {});
};

/// Calls `process` for each planned input, on several threads, and reports each outcome. A failure does not
/// stop the others. Returns the exit status.
int run_batch(const BatchOptions& options, const std::vector<PlannedFile>& plan,
              const std::function<void(Job&)>& process);

}  // namespace earshot::apps
