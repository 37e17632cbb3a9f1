#include "common/batch.hpp"

#include <atomic>
#include <utility>

#include "common/console.hpp"
#include "common/interrupt.hpp"
#include "common/stored_timeline.hpp"
#include "common/track_folder.hpp"
#include "core/check.hpp"
#include "core/parallel/parallel.hpp"
#include "earshot/pipeline/report.hpp"

namespace earshot::apps {
namespace {

/// Whether the job's whole result exists. If so, the job has it for the report.
bool find_result(Job& job, const BatchOptions& options) {
  if (!std::filesystem::is_regular_file(job.file.output)) return false;
  if (options.text_extension.empty()) job.tracks.emplace_back("Result", job.file.output);
  if (options.text_extension.empty() || (!options.writes_tracks && options.report.empty())) return true;
  const std::optional<StoredTimeline> stored = read_stored_timeline(job.file.output);
  if (!stored) return !options.writes_tracks;
  decltype(job.tracks) tracks;
  for (const std::string& speaker :
       options.writes_tracks ? speakers_of(stored->turns) : std::vector<std::string>()) {
    tracks.emplace_back(speaker, track_of(job.file.output, speaker, options.audio_extension));
    if (!std::filesystem::is_regular_file(tracks.back().second)) return false;
  }
  job.tracks = tracks;
  job.timeline = stored->turns;
  job.azimuths_deg = stored->azimuths_deg;
  job.transcript = stored->transcript;
  return true;
}

bool is_own(const StoredTimeline& stored, const BatchOptions& options) {
  // Tracks have checksums, which tell more than names. What is only to be skipped may have been renamed.
  if (!options.own_names || options.writes_tracks || (options.skip_existing && !stored.may_be_other_text))
    return true;
  return std::ranges::all_of(stored.turns, [&](const Turn& turn) {
    return is_default_name(turn.speaker) || options.own_names->contains(turn.speaker);
  });
}

/// Throws if a guarded result would replace someone's own file, or if that would pass for the result.
void check_guard(const PlannedFile& file, const BatchOptions& options) {
  if (!file.is_guarded || !std::filesystem::is_regular_file(file.output)) return;
  const std::optional<StoredTimeline> stored = read_stored_timeline(file.output);
  if (!stored || !is_own(*stored, options)) {
    fail(file.output.string(),
         " is in the way, and is no result of Earshot's or has other names; move it, or choose another "
         "output");
  }
}

/// Returns "done", "skipped" or "failed".
std::string run_job(Job& job, const BatchOptions& options, const std::function<void(Job&)>& process) {
  try {
    if (!job.file.refusal.empty()) throw Error(job.file.refusal);
    check_guard(job.file, options);
    if (options.skip_existing && find_result(job, options)) return "skipped";
    if (options.writes_tracks) OwnFiles(job.file.output).check_replaceable({});
    process(job);
    return "done";
  } catch (const std::exception& error) {
    const std::string prefix = job.file.input.string() + ": ";
    const std::string_view cause = error.what();
    job.facts = {{"error", cause.substr(cause.starts_with(prefix) ? prefix.size() : 0)}};
    return "failed";
  }
}

void tell(const Job& job, const std::string& status, const BatchOptions& options, Console& console) {
  const std::string prefix = options.tool + ": " + job.file.input.string() + ": ";
  if (status == "failed") {
    console.message(prefix + job.facts.at("error").get<std::string>());
  } else if (!options.quiet) {
    for (const std::string& warning : job.warnings) console.message(prefix + warning);
  }
  if (!options.json && status == "done" && !job.answer.empty())
    console.result(job.answer + ' ' + printable(job.file.input));
  if (!options.json) return;
  Json line{{"input", job.file.input.string()}, {"status", status}};
  if (status != "failed" && !job.file.output.empty()) line["output"] = job.file.output.string();
  line.update(job.facts);
  console.result(to_text(line));
}

}  // namespace

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

MergedSource Job::open() const { return MergedSource(file.sources(), read_options); }

void Job::write_audio(const std::function<void(AudioSource&, const AudioSink&)>& transform,
                      std::optional<int> channels) {
  MergedSource reader = open();
  const AudioFormat format{reader.format().sample_rate_hz, channels.value_or(reader.format().channels)};
  AudioWriter writer(file.output, format, reader.encoding(), reader.frames());
  std::size_t samples = 0;
  transform(reader, [&](std::span<const float> block) {
    writer.write(block);
    samples += block.size();
  });
  writer.commit();
  tracks.emplace_back("Result", file.output);
  facts["seconds"] = static_cast<double>(samples) / format.channels / format.sample_rate_hz;
  note_clipping(writer.clipped_samples());
}

void Job::note_clipping(std::int64_t samples) {
  facts["clipped_samples"] = samples;
  if (samples > 0) warnings.push_back(std::to_string(samples) + " samples of the result were clipped");
}

int run_batch(const BatchOptions& options, const std::vector<PlannedFile>& plan,
              const std::function<void(Job&)>& process) {
  catch_interrupts();
  Console console(plan.size(), !options.quiet && options.output != "-");
  const int workers = static_cast<int>(std::clamp<std::size_t>(plan.size(), 1, options.threads));
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> any_failed = false;
  std::vector<pipeline::ReportSection> sections(options.report.empty() ? 0 : plan.size());
  const auto work = [&](std::size_t /*worker*/) {
    for (std::size_t index = next++; index < plan.size() && !interrupted(); index = next++) {
      double done = 0;
      Job job{
          .file = plan[index], .read_options = {.raw = options.raw}, .threads = options.threads / workers};
      // What comes through a pipe cannot be had again, so the first interrupt only ends the recording.
      bool reads_pipe = false;
      bool was_stopped = false;
      job.read_options.stop_pipe = [&] {
        reads_pipe = true;
        return was_stopped = interrupted();
      };
      job.progress = [&](double share) {
        console.advance(share - std::exchange(done, share));
        return interrupts() <= (reads_pipe ? 1 : 0);
      };
      const std::string status = run_job(job, options, process);
      if (was_stopped) job.warnings.emplace_back("interrupted; the result holds what had arrived");
      if (status == "failed") any_failed = true;
      tell(job, status, options, console);
      if (status != "failed" && !options.report.empty())
        sections[index] = {job.file.name, job.file.sources(), {.raw = options.raw}, job.tracks,
                           job.timeline,  job.azimuths_deg,   job.transcript};
      console.advance(1 - done);
    }
  };
  with_threads(options.threads, [&] { in_parallel(workers, work); });
  std::erase_if(sections, [](const pipeline::ReportSection& section) { return section.inputs.empty(); });
  if (!sections.empty() && !interrupted())
    pipeline::write_report(options.report, sections, [](double) { return !interrupted(); });
  return any_failed || interrupted() ? kExitFailed : 0;
}

}  // namespace earshot::apps
