#include "earshot/diarize/diarizer.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/parallel/denormals.hpp"
#include "core/parallel/stages.hpp"
#include "diarize/cmm/roster.hpp"
#include "diarize/cmm/sources.hpp"
#include "diarize/dictionary/geometry_fit.hpp"
#include "diarize/features/frame_sample.hpp"
#include "diarize/features/live_channels.hpp"
#include "diarize/features/observer.hpp"
#include "diarize/noise/lookahead_whitener.hpp"

namespace earshot::diarize {
namespace {

/// Of eq. 14. The seats are a close start, and more iterations gain nothing.
constexpr int kBatchIterations = 2;

/// With many microphones, frames that do not overlap tell the first pass enough.
int learning_stride(const Dictionary& dictionary) {
  return dictionary.microphone_channels().size() > 6 ? kDisjointStride : 1;
}

Dictionary without_dead_microphones(const Dictionary& dictionary, AudioSource& recording) {
  const std::optional<MicrophoneArray>& array = dictionary.array();
  if (!array) return dictionary;
  const std::vector<int> live = live_channels(recording, array->microphone_channels());
  if (live == array->microphone_channels()) return dictionary;
  std::vector<std::optional<Position>> channels(array->channels());
  for (std::size_t microphone = 0; microphone < array->microphones().size(); ++microphone) {
    const int channel = array->microphone_channels()[microphone];
    if (std::ranges::count(live, channel) > 0) channels[channel] = array->microphones()[microphone];
  }
  return MicrophoneArray(channels);
}

/// The first pass: where people sit. Returns a sample of the frames.
FrameSample find_seats(AudioSource& recording, const Dictionary& dictionary, const Observer& observer,
                       Sources& sources, int threads, const Progress& progress) {
  const auto lambda_of = [&](const Observation& frame) {
    return frame_directions(observer.likelihoods(frame.features), dictionary.impl().directions.value());
  };
  const bool needs_lambdas = sources.looks_for_seats();
  FrameSample sample;
  const int rate_hz = recording.format().sample_rate_hz;
  const int stride = learning_stride(dictionary);
  LookaheadWhitener whitener(observer.microphones(), observer.bins(), hop_s_for(rate_hz),
                             observer.tolerance(), stride);
  read_frames(recording, LookaheadWhitener::framing(stft_for(rate_hz)), threads, progress,
              [&](const Frames& frames) -> HandOn {
                std::vector<Observation> observed =
                    whitener.exchange(frames, observer.observe(frames, stride));
                std::vector<Directions::ByAzimuth> lambdas;
                if (needs_lambdas) std::ranges::transform(observed, std::back_inserter(lambdas), lambda_of);
                return [&, observed = std::move(observed), lambdas = std::move(lambdas)] {
                  for (const Observation& frame : observed) sample.add(frame);
                  for (const Directions::ByAzimuth& lambda : lambdas) sources.watch(lambda);
                };
              });
  sources.seat_everyone();
  return sample;
}

/// One iteration of batch EM on the model's direction probabilities.
void learn_directions(Cmm& cmm, const Observer& observer, const std::vector<Observation>& frames,
                      int threads) {
  constexpr Eigen::Index kTogether = 2L * kFramesTogether;
  const Eigen::MatrixXf zero = 0 * cmm.direction_probabilities();
  Eigen::MatrixXf sums = zero;
  const Eigen::Index count = std::ssize(frames);
  OrderedWork counting(threads);
  for (Eigen::Index first = 0; first < count; first += kTogether) {
    counting.add([&, first, model = cmm]() mutable -> HandOn {
      Eigen::MatrixXf counts = zero;
      for (Eigen::Index frame = first; frame < std::min(first + kTogether, count); ++frame) {
        const Likelihoods likelihoods = observer.likelihoods(frames[frame].features);
        model.presence(likelihoods);
        model.keep_leader();
        counts += model.counts(likelihoods);
      }
      return [&sums, counts] { sums += counts; };
    });
  }
  counting.finish();
  cmm.maximise(sums);
}

bool fits_geometry(const Observer& observer, const std::vector<Observation>& frames) {
  GeometryFit fit;
  for (std::size_t frame = 0; frame < frames.size(); frame += GeometryFit::kStride)
    fit.add(frames[frame], observer.likelihoods(frames[frame].features));
  return fit.fits();
}

/// What the second pass finds in one frame.
struct Verdict {
  Eigen::VectorXf presence;
  Eigen::MatrixXf masks;
};

/// An observer, and the noise that it has heard in one pass.
struct Listener {
  const Observer& observer;
  LookaheadWhitener whitener;

  Listener(const Observer& used, double hop_s)
      : observer(used), whitener(used.microphones(), used.bins(), hop_s, used.tolerance()) {}
  std::vector<Observation> hear(const Frames& frames) {
    return whitener.exchange(frames, observer.observe(frames));
  }
};

/// The masks need a listener to every bin.
std::vector<Verdict> judge(const Frames& frames, Sources sources, Listener& listener,
                           std::optional<Listener>& every_bin) {
  const std::vector<Observation> in_full = every_bin ? every_bin->hear(frames) : std::vector<Observation>();
  std::vector<Verdict> verdicts;
  for (const Observation& frame : listener.hear(frames)) {
    Verdict verdict{sources.presence(listener.observer.likelihoods(frame.features))};
    if (every_bin)
      verdict.masks =
          sources.cmm()->masks(every_bin->observer.likelihoods(in_full[verdicts.size()].features));
    verdicts.push_back(std::move(verdict));
  }
  return verdicts;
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
  const double hop_s = hop_s_for(format.sample_rate_hz);
  Sources sources(used.impl(), options, learning_stride(used) * hop_s);
  const std::shared_ptr<const Observer> observer = Observer::shared(format, used.impl());
  const FrameSample sample =
      find_seats(recording, used, *observer, sources, options.threads, stage(progress, 0, 0.5));
  for (int iteration = 0; iteration < kBatchIterations && sources.cmm() != nullptr; ++iteration)
    learn_directions(*sources.cmm(), *observer, sample.frames(), options.threads);

  Listener listener(*observer, hop_s);
  std::optional<Observer> of_every_bin;
  std::optional<Listener> every_bin;
  if (on_masks)
    every_bin.emplace(of_every_bin.emplace(format.sample_rate_hz, used.impl(), Bins::all(shape)), hop_s);
  Roster roster(format.sample_rate_hz, sources.first_names(), options.ring_out_s);
  Timeline turns;
  const std::int64_t length =
      read_frames(recording, LookaheadWhitener::framing(shape), options.threads, stage(progress, 0.5, 1),
                  [&](const Frames& frames) -> HandOn {
                    return [&, verdicts = judge(frames, sources, listener, every_bin)] {
                      for (const Verdict& verdict : verdicts) {
                        roster.push(verdict.presence, turns);
                        if (on_masks) on_masks({shape, as_span(verdict.masks)});
                      }
                    };
                  });
  roster.finish(length, turns);
  std::ranges::stable_sort(turns, {}, &Turn::start_s);
  return {std::move(turns), roster.speakers(sources.azimuths_deg()),
          !used.array() || fits_geometry(*observer, sample.frames())};
}

Diarization diarize(const Audio& recording, const Dictionary& dictionary, const Options& options) {
  MemorySource source(recording);
  return diarize(source, dictionary, options);
}

}  // namespace earshot::diarize
