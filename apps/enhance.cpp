#include "common/batch.hpp"
#include "common/command_line.hpp"
#include "earshot/enhance/enhancer.hpp"

namespace earshot::apps {
namespace {

int run(CLI::App& app, int argc, char** argv) {
  BatchOptions batch;
  enhance::Options options;
  const std::map<std::string, enhance::Method> methods{{"neural", enhance::Method::kNeural},
                                                       {"phase", enhance::Method::kPhase},
                                                       {"amplitude", enhance::Method::kAmplitude}};
  const std::map<std::string, enhance::Link> links{
      {"auto", enhance::Link::kAuto}, {"always", enhance::Link::kAlways}, {"never", enhance::Link::kNever}};
  std::string link = "auto";
  std::string method = "neural";
  std::string model;
  add_batch_flags(app, batch);
  app.add_option("--method", method,
                 "neural follows any noise; phase and amplitude need no network, and follow steady noise")
      ->check(CLI::IsMember({"neural", "phase", "amplitude"}));
  app.add_option("--max-attenuation", options.max_attenuation_db,
                 "From 0 to 60; more removes more noise, and more of quiet speech [45 for neural, else 18]")
      ->type_name("DB");
  app.add_option(
         "--hop", options.hop_ms,
         "Between frames, from 1 to 16; longer is faster [4 for phase, else 16; neural takes only 16]")
      ->type_name("MS");
  app.add_option("--link", link,
                 "Which channels share their gains: auto links those that carry one scene; always is faster")
      ->check(CLI::IsMember({"auto", "always", "never"}));
  app.add_flag("--dereverb", options.dereverb, "Take the room's late reverberation out too");
  app.add_flag_callback(
      "--no-look-ahead", [&] { options.look_ahead = false; },
      "Treat a file as a live stream: faster, and a little worse");
  app.add_flag("--phase-blind", options.phase_blind, "Leave the phase term out, to measure what it adds");
  app.add_option("--model", model, "A result of earshot-train denoiser, in place of the built-in weights")
      ->type_name("FILE");
  app.parse(argc, argv);

  options.method = methods.at(method);
  options.link = links.at(link);
  if (!model.empty()) options.model.emplace(batch.other_inputs.emplace_back(model));
  as_usage([&] { return enhance::Enhancer({}, options); });
  return run_batch(batch, plan_batch(batch), [&](Job& job) {
    job.write_audio([&](AudioSource& noisy, const AudioSink& sink) {
      enhance::Options threaded = options;
      threaded.threads = job.threads;
      enhance::enhance(noisy, sink, threaded, job.progress);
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
