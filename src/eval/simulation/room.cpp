#include "earshot/eval/room.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "core/dsp/fft.hpp"

namespace earshot::eval {
namespace {

/// Images are placed on a grid this much finer than the samples, then filtered down to them.
constexpr int kOversampling = 16;
constexpr int kFilterReach = 16;

struct Image {
  double offset_m;
  double gain;
};

/// The mirror images of `source` along one axis, as seen from `microphone`.
std::vector<Image> images_along(double wall, double source, double microphone, double range_m,
                                double reflection) {
  in_range("a source's coordinate in the room", source, 0, wall);
  in_range("a microphone's coordinate in the room", microphone, 0, wall);
  std::vector<Image> images;
  const int order = static_cast<int>(range_m / wall) + 1;
  for (int bounces = -order; bounces <= order; ++bounces) {
    const double position = bounces * wall + (bounces % 2 == 0 ? source : wall - source);
    images.push_back({position - microphone, std::pow(reflection, std::abs(bounces))});
  }
  return images;
}

/// Band-limits the fine grid to the samples, and removes the offset that so many positive images build up.
void decimate(const Eigen::ArrayXf& fine, int channel, Audio& response) {
  constexpr int kTaps = 2 * kFilterReach * kOversampling;
  constexpr float kPi = std::numbers::pi_v<float>;
  const Eigen::ArrayXf phase =
      Eigen::ArrayXf::LinSpaced(kTaps, 0.5F - kTaps / 2.F, kTaps / 2.F - 0.5F) * kPi / kOversampling;
  const Eigen::ArrayXf filter = phase.sin() / phase * (phase / (2 * kFilterReach)).cos().square();
  const float offset_rate = 2 * kPi * 50 / static_cast<float>(response.format.sample_rate_hz);
  float offset = 0;
  for (std::int64_t frame = 0; frame < response.frames(); ++frame) {
    const float sample = (fine.segment(frame * kOversampling, kTaps) * filter).sum() - offset;
    offset += offset_rate * sample;
    response.samples[frame * response.format.channels + channel] = sample;
  }
}

}  // namespace

Audio room_response(const Room& room, const Position& source, std::span<const Position> microphones,
                    int sample_rate_hz) {
  const Position& size = room.size;
  for (const double side : {size.x, size.y, size.z}) in_range("a side of the room in metres", side, 1.5, 100);
  const double decay_s = in_range("the reverberation time in seconds", room.reverberation_s, 0, 2);
  const double volume = size.x * size.y * size.z;
  const double surface = 2 * (size.x * size.y + size.y * size.z + size.z * size.x);
  const double reflection = std::sqrt(std::max(1 - 0.161 * volume / (surface * decay_s), 0.0));
  const double range_m = distance({}, size) + 0.8 * decay_s * kSpeedOfSoundMps;
  const double steps_per_metre = sample_rate_hz * kOversampling / kSpeedOfSoundMps;

  Audio response{.format = AudioFormat{sample_rate_hz, static_cast<int>(microphones.size())}.checked()};
  const auto frames = static_cast<std::size_t>(range_m * steps_per_metre / kOversampling) + kFilterReach;
  response.samples.resize(frames * microphones.size());
  for (int channel = 0; channel < response.format.channels; ++channel) {
    const Position& microphone = microphones[channel];
    const auto along_y = images_along(size.y, source.y, microphone.y, range_m, reflection);
    const auto along_z = images_along(size.z, source.z, microphone.z, range_m, reflection);
    Eigen::ArrayXf fine =
        Eigen::ArrayXf::Zero(static_cast<Eigen::Index>(frames + 2UL * kFilterReach) * kOversampling);
    for (const Image& x : images_along(size.x, source.x, microphone.x, range_m, reflection)) {
      for (const Image& y : along_y) {
        for (const Image& z : along_z) {
          const double path_m = distance({}, {x.offset_m, y.offset_m, z.offset_m});
          if (path_m > range_m) continue;
          const auto step =
              static_cast<Eigen::Index>(path_m * steps_per_metre + kFilterReach * kOversampling);
          fine[step] += static_cast<float>(x.gain * y.gain * z.gain / std::max(path_m, 0.05));
        }
      }
    }
    decimate(fine, channel, response);
  }
  return response;
}

Audio convolve(std::span<const float> mono, const Audio& response) {
  const int channels = response.format.checked().channels;
  const auto taps = static_cast<int>(in_range("the length of a response", response.frames(), 1, 1 << 22));
  RealFft fft(static_cast<int>(std::bit_ceil(2U * std::max(taps, 2048))));
  const std::size_t size = fft.samples().size();
  const std::size_t block = size - taps;
  const auto transform = [&](const auto& samples) {
    as_array(fft.samples()).head(samples.size()) = samples;
    as_array(fft.samples()).tail(static_cast<Eigen::Index>(size) - samples.size()) = 0;
    fft.forward();
    return as_array(fft.bins());
  };
  Audio heard{.format = response.format, .samples = std::vector<float>(mono.size() * channels)};
  Eigen::Map<Matrix> output(heard.samples.data(), std::ssize(mono), channels);
  for (int channel = 0; channel < channels; ++channel) {
    const Eigen::Map<const Matrix> responses(response.samples.data(), taps, channels);
    const Eigen::ArrayXcf filter = transform(responses.col(channel).array() / static_cast<float>(size));
    for (std::size_t at = 0; at < mono.size(); at += block) {
      transform(as_array(mono.subspan(at, std::min(block, mono.size() - at)))) *= filter;
      fft.inverse();
      const auto count = static_cast<Eigen::Index>(std::min(size, mono.size() - at));
      output.col(channel).segment(static_cast<Eigen::Index>(at), count).array() +=
          as_array(fft.samples()).head(count);
    }
  }
  return heard;
}

}  // namespace earshot::eval
