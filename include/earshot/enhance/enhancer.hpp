#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "earshot/core/audio_source.hpp"

namespace earshot::enhance {

enum class Method : std::uint8_t {
  kPhase,      ///< Krawczyk et al.: phase-sensitive amplitudes in voiced speech, phase-blind ones elsewhere.
  kAmplitude,  ///< The phase-blind estimator alone: faster, and with half the latency.
};

struct Options {
  Method method = Method::kPhase;
  /// From 0 to 60. More removes more noise, and more of quiet speech; 0 changes nothing.
  double max_attenuation_db = 18;
  /// Between frames, from 1 to 16. By default 4 for `kPhase` and 16 for `kAmplitude`.
  std::optional<double> hop_ms;
};

/// Removes noise from a stream. All channels get the same gains, so a stereo image stays.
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
  void process(std::span<const float> input, std::span<float> output);

  [[nodiscard]] int latency_frames() const;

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
