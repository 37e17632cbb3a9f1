#include "common/names.hpp"
#include "core/io/folders.hpp"
#include "core/text/text.hpp"
#include "earshot/eval/annotations.hpp"
#include "score/scores.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

using Recordings = std::map<std::string, eval::ByChannel<eval::Annotation>>;

/// A file without turns stands for the recording of its name, in which nobody speaks.
Recordings recordings_of(const fs::path& root) {
  const std::vector<fs::path> files = fs::is_directory(root) ? rttm_files_under(root) : std::vector{root};
  std::vector<fs::path> relative;
  for (const fs::path& file : files) relative.push_back(file == root ? file : file.lexically_relative(root));
  const std::vector<std::string> names = recording_names(relative);
  Recordings all;
  for (std::size_t index = 0; index < files.size(); ++index) {
    Recordings recordings = eval::read_annotations(files[index]);
    if (recordings.empty()) recordings[to_rttm_field(names[index])]["1"];
    all.merge(recordings);
    if (!recordings.empty())
      throw Error(files[index].string() + ": another file also holds recording " + recordings.begin()->first);
  }
  return all;
}

Json row_of(const std::string& name, const eval::DiarizationError& error) {
  return {{"name", name},
          {"scored_s", error.scored_s},
          {"missed_s", error.missed_s},
          {"false_alarm_s", error.false_alarm_s},
          {"confused_s", error.confused_s},
          {"der", std::isfinite(error.percent()) ? Json(error.percent()) : Json()}};
}

}  // namespace

std::vector<fs::path> rttm_files_under(const fs::path& folder) {
  std::vector<fs::path> files = files_under(folder);
  std::erase_if(files, [](const fs::path& file) { return lower_case(file.extension()) != ".rttm"; });
  return files;
}

std::vector<Json> score_timelines(const ScoreFlags& flags) {
  const Recordings references = recordings_of(flags.reference);
  if (references.empty()) throw UsageError(flags.reference.string() + " holds no RTTM files");
  Recordings estimates = recordings_of(flags.estimate);
  if (references.size() == 1 && estimates.size() == 1 && !fs::is_directory(flags.estimate))
    estimates = {{references.begin()->first, estimates.begin()->second}};
  auto regions = flags.uem.empty() ? std::nullopt : std::optional(eval::read_regions(flags.uem));
  std::vector<Json> rows;
  eval::DiarizationError total;
  for (const auto& [name, reference] : references) {
    std::string warning;
    if (regions && !regions->contains(name))
      warning = "the UEM file does not name it, so it is scored from its first turn to its last";
    if (!estimates.contains(name)) warning = "it has no estimate, so all of its speech counts as missed";
    const eval::DiarizationError error = eval::recording_error(
        reference, estimates[name], flags.der, regions ? std::optional((*regions)[name]) : std::nullopt);
    rows.push_back(row_of(name, error));
    if (!warning.empty()) rows.back()["warning"] = warning;
    total += error;
  }
  rows.push_back(row_of("total", total));
  return rows;
}

}  // namespace earshot::apps
