#include "core/text/text.hpp"
#include "score/scores.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

/// An empty file stands for the recording of its name, in which nobody speaks.
std::map<std::string, Timeline> timelines_of(const fs::path& root) {
  std::vector<fs::path> files{root};
  if (fs::is_directory(root)) {
    files.assign(fs::recursive_directory_iterator(root), {});
    std::erase_if(files, [](const fs::path& file) {
      return lower_case(file.extension()) != ".rttm" || file.filename().string().starts_with('.');
    });
  }
  std::map<std::string, Timeline> all;
  for (const fs::path& file : files) {
    std::map<std::string, Timeline> recordings = read_rttm(file);
    if (recordings.empty()) recordings[to_rttm_field(file.stem().string())];
    all.merge(recordings);
    if (!recordings.empty())
      throw Error(file.string() + ": another file also holds recording " + recordings.begin()->first);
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

std::vector<Json> score_timelines(const ScoreFlags& flags) {
  const std::map<std::string, Timeline> references = timelines_of(flags.reference);
  if (references.empty()) throw UsageError(flags.reference.string() + " holds no RTTM files");
  std::map<std::string, Timeline> estimates = timelines_of(flags.estimate);
  if (references.size() == 1 && estimates.size() == 1 && !fs::is_directory(flags.estimate))
    estimates = {{references.begin()->first, estimates.begin()->second}};
  const auto regions =
      flags.uem.empty() ? std::map<std::string, std::vector<eval::Interval>>() : eval::read_uem(flags.uem);
  std::vector<Json> rows;
  eval::DiarizationError total;
  for (const auto& [name, reference] : references) {
    if (!estimates.contains(name) || (!flags.uem.empty() && !regions.contains(name))) {
      rows.push_back(
          {{"name", name},
           {"error", estimates.contains(name) ? "the UEM file does not name it" : "it has no estimate"}});
      continue;
    }
    eval::DerOptions options = flags.der;
    if (!flags.uem.empty()) options.regions = regions.at(name);
    const eval::DiarizationError error = eval::diarization_error(reference, estimates.at(name), options);
    rows.push_back(row_of(name, error));
    total += error;
  }
  rows.push_back(row_of("total", total));
  return rows;
}

}  // namespace earshot::apps
