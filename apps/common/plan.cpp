#include "common/plan.hpp"

#include <map>
#include <set>

#include "core/text.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"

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
  const bool several = files.size() > 1 || !options.list.empty() || is_folder(options.inputs.at(0));
  if (!several && !is_folder(output) && !options.output.ends_with('/')) {
    const bool nameable = !options.text_extension.empty() || !output.has_extension() ||
                          has_audio_extension(output) || output.extension() == files[0].input.extension();
    if (!nameable)
      throw UsageError("cannot write " + output.extension().string() +
                       " files; use .wav, .flac, .ogg or .mp3");
    files[0].output = output;
    return;
  }
  if (output == "-" || (is_there(output) && !is_folder(output))) {
    throw UsageError("several results need a folder, and " + options.output + " is none");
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
  for (const PlannedFile& file : files) inputs.insert(identity(file.input));
  for (const std::string& other : options.other_inputs) inputs.insert(identity(other));
  if (!options.list.empty()) inputs.insert(identity(options.list));
  std::map<fs::path, fs::path> input_of;
  std::erase_if(files, [&](const PlannedFile& file) {
    if (file.output == "-" || !file.refusal.empty()) return false;
    const fs::path output = identity(file.output);
    if (inputs.contains(output))
      throw UsageError(file.output.string() + " is an input, so no result may replace it");
    const auto [earlier, is_new] = input_of.emplace(output, file.input);
    if (!is_new && identity(earlier->second) != identity(file.input)) {
      throw UsageError(earlier->second.string() + " and " + file.input.string() +
                       " would both be written to " + file.output.string());
    }
    return !is_new;
  });
}

}  // namespace

std::vector<PlannedFile> plan_batch(const BatchOptions& options) {
  if (options.output.empty()) throw UsageError("the output has no name");
  if (options.json && options.output == "-") throw UsageError("--json and -o - cannot share standard output");
  std::vector<PlannedFile> files;
  for (const std::string& input : options.inputs) add_input(input, options, files);
  if (!options.list.empty()) {
    for (const TextLine& line : as_usage([&] { return read_lines(options.list); }))
      add_listed(line, options, files);
  }
  if (files.empty()) throw UsageError("no input; name files or folders, or give a --list of them");
  place(files, options);
  refuse_clashes(files, options);
  std::vector<PlannedFile> shard;
  for (std::size_t i = options.shard - 1; i < files.size(); i += options.shards) shard.push_back(files[i]);
  return shard;
}

}  // namespace earshot::apps
