#include "extract/clip.hpp"

#include "core/denormals.hpp"
#include "core/trimmed_sink.hpp"
#include "extract/model.hpp"

namespace earshot::extract {
namespace {

std::vector<float> run(const SpectralNetwork<nn::EigenBackend>& network, std::span<const float> clip,
                       int rate_multiple, const Voice::Impl& voice) {
  const Matrix features = spectral_features(band_powers(clip, rate_multiple));
  const Matrix masks = network(features, enrolment_cue(features, voice.reference), voice.embedding);

  // Transforming the clip again is cheaper than keeping its spectra.
  const StftShape shape = stft_at(rate_multiple);
  std::vector<float> result;
  result.reserve(clip.size());
  TrimmedSink sink(append_to(result), shape.delay());
  sink.end_at(std::ssize(clip));
  StftSynthesizer synthesizer(shape, 1);
  Eigen::ArrayXf gains(shape.bins());
  std::span<const float> rest = as_span(masks);
  const auto on_frame = [&](Spectrum spectrum) {
    spread_over_bins(rest.first(kBands), gains);
    rest = rest.subspan(kBands);
    as_array(spectrum) *= gains;
    sink(synthesizer.push(spectrum));
  };
  StftAnalyzer analyzer(shape, 1);
  analyzer.push(clip, on_frame);
  analyzer.finish(on_frame);
  return result;
}

std::vector<float> run(const WaveformNetwork<nn::EigenBackend>& network, std::span<const float> clip,
                       int /*rate_multiple*/, const Voice::Impl& voice) {
  const float level = std::sqrt(as_array(clip).square().mean());
  const Matrix result = network(waveform_frames(clip) / (level + 1e-9F), voice.embedding).front() * level;
  return {result.data(), result.data() + clip.size()};
}

}  // namespace

ClipLayout clip_layout(const Model& model, int sample_rate_hz) {
  const ExtractorShape& shape = model.impl().shape;
  const bool spectral = shape.front_end == FrontEnd::kStft;
  // The STFT can work at any multiple of the network's rate, and so keeps the band above 8 kHz.
  const int rate_multiple = spectral ? (sample_rate_hz + kRateHz - 1) / kRateHz : 1;
  const std::size_t step = spectral ? kFramesPerStep * kFraming.hop * rate_multiple : kFilterStride;
  const int front_end_reach = spectral
                                  ? (kLevelReachFrames + 2 * kFraming.size / kFraming.hop) / kFramesPerStep
                                  : kFilterLengths.back() / kFilterStride;
  const std::size_t margin_steps = shape.reach() + front_end_reach;
  return {rate_multiple, step * margin_steps * (spectral && rate_multiple <= 3 ? 16 : 6),
          step * margin_steps};
}

std::vector<float> extract_clip(std::span<const float> clip, int rate_multiple, const Voice& voice) {
  const FlushDenormals flush;
  return std::visit([&](const auto& network) { return run(network, clip, rate_multiple, voice.impl()); },
                    voice.impl().model.impl().network);
}

}  // namespace earshot::extract
