#include <dlfcn.h>
#include <ladspa.h>

#include <cmath>

#include "earshot/core/resample.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "support/support.hpp"

#ifndef EARSHOT_SANITIZED
namespace {
int allocations = 0;
}

extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
#endif

namespace earshot {
namespace {

const LADSPA_Descriptor* load(const char* path, int index) {
  void* library = dlopen(path, RTLD_NOW);
  if (library == nullptr) throw Error(dlerror());
  return reinterpret_cast<LADSPA_Descriptor_Function>(dlsym(library, "ladspa_descriptor"))(index);
}

Audio noisy(AudioFormat format) {
  const Audio voice = resample(excerpt(speech(Talker::kReader), 0, 2), format.sample_rate_hz);
  Audio audio = scenes::fan_noise(format, 2);
  eval::set_rms(audio.samples, 0.02F);
  for (std::size_t at = 0; at < audio.samples.size(); ++at)
    audio.samples[at] += voice.samples.at(at / format.channels);
  return audio;
}

/// Runs a plug-in in place, on a copy of a recording.
class Host {
 public:
  Host(const char* path, const Audio& audio)
      : plugin_(load(path, audio.format.channels - 1)),
        instance_(plugin_->instantiate(plugin_, audio.format.sample_rate_hz), plugin_->cleanup) {
    for (int channel = 0; channel < audio.format.channels; ++channel)
      channels.push_back(channel_of(audio, channel).samples);
    plugin_->connect_port(instance_.get(), 0, &strength_db);
    plugin_->connect_port(instance_.get(), 1, &latency);
  }

  void play(std::size_t block_frames) {
    plugin_->activate(instance_.get());
    for (std::size_t start = 0; start < channels[0].size(); start += block_frames) {
      for (std::size_t port = 2; port < plugin_->PortCount; ++port)
        plugin_->connect_port(instance_.get(), port, &channels[(port - 2) % channels.size()][start]);
      plugin_->run(instance_.get(), std::min(block_frames, channels[0].size() - start));
    }
  }

  std::vector<std::vector<float>> channels;
  float strength_db = 20;
  float latency = 0;

 private:
  const LADSPA_Descriptor* plugin_;
  std::unique_ptr<void, void (*)(void*)> instance_;
};

Audio streamed(Audio audio, double strength_db) {
  enhance::Enhancer(audio.format, {.max_attenuation_db = strength_db}).process(audio.samples, audio.samples);
  return audio;
}

/// Blocks of another size may round differently, and products in 8 bits magnify that.
constexpr float kRounding = 1e-3F;

constexpr AudioFormat kFormats[] = {{8000, 1}, {22050, 2}, {44100, 1}, {48000, 2}};

TEST(Plugin, GivesTheLibrarysStreamAndItsLatencyAfterEachActivation) {
  for (const AudioFormat format : kFormats) {
    const Audio input = noisy(format);
    const Audio expected = streamed(input, 20);
    Host host(EARSHOT_PLUGIN, input);
    const auto channels = host.channels;
    for (const std::size_t block_frames : {61, 20000}) {
      host.channels = channels;
      host.play(block_frames);
      for (int channel = 0; channel < format.channels; ++channel)
        EXPECT_LT(max_difference(host.channels[channel], channel_of(expected, channel).samples), kRounding);
    }
    EXPECT_EQ(host.latency, enhance::Enhancer(format, {}).latency_frames());
  }
}

TEST(Plugin, TakesAnyValue) {
  Audio input = noisy({});
  for (const auto& [given_db, taken_db] : {std::pair{NAN, 45}, {-5.F, 0}, {INFINITY, 60}}) {
    Host host(EARSHOT_PLUGIN, input);
    std::ranges::copy(std::array{NAN, -INFINITY, 1e30F}, &host.channels[0][5000]);
    std::fill_n(&input.samples[5000], 3, 0.F);
    host.strength_db = given_db;
    host.play(512);
    EXPECT_LT(max_difference(host.channels[0], streamed(input, taken_db).samples), kRounding) << given_db;
  }
}

TEST(Plugin, RefusesARateOutOfRange) {
  const LADSPA_Descriptor* plugin = load(EARSHOT_PLUGIN, 0);
  for (const unsigned long rate_hz : {4000UL, 384000UL})
    EXPECT_EQ(plugin->instantiate(plugin, rate_hz), nullptr);
  EXPECT_EQ(load(EARSHOT_PLUGIN, 2), nullptr);
}

#ifndef EARSHOT_SANITIZED
TEST(Plugin, DoesNotAllocateWithEitherFft) {
  for (const char* path : {EARSHOT_PLUGIN, EARSHOT_PLUGIN_KISS}) {
    for (const AudioFormat format : kFormats) {
      allocations = 0;
      Host host(path, noisy(format));
      ASSERT_GT(std::exchange(allocations, 0), 0);
      host.play(480);
      EXPECT_EQ(allocations, 0) << path << ' ' << format.sample_rate_hz;
    }
  }
}
#endif

TEST(Plugin, SoundsTheSameWithKissFft) {
  for (const AudioFormat format : kFormats) {
    const Audio input = noisy(format);
    Host host(EARSHOT_PLUGIN_KISS, input);
    host.play(480);
    EXPECT_GT(eval::si_sdr_db(host.channels[0], channel_of(streamed(input, 20), 0).samples), 35);
  }
}

}  // namespace
}  // namespace earshot
