#include "common/plan.hpp"

#include <map>
#include <set>

#include "common/names.hpp"
#include "common/paths.hpp"
#include "common/track_folder.hpp"
#include "common/transcripts.hpp"
#include "core/io/formats/signatures.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/pipeline/report.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

void check_report(const std::vector<PlannedFile>& files, const BatchOptions& options) {
  if (std::ssize(files) > pipeline::kMaxReportSections)
    throw UsageError("--report takes up to " + std::to_string(pipeline::kMaxReportSections) + " recordings");
  const auto is_stream = [](const fs::path& path) {
    return path == "-" || (is_there(path) && fs::is_other(path));
  };
  if (is_stream(options.output) || std::ranges::any_of(files, is_stream, &PlannedFile::input))
    throw UsageError("--report reads the inputs and results again, so they cannot be pipes");
}

fs::path result_in_folder(const PlannedFile& file, const BatchOptions& options) {
  fs::path result = options.output / file.output;
  if (!options.text_extension.empty()) return result.replace_extension(options.text_extension);
  if (!has_audio_extension(result) || has_writable_extension(result))
    return options.audio_extension.empty() ? result : result.replace_extension(options.audio_extension);
  // Beside talk.m4a itself, talk.wav may be a recording and no earlier result.
  const std::string extension = options.audio_extension.empty() ? ".wav" : options.audio_extension;
  if (identity(result) == identity(file.input) && is_there(fs::path(result).replace_extension(extension)))
    result = with_format_in_stem(result);
  return result.replace_extension(extension);
}

void place(std::vector<PlannedFile>& files, const BatchOptions& options) {
  const fs::path output = options.output;
  const bool several = options.writes_tracks || files.size() > 1 || !options.list.empty() ||
                       (is_folder(options.inputs.at(0)) && !options.merge_channels);
  if (!several && !is_folder(output) && !options.output.ends_with('/')) {
    const bool nameable = !options.text_extension.empty() || !output.has_extension() ||
                          has_writable_extension(output) ||
                          (output.extension() == files[0].input.extension() && !has_audio_extension(output));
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
  for (PlannedFile& file : files) {
    if (file.refusal.empty()) file.output = result_in_folder(file, options);
    file.is_guarded = options.guards_results;
  }
}

/// An earlier result beside a transcript has its name too, and is none.
void set_results_apart(std::vector<PlannedFile>& files) {
  for (PlannedFile& file : files) {
    if (file.transcripts.size() < 2) continue;
    const fs::path output = identity(file.output);
    if (std::erase_if(file.transcripts, [&](const fs::path& path) { return identity(path) == output; }) > 0)
      file.is_guarded = true;
  }
}

void refuse_audio_names(const std::vector<PlannedFile>& files, const BatchOptions& options) {
  const auto refuse = [](const fs::path& output) {
    if (!output.empty() && output != "-" && names_audio(output))
      throw UsageError(output.string() + " is the name of a recording, and the result for it is no audio");
  };
  refuse(options.report);
  refuse(options.other_output);
  if (options.text_extension.empty()) return;
  for (const PlannedFile& file : files) {
    if (file.refusal.empty()) refuse(file.output);
  }
}

/// Also drops an input that is named twice.
void refuse_clashes(std::vector<PlannedFile>& files, const BatchOptions& options) {
  std::set<fs::path> inputs;
  for (const PlannedFile& file : files) {
    std::ranges::transform(file.sources(), std::inserter(inputs, inputs.end()), identity);
    std::ranges::transform(file.transcripts, std::inserter(inputs, inputs.end()), identity);
  }
  std::ranges::transform(options.transcripts, std::inserter(inputs, inputs.end()), identity);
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
    if (file.output.empty() || file.output == "-" || !file.refusal.empty()) return false;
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

std::vector<PlannedFile> plan_batch(const BatchOptions& options) {
  if (options.json && options.output == "-") throw UsageError("--json and -o - cannot share standard output");
  std::vector<PlannedFile> files = find_inputs(options);
  if (files.empty() && options.other_output.empty())
    throw UsageError("no input; name files or folders, or give a --list of them; see --help");
  if (!files.empty() && options.output.empty() && !options.prints)
    throw UsageError("no output; name a file or a folder with -o");

  if (!options.transcripts.empty()) pair_transcripts(files, options.transcripts);
  if (options.output.empty()) {
    for (PlannedFile& file : files) file.output.clear();
  } else if (!files.empty()) {
    place(files, options);
  }
  set_results_apart(files);
  refuse_clashes(files, options);
  refuse_audio_names(files, options);
  std::vector<PlannedFile> shard;
  for (std::size_t i = options.shard - 1; i < files.size(); i += options.shards) shard.push_back(files[i]);
  if (!options.report.empty()) check_report(shard, options);
  return shard;
}

}  // namespace earshot::apps
