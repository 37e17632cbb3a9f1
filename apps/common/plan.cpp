#include "common/plan.hpp"

#include <cstring>
#include <map>
#include <set>

#include "core/text.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "earshot/pipeline/report.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code no;
  return fs::is_directory(path, no);
}

bool is_there(const fs::path& path) {
  std::error_code no;
  return fs::exists(path, no);
}

/// One spelling for each file, through links too.
fs::path identity(const fs::path& path) {
  std::error_code unknown;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), unknown);
  return unknown ? path : resolved;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = identity(path).lexically_relative(identity(folder));
  return !relative.empty() && *relative.begin() != "..";
}

// Until `place`, a planned output is relative to the output folder.

void add_input(const fs::path& input, const BatchOptions& options, std::vector<PlannedFile>& files) {
  if (input == "-") {
    files.push_back({input, options.raw ? "stdin.raw" : "stdin.wav", "stdin"});
  } else if (!is_folder(input)) {
    files.push_back({input, input.filename(), input.stem().string()});
  } else if (options.merge_channels) {
    std::vector<fs::path> parts = audio_files_under(input);
    std::erase_if(parts, [&](const fs::path& part) { return !fs::equivalent(part.parent_path(), input); });
    std::ranges::sort(parts, [](const fs::path& first, const fs::path& second) {
      return strverscmp(first.c_str(), second.c_str()) < 0;
    });
    const std::string name = identity(input).filename();
    files.push_back(
        {input, name + ".wav", name, parts.empty() ? "the folder holds no audio files" : "", parts});
  } else {
    // Earlier results are no inputs, where the output folder lies inside the input folder.
    const bool holds_output = is_within(options.output, input) && !is_within(input, options.output);
    const std::size_t before = files.size();
    for (const fs::path& file : audio_files_under(input)) {
      if (holds_output && is_within(file, options.output)) continue;
      files.push_back({file, file.lexically_relative(input), file.stem().string()});
    }
    if (files.size() == before)
      files.push_back({.input = input, .refusal = "the folder holds no audio files"});
  }
}

/// Makes one recording of the files that are not in a folder's, named by what their names share.
void merge_loose_files(std::vector<PlannedFile>& files) {
  PlannedFile whole;
  std::erase_if(files, [&](const PlannedFile& file) {
    if (!file.merged.empty() || !file.refusal.empty()) return false;
    if (whole.merged.empty()) whole = file;
    whole.merged.push_back(file.input);
    whole.name.erase(std::ranges::mismatch(whole.name, file.name).in1, whole.name.end());
    return true;
  });
  if (whole.merged.empty()) return;
  if (whole.merged.size() > 1) whole.name.erase(whole.name.find_last_not_of("0-_. ") + 1);
  if (whole.name.empty()) whole.name = whole.input.stem();
  whole.output = whole.name + ".wav";
  files.push_back(std::move(whole));
}

void check_report(const std::vector<PlannedFile>& files, const BatchOptions& options) {
  if (std::ssize(files) > pipeline::kMaxReportSections)
    throw UsageError("--report takes up to " + std::to_string(pipeline::kMaxReportSections) + " recordings");
  const auto is_stream = [](const fs::path& path) {
    return path == "-" || (is_there(path) && fs::is_other(path));
  };
  if (is_stream(options.output) || std::ranges::any_of(files, is_stream, &PlannedFile::input))
    throw UsageError("--report reads the inputs and results again, so they cannot be pipes");
}

std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() > 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// A line is a path if that exists, spaces and all. Otherwise its first word is an id.
void add_listed(const TextLine& line, const BatchOptions& options, std::vector<PlannedFile>& files) {
  const std::string id(split(line.text).front());
  const fs::path whole = unquoted(line.text);
  const fs::path rest = unquoted(trim(std::string_view(line.text).substr(id.size())));
  if (line.text.ends_with('|')) {
    files.push_back({.input = line.place, .refusal = "a list never runs a command; name an audio file"});
  } else if (is_there(whole) || !is_there(rest)) {
    add_input(whole, options, files);
  } else if (id.find('/') != std::string::npos || id.starts_with('.')) {
    files.push_back({.input = line.place, .refusal = "the id " + id + " cannot be a file's name"});
  } else {
    files.push_back({rest, id + (rest.has_extension() ? rest.extension().string() : ".wav"), id});
  }
}

void place(std::vector<PlannedFile>& files, const BatchOptions& options) {
  const fs::path output = options.output;
  const bool several = options.writes_tracks || files.size() > 1 || !options.list.empty() ||
                       (is_folder(options.inputs.at(0)) && !options.merge_channels);
  if (!several && !is_folder(output) && !options.output.ends_with('/')) {
    const bool nameable = !options.text_extension.empty() || !output.has_extension() ||
                          has_audio_extension(output) || output.extension() == files[0].input.extension();
    if (!nameable)
      throw UsageError("cannot write " + output.extension().string() +
                       " files; use .wav, .flac, .ogg or .mp3");
    files[0].output = output;
    return;
  }
  if (output == "-" ||
      (is_there(output) ? !is_folder(output) : options.writes_tracks && has_audio_extension(output))) {
    throw UsageError("several results need a folder, and " + options.output + " is none" +
                     (options.writes_tracks ? "; for one voice in one file, add --enroll" : ""));
  }
  const std::string& extension =
      options.text_extension.empty() ? options.audio_extension : options.text_extension;
  for (PlannedFile& file : files) {
    if (!file.refusal.empty()) continue;
    file.output = output / file.output;
    if (!extension.empty()) file.output.replace_extension(extension);
  }
}

/// Also drops an input that is named twice.
void refuse_clashes(std::vector<PlannedFile>& files, const BatchOptions& options) {
  std::set<fs::path> inputs;
  for (const PlannedFile& file : files)
    std::ranges::transform(file.sources(), std::inserter(inputs, inputs.end()), identity);
  for (const std::string& other : options.other_inputs) {
    if (!other.empty()) inputs.insert(identity(other));
  }
  if (!options.list.empty()) inputs.insert(identity(options.list));
  const auto refuse_if_input = [&](const fs::path& output) {
    if (inputs.contains(identity(output)))
      throw UsageError(output.string() + " is an input, so no result may replace it");
  };
  std::map<fs::path, fs::path> input_of;
  for (const std::string& other : {options.other_output, options.report}) {
    if (other.empty()) continue;
    refuse_if_input(other);
    if (!input_of.emplace(identity(other), other).second)
      throw UsageError(other + " is named for two results");
  }
  std::set<fs::path> input_folders;
  for (const fs::path& input : inputs) input_folders.insert(input.parent_path());
  std::erase_if(files, [&](const PlannedFile& file) {
    if (file.output == "-" || !file.refusal.empty()) return false;
    refuse_if_input(file.output);
    if (options.writes_tracks && input_folders.contains(identity(track_folder(file.output)))) {
      throw UsageError(track_folder(file.output).string() + " holds an input, so no tracks may go there");
    }
    const auto [earlier, is_new] = input_of.emplace(identity(file.output), file.input);
    if (!is_new && identity(earlier->second) != identity(file.input)) {
      throw UsageError(earlier->second.string() + " and " + file.input.string() +
                       " would both be written to " + file.output.string());
    }
    return !is_new;
  });
}

}  // namespace

fs::path track_folder(fs::path timeline) { return timeline.replace_extension(); }

std::vector<PlannedFile> plan_batch(const BatchOptions& options) {
  if (options.json && options.output == "-") throw UsageError("--json and -o - cannot share standard output");
  std::vector<PlannedFile> files;
  for (const std::string& input : options.inputs) add_input(input, options, files);
  if (!options.list.empty()) {
    for (const TextLine& line : as_usage([&] { return read_lines(options.list); }))
      add_listed(line, options, files);
  }
  if (files.empty() && options.other_output.empty())
    throw UsageError("no input; name files or folders, or give a --list of them; see --help");
  if (!files.empty() && options.output.empty())
    throw UsageError("no output; name a file or a folder with -o");
  if (options.merge_channels) merge_loose_files(files);
  if (!files.empty()) place(files, options);
  refuse_clashes(files, options);
  std::vector<PlannedFile> shard;
  for (std::size_t i = options.shard - 1; i < files.size(); i += options.shards) shard.push_back(files[i]);
  if (!options.report.empty()) check_report(shard, options);
  return shard;
}

}  // namespace earshot::apps
