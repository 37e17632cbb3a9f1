// The enhancer's stream as two LADSPA plug-ins, for one channel and for two.

#include <ladspa.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "earshot/enhance/enhancer.hpp"

namespace earshot::bindings {
namespace {

constexpr float kMaxStrengthDb = 60;
/// 120 dB over full scale. Anything beyond it is a fault in the chain before the plug-in.
constexpr float kMaxLevel = 1e6F;

/// The ports are the two controls, then the inputs, then the outputs.
constexpr int kStrength = 0;
constexpr int kLatency = 1;
constexpr int kFirstInput = 2;

template <int kChannels>
class Plugin {
 public:
  static constexpr int kFirstOutput = kFirstInput + kChannels;
  static constexpr int kPorts = kFirstOutput + kChannels;

  explicit Plugin(int rate_hz) : enhancer_({rate_hz, kChannels}, {}) {}

  void connect(std::size_t port, float* data) {
    if (port < kPorts) ports_[port] = data;
  }

  void activate() { enhancer_.reset(); }

  void run(std::size_t frames) {
    // A host may pass any value, and takes no error. So nothing reaches the stream that it would refuse.
    if (const float strength_db = *ports_[kStrength]; !std::isnan(strength_db))
      enhancer_.set_max_attenuation_db(std::clamp(strength_db, 0.F, kMaxStrengthDb));
    if (ports_[kLatency] != nullptr) *ports_[kLatency] = static_cast<float>(enhancer_.latency_frames());
    for (std::size_t start = 0; start < frames; start += kBlockFrames) {
      const auto block = std::span(block_).first(std::min(frames - start, kBlockFrames) * kChannels);
      for (std::size_t index = 0; index < block.size(); ++index) {
        const float sample = ports_[kFirstInput + index % kChannels][start + index / kChannels];
        block[index] = std::abs(sample) <= kMaxLevel ? sample : 0;
      }
      enhancer_.process(block, block);
      for (std::size_t index = 0; index < block.size(); ++index)
        ports_[kFirstOutput + index % kChannels][start + index / kChannels] = block[index];
    }
  }

 private:
  static constexpr std::size_t kBlockFrames = 8192;

  enhance::Enhancer enhancer_;
  std::array<float*, kPorts> ports_{};
  std::array<float, kBlockFrames * kChannels> block_{};
};

template <int kChannels>
constexpr auto kPortKinds = [] {
  std::array<LADSPA_PortDescriptor, Plugin<kChannels>::kPorts> kinds{
      LADSPA_PORT_CONTROL | LADSPA_PORT_INPUT, LADSPA_PORT_CONTROL | LADSPA_PORT_OUTPUT};
  std::fill_n(&kinds[kFirstInput], kChannels, LADSPA_PORT_AUDIO | LADSPA_PORT_INPUT);
  std::fill_n(&kinds[Plugin<kChannels>::kFirstOutput], kChannels, LADSPA_PORT_AUDIO | LADSPA_PORT_OUTPUT);
  return kinds;
}();

constexpr std::array<LADSPA_PortRangeHint, Plugin<2>::kPorts> kHints{
    {{LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE | LADSPA_HINT_DEFAULT_HIGH, 0, kMaxStrengthDb}}};

// Hosts know the port that reports the delay by the name "latency".
constexpr std::array kMonoPorts{"Strength (dB)", "latency", "Input", "Output"};
constexpr std::array kStereoPorts{"Strength (dB)", "latency", "Input L", "Input R", "Output L", "Output R"};

template <int kChannels>
constexpr LADSPA_Descriptor describe(const char* label, const char* name, const char* const* port_names) {
  using Instance = Plugin<kChannels>;
  return {
      .UniqueID = 0xEA5700 + kChannels,
      .Label = label,
      .Properties = LADSPA_PROPERTY_HARD_RT_CAPABLE,
      .Name = name,
      .Maker = "The Earshot project",
      .Copyright = "MIT; GPL if it is built with FFTW",
      .PortCount = Instance::kPorts,
      .PortDescriptors = kPortKinds<kChannels>.data(),
      .PortNames = port_names,
      .PortRangeHints = kHints.data(),
      .instantiate = [](const LADSPA_Descriptor* /*descriptor*/, unsigned long rate_hz) -> LADSPA_Handle {
        try {
          return rate_hz <= kMaxSampleRateHz ? new Instance(static_cast<int>(rate_hz)) : nullptr;
        } catch (const std::exception&) {
          return nullptr;
        }
      },
      .connect_port = [](LADSPA_Handle handle, unsigned long port,
                         float* data) { static_cast<Instance*>(handle)->connect(port, data); },
      .activate = [](LADSPA_Handle handle) { static_cast<Instance*>(handle)->activate(); },
      .run = [](LADSPA_Handle handle, unsigned long frames) { static_cast<Instance*>(handle)->run(frames); },
      .cleanup = [](LADSPA_Handle handle) { delete static_cast<Instance*>(handle); },
  };
}

constexpr std::array kDescriptors{
    describe<1>("earshot_mono", "Earshot noise removal (mono)", kMonoPorts.data()),
    describe<2>("earshot_stereo", "Earshot noise removal (stereo)", kStereoPorts.data())};

}  // namespace
}  // namespace earshot::bindings

const LADSPA_Descriptor* ladspa_descriptor(unsigned long index) {
  using earshot::bindings::kDescriptors;
  return index < kDescriptors.size() ? &kDescriptors[index] : nullptr;
}
