#include "common/transcripts.hpp"

#include <map>

#include "common/batch.hpp"
#include "common/paths.hpp"
#include "common/stored_timeline.hpp"
#include "core/io/folders.hpp"
#include "core/text/text.hpp"
#include "earshot/pipeline/annotation.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;
using pipeline::Format;

/// Whisper hears 30 s at a time, and may make up words for the silence that fills the last piece.
constexpr double kOverhangS = 30;

/// The transcripts of each name, which is a path without its last extension.
using Index = std::map<fs::path, std::vector<fs::path>>;

fs::path with_real_folder(const fs::path& path) {
  return identity(fs::absolute(path).parent_path()) / path.filename();
}

/// Each is listed by where it is, and by its path within what was given.
Index index_of(const std::vector<std::string>& given) {
  Index index;
  const auto add = [&](const fs::path& file, fs::path name) {
    index[name.replace_extension()].push_back(file);
    index[with_real_folder(file).replace_extension()].push_back(file);
  };
  for (const fs::path path : given) {
    if (!is_folder(path)) {
      add(path, path.filename());
      continue;
    }
    const std::vector<fs::path> files = as_usage([&] { return files_under(path); });
    // JSON may have word times, and so may WebVTT.
    for (const Format format : {Format::kJson, Format::kVtt, Format::kSrt}) {
      for (const fs::path& file : files) {
        if (pipeline::format_of(file) == format) add(file, file.lexically_relative(path));
      }
    }
  }
  return index;
}

/// From the most particular. whisper.cpp keeps the recording's extension, and Whisper puts all in one folder.
std::vector<fs::path> names_of(const PlannedFile& file, bool has_own_stem) {
  const fs::path place = with_real_folder(file.input);
  const fs::path folder = file.output.parent_path();
  std::vector<fs::path> names{place, fs::path(place).replace_extension(), file.output,
                              folder / file.output.stem(), file.name};
  if (has_own_stem) names.insert(names.end(), {file.input.filename(), file.input.stem()});
  return names;
}

}  // namespace

void pair_transcripts(std::vector<PlannedFile>& files, const std::vector<std::string>& given) {
  for (const std::string& path : given) {
    if (path == "-" && std::ranges::count(files, fs::path("-"), &PlannedFile::input) > 0)
      throw UsageError("the recording and the transcript cannot share standard input");
    if (path != "-" && !is_there(path)) throw UsageError("--transcript: there is no " + path);
  }
  if (files.size() == 1 && given.size() == 1 && !is_folder(given[0])) {
    files[0].transcripts = {given[0]};
    return;
  }
  const Index index = index_of(given);
  std::map<fs::path, std::set<fs::path>> of_stem;
  for (const PlannedFile& file : files) of_stem[file.input.stem()].insert(file.input);
  for (PlannedFile& file : files) {
    if (!file.refusal.empty()) continue;
    for (const fs::path& name : names_of(file, of_stem[file.input.stem()].size() == 1)) {
      const auto found = index.find(name);
      if (found == index.end()) continue;
      for (const fs::path& transcript : found->second) {
        if (std::ranges::count(file.transcripts, transcript) == 0) file.transcripts.push_back(transcript);
      }
    }
    if (file.transcripts.empty())
      file.refusal = "there is no transcript named " + fs::path(file.output).replace_extension().string() +
                     ".json, .vtt or .srt";
  }
}

void read_transcript(Job& job) {
  const std::vector<fs::path>& paths = job.file.transcripts;
  if (paths.empty()) return;
  const auto is_result = [](const fs::path& path) {
    const std::optional<StoredTimeline> stored = read_stored_timeline(path);
    return stored && ((!stored->transcript && !stored->may_be_other_text) ||
                      std::ranges::any_of(stored->turns, is_default_name, &Turn::speaker));
  };
  const fs::path& path = *std::ranges::find_if_not(paths.begin(), paths.end() - 1, is_result);
  job.transcript = pipeline::read_transcript(path);
  job.facts["transcript"] = path.string();
}

void label_transcript(Job& job, const Timeline& timeline, double seconds) {
  job.transcript = pipeline::assign_speakers(std::move(job.transcript).value(), timeline);
  if (job.transcript->empty()) return;
  if (timeline.empty())
    job.warnings.push_back("nobody was heard, so the words are those of \"" +
                           std::string(pipeline::kUnknownSpeaker) + "\"");
  const double last_s = std::ranges::max(*job.transcript, {}, &pipeline::Segment::start_s).start_s;
  if (seconds > 0 && last_s > seconds + kOverhangS) {
    job.warnings.push_back("the transcript goes on to " + fixed(last_s, 0) +
                           " s, and the recording ends at " + fixed(seconds, 0) +
                           " s; check that they belong together");
  }
}

}  // namespace earshot::apps
