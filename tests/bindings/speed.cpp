// The side of speed.py that is not Python: each job through C++, C and the plug-in, in the same process.

#include <ladspa.h>

#include <ctime>

#include "earshot/core/audio_file.hpp"
#include "earshot/earshot.h"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/pipeline/diarize.hpp"

namespace earshot {
namespace {

double seconds_of(const std::function<void()>& job) {
  const std::clock_t start = std::clock();
  job();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// Calls `take(input, output)` on each 10 ms.
template <class Take>
double seconds_in_blocks(const Audio& audio, const Take& take) {
  std::vector<float> output(audio.format.sample_rate_hz / 100);
  return seconds_of([&] {
    for (std::size_t at = 0; at + output.size() <= audio.samples.size(); at += output.size())
      take(std::span(audio.samples).subspan(at, output.size()), std::span(output));
  });
}

double in_cpp(const std::string& job, const Audio& audio) {
  if (job == "stream") {
    enhance::Enhancer stream(audio.format, {});
    const enhance::SpeechSink on_speech = [](float /*probability*/) {};  // as C and Python find it too
    return seconds_in_blocks(audio,
                             [&](auto input, auto output) { stream.process(input, output, on_speech); });
  }
  static const extract::Voice voice(read_audio("reader.wav"));
  return seconds_of([&] {
    if (job == "enhance") enhance::enhance(audio);
    if (job == "embed") speaker::embed(audio);
    if (job == "extract") extract::extract(audio, voice);
    if (job != "diarize") return;
    MemorySource source(audio);
    pipeline::diarize(source);
  });
}

double in_c(const std::string& job, const Audio& audio) {
  if (job == "enhance") {
    const earshot_audio view{audio.samples.data(), audio.samples.size(), audio.format.sample_rate_hz, 1};
    return seconds_of(
        [&] { earshot_enhance(&view, nullptr, std::unique_ptr<float[]>(new float[view.frames]).get()); });
  }
  earshot_stream* stream = nullptr;
  earshot_stream_create(audio.format.sample_rate_hz, 1, nullptr, &stream);
  const double seconds = seconds_in_blocks(audio, [&](auto input, auto output) {
    earshot_stream_process(stream, input.data(), output.data(), input.size());
  });
  earshot_stream_destroy(stream);
  return seconds;
}

double in_plugin(const LADSPA_Descriptor& plugin, const Audio& audio) {
  LADSPA_Handle instance = plugin.instantiate(&plugin, audio.format.sample_rate_hz);
  float strength_db = 45;
  plugin.connect_port(instance, 0, &strength_db);
  const double seconds = seconds_in_blocks(audio, [&](auto input, auto output) {
    plugin.connect_port(instance, 2, const_cast<float*>(input.data()));
    plugin.connect_port(instance, 3, output.data());
    plugin.run(instance, input.size());
  });
  plugin.cleanup(instance);
  return seconds;
}

}  // namespace

extern "C" double cpu_seconds(const char* interface, const char* job, const float* samples, int frames,
                              int rate_hz, LADSPA_Descriptor_Function plugins) {
  const Audio audio{{rate_hz, 1}, {samples, samples + frames}};
  const std::string_view name = interface;
  return name == "C++" ? in_cpp(job, audio) : name == "C" ? in_c(job, audio) : in_plugin(*plugins(0), audio);
}

}  // namespace earshot
