#include "common/inputs.hpp"

#include <cstring>
#include <functional>

#include "common/names.hpp"
#include "common/paths.hpp"
#include "core/text/text.hpp"
#include "core/text/text_file.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

/// Whether the search of `input` came through `folder` on its way to `file`.
bool passes_through(const fs::path& folder, const fs::path& input, const fs::path& file) {
  fs::path step = input;
  std::error_code no;
  return std::ranges::any_of(file.lexically_relative(input).parent_path(),
                             [&](const fs::path& name) { return fs::equivalent(step /= name, folder, no); });
}

void add_input(const fs::path& input, const BatchOptions& options, std::vector<PlannedFile>& files) {
  if (input == "-") {
    files.push_back({input, options.raw ? "stdin.raw" : "stdin.wav", "stdin"});
  } else if (!is_folder(input)) {
    files.push_back({input, input.filename(), input.stem().string()});
  } else if (options.merge_channels) {
    std::vector<fs::path> parts = audio_files_under(input);
    std::erase_if(parts, [&](const fs::path& part) { return !fs::equivalent(part.parent_path(), input); });
    // A video beside the microphones' files is none of them.
    if (std::ranges::any_of(parts, has_writable_extension))
      std::erase_if(parts, std::not_fn(has_writable_extension));
    std::ranges::sort(parts, [](const fs::path& first, const fs::path& second) {
      return strverscmp(first.c_str(), second.c_str()) < 0;
    });
    const std::string name = identity(input).filename();
    files.push_back(
        {input, name + ".wav", name, parts.empty() ? "the folder holds no audio files" : "", parts});
  } else {
    // Earlier results are no inputs, where the output folder lies inside the input folder.
    const std::size_t before = files.size();
    for (const fs::path& file : audio_files_under(input)) {
      if (passes_through(options.output, input, file)) continue;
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

/// Keeps the results and the ids of different recordings apart.
void tell_apart(std::vector<PlannedFile>& files) {
  std::vector<fs::path> paths;
  for (const PlannedFile& file : files) paths.push_back(file.output);
  paths = with_distinct_stems(paths);
  const std::vector<std::string> names = recording_names(paths);
  for (std::size_t index = 0; index < files.size(); ++index) {
    files[index].output = paths[index];
    files[index].name = names[index];
  }
}

}  // namespace

std::vector<PlannedFile> find_inputs(const BatchOptions& options) {
  std::vector<PlannedFile> files;
  for (const std::string& input : options.inputs) add_input(input, options, files);
  if (!options.list.empty()) {
    for (const TextLine& line : as_usage([&] { return read_lines(options.list); }))
      add_listed(line, options, files);
  }
  if (options.merge_channels) merge_loose_files(files);
  tell_apart(files);
  return files;
}

}  // namespace earshot::apps
