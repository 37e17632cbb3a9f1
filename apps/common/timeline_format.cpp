#include "common/timeline_format.hpp"

#include "common/paths.hpp"
#include "common/stored_timeline.hpp"
#include "core/text/text.hpp"

namespace earshot::apps {
namespace {

using pipeline::Format;
using pipeline::kFormats;

bool is_for_people(Format format) { return format != Format::kRttm && format != Format::kJson; }

/// Whoever types one of these wants that format. Any other extension may be part of a name, as mktemp's is.
void refuse_other_format(const std::filesystem::path& output) {
  static const std::set<std::string> others{".ass",  ".ssa", ".sbv", ".sub",   ".ttml",  ".dfxp", ".lrc",
                                            ".scc",  ".stl", ".tsv", ".xls",   ".xlsx",  ".ods",  ".doc",
                                            ".docx", ".odt", ".rtf", ".pdf",   ".md",    ".html", ".xml",
                                            ".eaf",  ".ctm", ".stm", ".jsonl", ".webvtt"};
  if (is_folder(output) || !others.contains(lower_case(output.extension()))) return;
  std::string extensions;
  for (const pipeline::FormatName& known : kFormats) extensions.append(known.extension).append(", ");
  throw UsageError("cannot write " + output.extension().string() + " files; use " + extensions +
                   "or give --format");
}

}  // namespace

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const pipeline::FormatName& known : kFormats) names.emplace_back(known.name);
  return names;
}

TimelineFormat::TimelineFormat(const std::string& name, const std::vector<std::string>& voices,
                               BatchOptions& batch) {
  const std::optional<Format> by_extension = pipeline::format_of(batch.output);
  is_default_ = name.empty() && !by_extension;
  if (is_default_) refuse_other_format(batch.output);
  const Format fallback = by_extension.value_or(batch.transcripts.empty() ? Format::kRttm : Format::kVtt);
  format_ = name.empty() ? kFormats.at(static_cast<std::size_t>(fallback))
                         : *std::ranges::find(kFormats, name, &pipeline::FormatName::name);
  if (format() == Format::kRttm && !batch.transcripts.empty() && batch.report.empty())
    throw UsageError("RTTM holds no words; with --transcript, choose another format or add --report");
  batch.text_extension = format_.extension;
  batch.guards_results = format() != Format::kRttm;
  if (!is_for_people(format())) return;

  if (batch.writes_tracks && by_extension && !is_folder(batch.output))
    throw UsageError("--separate needs a folder; give -o FOLDER --format " + std::string(format_.name));
  Timeline named;
  for (const std::string& voice : voices) {
    const std::string typed = voice.substr(0, voice.find('='));
    typed_names_.emplace(named.emplace_back(Turn{0, 1, to_rttm_field(typed)}).speaker, typed);
  }
  batch.own_names.emplace();
  if (const auto read_back = parse_stored_timeline(text_of({.timeline = named}))) {
    for (const Turn& turn : read_back->turns) batch.own_names->insert(turn.speaker);
  }
}

bool TimelineFormat::has_lines() const {
  return !is_for_people(format()) || format() == Format::kCsv || format() == Format::kAudacity;
}

std::string TimelineFormat::text_of(pipeline::Annotation annotation) const {
  rename_speakers(annotation.timeline, typed_names_);
  if (annotation.transcript) {
    for (pipeline::Segment& segment : *annotation.transcript) {
      if (const auto typed = typed_names_.find(segment.speaker); typed != typed_names_.end())
        segment.speaker = typed->second;
    }
  }
  return pipeline::to_text(annotation, format());
}

void TimelineFormat::warn_of_extension(Job& job) const {
  const std::string extension = job.file.output.extension();
  if (is_default_ && !extension.empty() && extension != format_.extension)
    job.warnings.push_back(extension + " names no format, so the result is " + std::string(format_.name) +
                           "; see --format");
}

}  // namespace earshot::apps
