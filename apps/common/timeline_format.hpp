#pragma once

#include "common/batch.hpp"
#include "earshot/pipeline/annotation.hpp"

namespace earshot::apps {

/// What `--format` takes.
std::vector<std::string> format_names();

/// How a run writes its timelines.
class TimelineFormat {
 public:
  TimelineFormat() = default;
  /// Chooses by `name`, or if that is empty by the output, and tells `batch`. `voices` are the values of
  /// `--voice`. Throws a `UsageError` if the format does not suit the run.
  TimelineFormat(const std::string& name, const std::vector<std::string>& voices, BatchOptions& batch);

  [[nodiscard]] pipeline::Format format() const { return format_.format; }
  /// Whether a turn is a line, and turns may come in any order.
  [[nodiscard]] bool has_lines() const;
  /// The formats for people have names as they were typed, with their spaces.
  [[nodiscard]] std::string text_of(pipeline::Annotation annotation) const;
  /// Says what is written, if neither `--format` nor the extension that was typed did.
  void warn_of_extension(Job& job) const;

 private:
  pipeline::FormatName format_ = pipeline::kFormats[0];
  bool is_default_ = false;
  std::map<std::string, std::string> typed_names_;
};

}  // namespace earshot::apps
