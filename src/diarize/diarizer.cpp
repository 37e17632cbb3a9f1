#include "earshot/diarize/diarizer.hpp"

#include <algorithm>
#include <numeric>

#include "core/check.hpp"
#include "core/denormals.hpp"
#include "core/stages.hpp"
#include "diarize/frames.hpp"
#include "diarize/observer.hpp"
#include "diarize/roster.hpp"
#include "diarize/sources.hpp"

namespace earshot::diarize {
namespace {

/// Of eq. 14. The seats are a close start, and more iterations gain nothing.
constexpr int kBatchIterations = 2;

/// Frames overlap by half, so with many microphones every second one tells the first pass enough.
int learning_stride(const Dictionary& dictionary) {
  return dictionary.microphone_channels().size() > 6 ? 2 : 1;
}

std::vector<int> all_bins(StftShape shape) {
  std::vector<int> bins(shape.bins());
  std::iota(bins.begin(), bins.end(), 0);
  return bins;
}

Dictionary without_dead_microphones(const Dictionary& dictionary, AudioSource& recording) {
  const std::optional<MicrophoneArray>& array = dictionary.array();
  if (!array) return dictionary;
  const std::vector<int> live = live_channels(recording, array->microphone_channels());
  std::vector<std::optional<Position>> channels(array->channels());
  for (std::size_t microphone = 0; microphone < array->microphones().size(); ++microphone) {
    const int channel = array->microphone_channels()[microphone];
    if (std::ranges::count(live, channel) > 0) channels[channel] = array->microphones()[microphone];
  }
  return MicrophoneArray(channels);
}

/// The first pass: where people sit, and the model's direction probabilities.
void learn(AudioSource& recording, Observer& observer, Sources& sources, int stride,
           const Progress& progress) {
  FrameSample sample;
  std::int64_t frame = 0;
  read_frames(recording, stft_for(recording.format().sample_rate_hz), progress, [&](Spectrum spectrum) {
    if (frame++ % stride != 0) return;
    const Features& features = observer.features(spectrum);
    sample.add(features);
    sources.watch(observer.power(), [&]() -> const Likelihoods& { return observer.likelihoods(features); });
  });
  sources.seat_everyone();
  Cmm* cmm = sources.cmm();
  for (int iteration = 0; iteration < kBatchIterations && cmm != nullptr; ++iteration) {
    for (const Features& features : sample.frames()) {
      const Likelihoods& likelihoods = observer.likelihoods(features);
      cmm->presence(likelihoods);
      cmm->accumulate(likelihoods);
    }
    cmm->maximise();
  }
}

}  // namespace

Diarization diarize(AudioSource& recording, const Dictionary& dictionary, const Options& options,
                    const Progress& progress, const MaskSink& on_masks) {
  if (on_masks && options.method != Method::kCmm) fail("only the CMM method gives masks");
  const FlushDenormals flush;
  const AudioFormat format = recording.format();
  dictionary.impl().check(format);
  const StftShape shape = stft_for(format.sample_rate_hz);
  const Dictionary used = without_dead_microphones(dictionary, recording);
  Sources sources(used.impl(), options, learning_stride(used) * hop_s_for(format.sample_rate_hz));
  Observer observer(format, used.impl(), informative_bins(format.sample_rate_hz));
  learn(recording, observer, sources, learning_stride(used), stage(progress, 0, 0.5));

  std::optional<Observer> every_bin;
  if (on_masks) every_bin.emplace(format, used.impl(), all_bins(shape));
  Roster roster(format.sample_rate_hz, sources.first_names(), options.ring_out_s);
  Timeline turns;
  const std::int64_t frames = read_frames(recording, shape, stage(progress, 0.5, 1), [&](Spectrum spectrum) {
    roster.push(sources.presence(observer.likelihoods(spectrum)), turns);
    if (!every_bin) return;
    const Eigen::MatrixXf masks = sources.cmm()->masks(every_bin->likelihoods(spectrum));
    on_masks({shape, as_span(masks)});
  });
  roster.finish(frames, turns);
  std::ranges::stable_sort(turns, {}, &Turn::start_s);
  return {std::move(turns), roster.speakers(sources.azimuths_deg())};
}

Diarization diarize(const Audio& recording, const Dictionary& dictionary, const Options& options) {
  MemorySource source(recording);
  return diarize(source, dictionary, options);
}

}  // namespace earshot::diarize
