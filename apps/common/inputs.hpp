#pragma once

#include "common/batch_options.hpp"

namespace earshot::apps {

struct PlannedFile {
  std::filesystem::path input;
  std::filesystem::path output;
  std::string name;     ///< Of the recording: the id from a list, or else the input's stem, made unique.
  std::string refusal;  ///< Why this input cannot be processed, if that is already known.
  /// The files of the recording, if `input` only stands for them.
  std::vector<std::filesystem::path> merged;
  /// The transcripts of its name, the best first.
  std::vector<std::filesystem::path> transcripts;
  /// Whether a file at `output` may be someone's own, which nobody asked to replace.
  bool is_guarded = false;

  [[nodiscard]] std::vector<std::filesystem::path> sources() const {
    return merged.empty() ? std::vector{input} : merged;
  }
};

/// The recordings that the command line names. Each output is as yet relative to the output folder.
std::vector<PlannedFile> find_inputs(const BatchOptions& options);

}  // namespace earshot::apps
