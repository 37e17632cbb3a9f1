#include "common/batch.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <utility>

#include "common/console.hpp"
#include "common/interrupt.hpp"

namespace earshot::apps {
namespace {

/// Returns "done", "skipped" or "failed".
std::string run_job(Job& job, const BatchOptions& options, const std::function<void(Job&)>& process) {
  try {
    if (!job.file.refusal.empty()) throw Error(job.file.refusal);
    if (options.skip_existing && std::filesystem::is_regular_file(job.file.output)) return "skipped";
    process(job);
    return "done";
  } catch (const std::exception& error) {
    const std::string prefix = job.file.input.string() + ": ";
    const std::string_view cause = error.what();
    job.facts = {{"error", cause.substr(cause.starts_with(prefix) ? prefix.size() : 0)}};
    return "failed";
  }
}

void report(const Job& job, const std::string& status, const BatchOptions& options, Console& console) {
  const std::string prefix = options.tool + ": " + job.file.input.string() + ": ";
  if (status == "failed") {
    console.message(prefix + job.facts.at("error").get<std::string>());
  } else if (!options.quiet) {
    for (const std::string& warning : job.warnings) console.message(prefix + warning);
  }
  if (!options.json) return;
  Json line{{"input", job.file.input.string()}, {"status", status}};
  if (status != "failed") line["output"] = job.file.output.string();
  line.update(job.facts);
  console.result(to_text(line));
}

}  // namespace

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void Job::write_audio(const std::function<void(AudioSource&, const AudioSink&)>& transform,
                      std::optional<int> channels) {
  AudioReader reader(file.input, read_options);
  const AudioFormat format{reader.format().sample_rate_hz, channels.value_or(reader.format().channels)};
  AudioWriter writer(file.output, format, reader.encoding());
  std::size_t samples = 0;
  transform(reader, [&](std::span<const float> block) {
    writer.write(block);
    samples += block.size();
  });
  writer.commit();
  facts["seconds"] = static_cast<double>(samples) / format.channels / format.sample_rate_hz;
  facts["clipped_samples"] = writer.clipped_samples();
  if (writer.clipped_samples() > 0)
    warnings.push_back(std::to_string(writer.clipped_samples()) + " samples of the result were clipped");
}

int run_batch(const BatchOptions& options, const std::vector<PlannedFile>& plan,
              const std::function<void(Job&)>& process) {
  catch_interrupts();
  Console console(plan.size(), !options.quiet && options.output != "-");
  const int workers = static_cast<int>(std::clamp<std::size_t>(plan.size(), 1, options.threads));
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> any_failed = false;
  const auto work = [&](int /*worker*/) {
    for (std::size_t index = next++; index < plan.size() && !interrupted(); index = next++) {
      double done = 0;
      Job job{
          .file = plan[index], .read_options = {.raw = options.raw}, .threads = options.threads / workers};
      job.progress = [&](double share) {
        console.advance(share - std::exchange(done, share));
        return !interrupted();
      };
      const std::string status = run_job(job, options, process);
      if (status == "failed") any_failed = true;
      report(job, status, options, console);
      console.advance(1 - done);
    }
  };
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, options.threads);
  if (workers == 1) {
    work(0);
  } else {
    tbb::parallel_for(0, workers, work);
  }
  return any_failed || interrupted() ? kExitFailed : 0;
}

}  // namespace earshot::apps
