#include "common/batch.hpp"
#include "common/command_line.hpp"
#include "earshot/enhance/enhancer.hpp"

namespace earshot::apps {
namespace {

int run(CLI::App& app, int argc, char** argv) {
  BatchOptions batch;
  enhance::Options options;
  std::string method = "phase";
  add_batch_flags(app, batch);
  app.add_option("--method", method,
                 "phase also uses the harmonics' phase; amplitude is faster and has less latency")
      ->check(CLI::IsMember({"phase", "amplitude"}));
  app.add_option("--max-attenuation", options.max_attenuation_db,
                 "From 0 to 60; more removes more noise, and more of quiet speech")
      ->type_name("DB");
  app.add_option("--hop", options.hop_ms,
                 "Between frames, from 1 to 16; longer is faster [4 for phase, 16 for amplitude]")
      ->type_name("MS");
  app.parse(argc, argv);

  options.method = method == "phase" ? enhance::Method::kPhase : enhance::Method::kAmplitude;
  as_usage([&] { return enhance::Enhancer({}, options); });
  return run_batch(batch, plan_batch(batch), [&](Job& job) {
    job.write_audio([&](AudioSource& noisy, const AudioSink& sink) {
      enhance::enhance(noisy, sink, options, job.progress);
      if (!batch.json) return;
      job.facts["latency_ms"] = 1000.0 * enhance::Enhancer(noisy.format(), options).latency_frames() /
                                noisy.format().sample_rate_hz;
    });
  });
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool("earshot-enhance", "Removes noise from speech.", earshot::apps::run, argc,
                                 argv);
}
