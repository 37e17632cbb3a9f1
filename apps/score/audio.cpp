#include "common/names.hpp"
#include "core/check.hpp"
#include "core/parallel/parallel.hpp"
#include "earshot/core/resample.hpp"
#include "score/scores.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

/// Audio files by their path in a folder, less the extension. A lone file has an empty name.
using Files = std::map<fs::path, fs::path>;

Files files_of(const fs::path& root) {
  if (!fs::is_directory(root)) return root.empty() ? Files() : Files{{{}, root}};
  const std::vector<fs::path> found = audio_files_under(root);
  std::vector<fs::path> names;
  for (const fs::path& file : found) names.push_back(file.lexically_relative(root));
  names = with_distinct_stems(names);
  Files files;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const fs::path& file = found[index];
    const auto [earlier, is_new] = files.emplace(names[index].replace_extension(), file);
    if (!is_new) throw UsageError(earlier->second.string() + " and " + file.string() + " have the same name");
  }
  return files;
}

/// The first channel, which is the one that tracks are aligned with.
Audio first_channel(const fs::path& path) {
  AudioReader reader(path);
  Audio mono{.format = {reader.format().sample_rate_hz, 1}};
  drain(reader, [&, channels = reader.format().channels](std::span<const float> block) {
    for (std::size_t at = 0; at < block.size(); at += channels) mono.samples.push_back(block[at]);
  });
  return mono;
}

std::vector<float> read_like(const Audio& reference, const fs::path& path) {
  Audio audio = first_channel(path);
  if (audio.format != reference.format)
    fail(path.string(), " has ", audio.format.sample_rate_hz, " Hz, but its reference has ",
         reference.format.sample_rate_hz);
  return std::move(audio.samples);
}

/// Renames the tracks in each folder after the references that they match best.
Files matched(const Files& tracks, const Files& references) {
  std::map<fs::path, std::array<std::vector<Files::value_type>, 2>> folders;
  for (const auto& entry : tracks) folders[entry.first.parent_path()][0].push_back(entry);
  for (const auto& entry : references) folders[entry.first.parent_path()][1].push_back(entry);
  Files renamed;
  for (const auto& folder : folders) {
    const auto& found = folder.second[0];
    const auto& wanted = folder.second[1];
    const auto matches =
        eval::match_tracks(found.size(), wanted.size(), [&](std::size_t track, std::size_t reference) {
          const Audio truth = first_channel(wanted[reference].second);
          return eval::si_sdr_db(read_like(truth, found[track].second), truth.samples);
        });
    for (std::size_t reference = 0; reference < wanted.size(); ++reference) {
      if (const std::optional<std::size_t> track = matches[reference])
        renamed[wanted[reference].first] = found[*track].second;
    }
  }
  return renamed;
}

/// The file of this name; or else that of its folder's name, as a mixture is for its tracks; or else the lone
/// file.
const fs::path& counterpart(const Files& files, const fs::path& name, const char* what, bool may_be_shared) {
  for (const fs::path& key : {name, name.parent_path(), fs::path()}) {
    if (files.contains(key) && (may_be_shared || key == name)) return files.at(key);
  }
  fail("it has no ", what);
}

}  // namespace

std::vector<Json> score_audio(const ScoreFlags& flags) {
  if (fs::is_directory(flags.estimate) != fs::is_directory(flags.reference))
    throw UsageError("the estimate and the reference must be two files or two folders");
  const Files references = files_of(flags.reference);
  if (references.empty()) throw UsageError(flags.reference.string() + " holds no audio files");
  const auto results_in = [&](const fs::path& root) {
    return flags.match ? matched(files_of(root), references) : files_of(root);
  };
  const Files estimates = results_in(flags.estimate);
  const Files baselines = results_in(flags.baseline);
  const Files mixtures = files_of(flags.mixture);

  const std::vector<Files::value_type> listed(references.begin(), references.end());
  std::vector<Json> rows(listed.size());
  in_parallel(rows.size(), [&](std::size_t index) {
    const auto& [name, path] = listed[index];
    Json& row = rows[index] = {{"name", (name.empty() ? flags.estimate : name).string()}};
    try {
      const Audio truth = first_channel(path);
      const std::vector<float> estimate = read_like(truth, counterpart(estimates, name, "estimate", false));
      const double si_sdr = eval::si_sdr_db(estimate, truth.samples);
      const auto other = [&](const fs::path& file) {
        return eval::si_sdr_db(read_like(truth, file), truth.samples);
      };
      const auto heard = eval::intelligibility(estimate, truth.samples, truth.format.sample_rate_hz);
      Json scores{{"si_sdr", si_sdr},
                  {"sdr", eval::sdr_db(estimate, truth.samples)},
                  {"stoi", heard ? Json(heard->stoi) : Json()},
                  {"estoi", heard ? Json(heard->estoi) : Json()}};
      if (!flags.mixture.empty())
        scores["si_sdr_gain"] = si_sdr - other(counterpart(mixtures, name, "mixture", true));
      if (!flags.baseline.empty())
        scores["si_sdr_reduction"] = other(counterpart(baselines, name, "baseline", false)) - si_sdr;
      row.update(scores);
    } catch (const Error& error) {
      row["error"] = error.what();
    }
  });

  Json mean{{"name", "mean"}};
  std::map<std::string, double> counts;
  for (const Json& row : rows) {
    for (const auto& item : row.items()) {
      if (!item.value().is_number()) continue;
      const double so_far = mean.value(item.key(), 0.0);
      mean[item.key()] = so_far + (item.value().get<double>() - so_far) / ++counts[item.key()];
    }
  }
  rows.push_back(mean);
  return rows;
}

}  // namespace earshot::apps
