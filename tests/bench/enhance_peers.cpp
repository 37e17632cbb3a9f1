// Times the enhancer beside WebRTC's suppressor, speexdsp and ffmpeg's afftdn, on five minutes at 16 kHz.

#include <speex/speex_preprocess.h>
#include <sys/resource.h>
#include <webrtc/modules/audio_processing/include/audio_processing.h>

#include <iostream>

#include "core/io/scratch_file.hpp"
#include "core/text/text.hpp"
#include "demo/scenes.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/mixing.hpp"

namespace earshot {
namespace {

constexpr double kSeconds = 300;
constexpr int kBlock = 160;

double cpu_seconds() {
  double seconds = 0;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  }
  return seconds;
}

void measure(const std::string& name, const std::function<void()>& run) {
  const double start = cpu_seconds();
  run();
  std::cout << fixed(kSeconds / (cpu_seconds() - start), 0) << "\t" << name << '\n';
}

void run_webrtc(Audio audio) {
  const std::unique_ptr<webrtc::AudioProcessing> processor(webrtc::AudioProcessing::Create());
  processor->noise_suppression()->set_level(webrtc::NoiseSuppression::kModerate);
  processor->noise_suppression()->Enable(true);
  const webrtc::StreamConfig config(scenes::kRateHz, 1);
  for (std::size_t at = 0; at < audio.samples.size(); at += kBlock) {
    float* block = &audio.samples[at];
    if (processor->ProcessStream(&block, config, config, &block) != 0) fail("WebRTC failed");
  }
}

void run_speex(const Audio& audio) {
  SpeexPreprocessState* state = speex_preprocess_state_init(2 * kBlock, scenes::kRateHz);
  std::array<spx_int16_t, 2UL * kBlock> block{};
  for (std::size_t at = 0; at < audio.samples.size(); at += block.size()) {
    for (std::size_t i = 0; i < block.size(); ++i)
      block[i] = static_cast<spx_int16_t>(32767 * audio.samples[at + i]);
    speex_preprocess_run(state, block.data());
  }
  speex_preprocess_state_destroy(state);
}

void run_in_blocks(Audio audio) {
  enhance::Enhancer stream(audio.format, {});
  for (std::span<float> rest = audio.samples; !rest.empty(); rest = rest.subspan(kBlock))
    stream.process(rest.first(kBlock), rest.first(kBlock));
}

void compare() {
  Audio noisy = scenes::excerpt(scenes::speech(scenes::Talker::kReader), 0, kSeconds);
  eval::add_noise(noisy.samples, scenes::fan_noise({}, 10).samples, 5);
  const ScratchFile file(".wav");
  write_audio(file.path(), noisy);
  std::cout << "times real time\n";
  measure("earshot neural", [&] { enhance::enhance(noisy); });
  measure("earshot neural, in blocks of 10 ms", [&] { run_in_blocks(noisy); });
  measure("earshot phase", [&] { enhance::enhance(noisy, {.method = enhance::Method::kPhase}); });
  measure("earshot amplitude", [&] { enhance::enhance(noisy, {.method = enhance::Method::kAmplitude}); });
  measure("WebRTC, moderate", [&] { run_webrtc(noisy); });
  measure("speexdsp", [&] { run_speex(noisy); });
  measure("ffmpeg afftdn, the whole process", [&] {
    if (std::system(
            ("ffmpeg -nostdin -v error -i " + shell_quoted(file.path().string()) + " -af afftdn -f null -")
                .c_str()) != 0)
      fail("ffmpeg failed");
  });
}

}  // namespace
}  // namespace earshot

int main() try { earshot::compare(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
