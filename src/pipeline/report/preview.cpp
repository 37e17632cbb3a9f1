#include "pipeline/report/preview.hpp"

#include <array>

#include "core/dsp/downmix.hpp"
#include "core/io/scratch_file.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/core/stft.hpp"

namespace earshot::pipeline {
namespace {

constexpr Eigen::Index kMaxSlices = 1600;
constexpr int kBands = 128;
constexpr double kExcerptS = 120;

/// Returns the frames in a slice. Slices merge in pairs whenever there are too many.
std::int64_t measure(AudioSource& recording, StftShape shape, Preview& preview, const Progress& progress) {
  const AudioFormat format = recording.format();
  Matrix sums = Matrix::Zero(kMaxSlices, kBands);
  std::int64_t frame = 0;
  std::int64_t stride = 1;
  const auto on_frame = [&](Spectrum spectrum) {
    if (frame == kMaxSlices * stride) {
      for (Eigen::Index row = 0; row < kMaxSlices / 2; ++row)
        sums.row(row) = sums.row(2 * row) + sums.row(2 * row + 1);
      sums.bottomRows(kMaxSlices / 2).setZero();
      stride *= 2;
    }
    const Eigen::ArrayXf power = as_array(spectrum).head(shape.size / 2).abs2();
    sums.row(frame++ / stride).array() += power.reshaped(power.size() / kBands, kBands).colwise().sum();
  };
  StftAnalyzer analyzer(shape, 1);
  Downmix downmix(format);
  const auto analyze = [&](std::span<const float> block) { analyzer.push(downmix(block), on_frame); };
  preview.seconds = static_cast<double>(drain(recording, analyze, progress)) / format.sample_rate_hz;
  analyzer.finish(on_frame);
  preview.power = sums.topRows((frame + stride - 1) / stride) / stride;
  return stride;
}

std::string encode_excerpt(AudioSource& recording, const Preview& preview) {
  const AudioFormat format = recording.format();
  const int rate_hz = std::min(format.sample_rate_hz, 48000);
  const ScratchFile file(".ogg");
  AudioWriter writer(file.path(), {rate_hz, 1});
  Resampler resampler({format.sample_rate_hz, 1}, rate_hz);
  std::vector<float> buffer(static_cast<std::size_t>(format.sample_rate_hz / 10) * format.channels);
  Downmix downmix(format);
  recording.rewind();
  double time_s = 0;
  while (time_s < preview.excerpt_end_s) {
    const std::span<const float> mono = downmix(recording.read(buffer));
    if (mono.empty()) break;
    if (time_s >= preview.excerpt_start_s) writer.write(resampler.process(mono));
    time_s += static_cast<double>(mono.size()) / format.sample_rate_hz;
  }
  writer.write(resampler.finish());
  writer.commit();
  return read_file(file.path());
}

}  // namespace

Preview preview_of(AudioSource& recording, const Progress& progress) {
  const int rate_hz = recording.format().sample_rate_hz;
  const int size = 2 * kBands * std::max(rate_hz / 8000, 1);
  Preview preview{.top_hz = rate_hz / 2.0};
  const double slice_s =
      static_cast<double>(measure(recording, {size, size / 2, Window::kHann}, preview, progress) * size) / 2 /
      rate_hz;
  const Eigen::VectorXf loudness = preview.power.rowwise().sum().cwiseSqrt();
  const Eigen::Index slices =
      std::min<Eigen::Index>(std::lround(std::ceil(kExcerptS / slice_s)), loudness.size());
  Eigen::Index first = 0;
  Eigen::VectorXf::NullaryExpr(loudness.size() - slices + 1, [&](Eigen::Index start) {
    return loudness.segment(start, slices).sum();
  }).maxCoeff(&first);
  preview.excerpt_start_s = preview.seconds > kExcerptS ? static_cast<double>(first) * slice_s : 0;
  preview.excerpt_end_s = std::min(preview.excerpt_start_s + kExcerptS, preview.seconds);
  preview.excerpt = encode_excerpt(recording, preview);
  return preview;
}

std::string spectrogram_of(const Preview& preview, float full_power) {
  constexpr std::uint32_t kPixelsAt = 54 + 4 * 256;
  const auto width = static_cast<std::uint32_t>(preview.power.rows());
  const std::uint32_t row_bytes = (width + 3) / 4 * 4;
  // The sizes; one plane of 8 bits; no compression.
  const std::array<std::uint32_t, 13> header{
      kPixelsAt + row_bytes * kBands, 0, kPixelsAt, 40, width, kBands, 0x80001};
  std::string file = "BM" + std::string(reinterpret_cast<const char*>(header.data()), sizeof(header));
  for (int shade = 0; shade < 256; ++shade) {
    for (const int part : {shade < 128 ? 20 + shade : std::abs(shade - 200) * 2, 2 * shade - 255,
                           3 * shade / 2 - 30, 0})  // blue, green, red
      file += static_cast<char>(std::clamp(part, 0, 255));
  }
  const Matrix shades =
      (255 + 255.F / 8 * (preview.power.array() / full_power + 1e-9F).log10()).max(0.F).min(255.F);
  for (const auto band : shades.colwise()) {
    for (const float shade : band) file += static_cast<char>(static_cast<unsigned char>(shade));
    file.append(row_bytes - width, 0);
  }
  return file;
}

}  // namespace earshot::pipeline
