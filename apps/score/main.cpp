#include <iomanip>
#include <iostream>

#include "common/command_line.hpp"
#include "core/text/text.hpp"
#include "score/scores.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

/// The names come last, so that one with spaces shifts no column.
void print_table(const std::vector<Json>& rows) {
  Json columns = rows.back();
  columns.erase("name");
  const auto width = [](const std::string& key) {
    return std::setw(std::max(static_cast<int>(key.size()), 9));
  };
  for (const auto& column : columns.items()) std::cout << width(column.key()) << column.key() << "  ";
  std::cout << "name\n";
  for (const Json& row : rows) {
    if (row.contains("error")) continue;
    for (const auto& column : columns.items()) {
      const Json value = row.value(column.key(), Json());
      std::cout << width(column.key()) << (value.is_number() ? fixed(value.get<double>(), 3) : "-") << "  ";
    }
    std::string name = row["name"];
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, '?');
    std::cout << name << '\n';
  }
}

/// A reference that holds both kinds is taken for audio, unless the estimate holds none.
bool are_timelines(const ScoreFlags& flags) {
  const auto holds_audio = [](const fs::path& path) {
    return fs::is_directory(path) ? !audio_files_under(path).empty() : has_audio_extension(path);
  };
  return !holds_audio(flags.reference) ||
         (fs::is_directory(flags.reference) && !holds_audio(flags.estimate) &&
          !rttm_files_under(flags.reference).empty());
}

int run(CLI::App& app, int argc, char** argv) {
  ScoreFlags flags;
  bool json = false;
  bool skip_overlap = false;
  const auto add_path = [&](const std::string& name, fs::path& path, const std::string& help) {
    return app.add_option(name, path, help)
        ->check(CLI::ExistingPath.description(""))
        ->type_name("PATH")
        ->default_str("");
  };
  add_path("estimate", flags.estimate, "Audio or RTTM, as a file or a folder")->required();
  add_path("-r,--reference", flags.reference,
           "The truth, likewise. It says whether audio or timelines are scored")
      ->required();
  add_path("--mixture", flags.mixture, "The unprocessed audio, for the SI-SDR gain")->group("Audio");
  add_path("--baseline", flags.baseline,
           "Other estimates, such as the enrolled ones, for the SI-SDR reduction against them")
      ->group("Audio");
  app.add_flag("--match", flags.match, "Pair the tracks in each folder by their sound, not by their names")
      ->group("Audio");
  app.add_option("--collar", flags.der.collar_s, "Seconds not scored on each side of a reference boundary")
      ->check(CLI::Range(0.0, 60.0))
      ->group("Timelines");
  add_path("--uem", flags.uem, "Score only the regions in this file")->group("Timelines");
  app.add_flag("--skip-overlap", skip_overlap, "Do not score overlapped speech")->group("Timelines");
  app.add_flag("--json", json, "Print a line of JSON for each row, not a table");
  app.parse(argc, argv);

  flags.der.score_overlap = !skip_overlap;
  const bool has_timeline_flag = app.count("--collar") + app.count("--uem") + app.count("--skip-overlap") > 0;
  const bool timelines = has_timeline_flag || are_timelines(flags);
  if (timelines && app.count("--mixture") + app.count("--baseline") + app.count("--match") > 0)
    throw UsageError("--mixture, --baseline and --match are for audio, not timelines");
  const std::vector<Json> rows = timelines ? score_timelines(flags) : score_audio(flags);
  int status = 0;
  for (const Json& row : rows) {
    if (json) std::cout << to_text(row) << '\n';
    const std::string remark = row.value("error", row.value("warning", ""));
    if (!remark.empty())
      std::cerr << app.get_name() << ": " << row["name"].get<std::string>() << ": " << remark << '\n';
    if (row.contains("error")) status = kExitFailed;
  }
  if (!json) print_table(rows);
  if (!std::cout.flush()) throw Error("cannot write the scores");
  return status;
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool("earshot-score",
                                 "Scores audio by SI-SDR, SDR, STOI and ESTOI, and timelines by DER.",
                                 earshot::apps::run, argc, argv);
}
