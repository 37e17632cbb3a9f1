#pragma once

#include "common/batch_options.hpp"

namespace earshot::apps {

struct PlannedFile {
  std::filesystem::path input;
  std::filesystem::path output;
  std::string name;     ///< Of the recording: the id from a list, or else the input's stem.
  std::string refusal;  ///< Why this input cannot be processed, if that is already known.
  std::vector<std::filesystem::path>
      merged;  ///< The files of the recording, if `input` only stands for them.

  [[nodiscard]] std::vector<std::filesystem::path> sources() const {
    return merged.empty() ? std::vector{input} : merged;
  }
};

/// `<stem>/`, beside `<stem>.rttm`.
std::filesystem::path track_folder(std::filesystem::path timeline);

/// Finds this shard's inputs and names their results. Throws a `UsageError` if a result would replace an
/// input or another result.
std::vector<PlannedFile> plan_batch(const BatchOptions& options);

}  // namespace earshot::apps
