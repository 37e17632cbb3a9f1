#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "earshot/core/audio_source.hpp"

namespace earshot::enhance {

/// A trained denoising network. It is immutable; copies share the weights, between threads too.
class Model {
 public:
  /// The weights that are compiled in.
  Model();
  /// A result of `earshot-train denoiser`. Throws the cause if the file is anything else.
  explicit Model(const std::filesystem::path& path);

  struct Impl;
  [[nodiscard]] const Impl& impl() const { return *impl_; }

 private:
  std::shared_ptr<const Impl> impl_;
};

enum class Method : std::uint8_t {
  kNeural,     ///< The estimator of `kPhase`, with its powers and pitch from a network: follows any noise.
  kPhase,      ///< Krawczyk et al.: phase-sensitive amplitudes in voiced speech, phase-blind ones elsewhere.
  kAmplitude,  ///< The phase-blind estimator alone: the fastest.
};

/// Which channels get the same gains, as a stereo image needs.
enum class Link : std::uint8_t {
  kAuto,    ///< Those that carry one scene, by the speech so far. Any other is enhanced as if it were alone.
  kAlways,  ///< All. Faster, since the gains are found once and not for each channel.
  kNever,   ///< None.
};

struct Options {
  Method method = Method::kNeural;
  /// From 0 to 60. More removes more noise, and more of quiet speech; 0 changes nothing. By default 45 for
  /// `kNeural` and 18 for the others.
  std::optional<double> max_attenuation_db;
  /// Between frames, from 1 to 16. By default 4 for `kPhase` and 16 for `kAmplitude`; `kNeural` takes
  /// only 16.
  std::optional<double> hop_ms;
  /// For `kNeural`, in place of the built-in one.
  std::optional<Model> model;
  /// Leaves the phase term out of any method, to measure what it adds.
  bool phase_blind = false;
  /// For `enhance`, which uses up to two on a source that is not live. The result does not depend on it.
  int threads = 1;
  Link link = Link::kAuto;
  /// Lets `enhance` with `kNeural` use the next 0.6 s too, on a source that is not live. Without
  /// it the result is that of an `Enhancer`, which never looks ahead.
  bool look_ahead = true;
  /// Takes the room's late reverberation out too, with all channels. It adds no latency.
  bool dereverb = false;
};

/// Takes the probability that someone speaks in the next frame, on any channel.
using SpeechSink = std::function<void(float probability)>;

/// Removes noise from a stream. Channels that carry one scene get the same gains, so a stereo image stays.
/// It belongs to one thread at a time.
class Enhancer {
 public:
  Enhancer(AudioFormat format, const Options& options);
  Enhancer(Enhancer&&) noexcept;
  Enhancer& operator=(Enhancer&&) noexcept;
  ~Enhancer();

  /// Takes any number of interleaved frames and gives as many, `latency_frames()` late. The two blocks may be
  /// the same memory. It does not allocate, lock or do I/O. It throws, and changes no state, if the sizes
  /// differ or a sample is not finite.
  ///
  /// `on_speech`, which needs `kNeural`, is called after each `hop_frames()` of input, for the last 32 ms of
  /// it.
  void process(std::span<const float> input, std::span<float> output, const SpeechSink& on_speech = {});

  /// Forgets the audio so far, as after a seek: it goes on as a new stream of the present strength would.
  /// Like `process`, it does not allocate, lock or do I/O.
  void reset();
  /// Changes `Options::max_attenuation_db`. A running stream glides there by 30 dB in 0.1 s, so there is no
  /// click. It does not allocate, unless it throws for a value outside 0 to 60.
  void set_max_attenuation_db(float decibels);

  [[nodiscard]] int latency_frames() const;
  [[nodiscard]] int hop_frames() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Passes all of `noisy` to `sink`, enhanced, with its length and alignment. It reads once, in bounded
/// memory.
void enhance(AudioSource& noisy, const AudioSink& sink, const Options& options = {},
             const Progress& progress = {});

Audio enhance(const Audio& noisy, const Options& options = {});

}  // namespace earshot::enhance
