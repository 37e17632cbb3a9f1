#include "earshot/diarize/diarizer.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/parallel/denormals.hpp"
#include "core/parallel/stages.hpp"
#include "diarize/cmm/sources.hpp"
#include "diarize/cmm/turn_tracker.hpp"
#include "diarize/dictionary/geometry_fit.hpp"
#include "diarize/features/frame_sample.hpp"
#include "diarize/features/live_channels.hpp"
#include "diarize/features/observation_model.hpp"
#include "diarize/noise/lookahead_whitener.hpp"

namespace earshot::diarize {
namespace {

/// Iterations of batch EM (Ito et al., eq. 14). The seats are a close start, so more gain nothing.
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
FrameSample find_seats(AudioSource& recording, const Dictionary& dictionary,
                       const ObservationModel& observation_model, Sources& sources, int threads,
                       const Progress& progress) {
  const auto lambda_of = [&](const Observation& frame) {
    return frame_directions(observation_model.likelihoods(frame.features),
                            dictionary.impl().directions.value());
  };
  const bool needs_lambdas = sources.looks_for_seats();
  FrameSample sample;
  const int rate_hz = recording.format().sample_rate_hz;
  const int stride = learning_stride(dictionary);
  LookaheadWhitener whitener(observation_model.microphones(), observation_model.bins(), hop_s_for(rate_hz),
                             observation_model.tolerance(), stride);
  read_frames(recording, LookaheadWhitener::framing(stft_for(rate_hz)), threads, progress,
              [&](const Frames& frames) -> HandOn {
                std::vector<Observation> observed =
                    whitener.exchange(frames, observation_model.observe(frames, stride));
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
void learn_directions(Cmm& cmm, const ObservationModel& observation_model,
                      const std::vector<Observation>& frames, int threads) {
  constexpr Eigen::Index kTogether = 2L * kFramesTogether;
  const Eigen::MatrixXf zero = 0 * cmm.direction_probabilities();
  Eigen::MatrixXf sums = zero;
  const Eigen::Index count = std::ssize(frames);
  OrderedWork counting(threads);
  for (Eigen::Index first = 0; first < count; first += kTogether) {
    counting.add([&, first, model = cmm]() mutable -> HandOn {
      Eigen::MatrixXf counts = zero;
      for (Eigen::Index frame = first; frame < std::min(first + kTogether, count); ++frame) {
        const Likelihoods likelihoods = observation_model.likelihoods(frames[frame].features);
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

bool fits_geometry(const ObservationModel& observation_model, const std::vector<Observation>& frames) {
  GeometryFit fit;
  for (std::size_t frame = 0; frame < frames.size(); frame += GeometryFit::kStride)
    fit.add(frames[frame], observation_model.likelihoods(frames[frame].features));
  return fit.fits();
}

/// What the second pass finds in one frame.
struct FrameResult {
  Eigen::VectorXf presence;
  Eigen::MatrixXf masks;
};

/// An observation model, behind a whitener that tracks the noise through one pass.
struct FrontEnd {
  const ObservationModel& observation_model;
  LookaheadWhitener whitener;

  FrontEnd(const ObservationModel& used, double hop_s)
      : observation_model(used), whitener(used.microphones(), used.bins(), hop_s, used.tolerance()) {}
  std::vector<Observation> observe(const Frames& frames) {
    return whitener.exchange(frames, observation_model.observe(frames));
  }
};

/// The masks need a front end of their own, which has every bin.
std::vector<FrameResult> analyse(const Frames& frames, Sources sources, FrontEnd& front_end,
                                 std::optional<FrontEnd>& every_bin) {
  const std::vector<Observation> in_full =
      every_bin ? every_bin->observe(frames) : std::vector<Observation>();
  std::vector<FrameResult> results;
  for (const Observation& frame : front_end.observe(frames)) {
    FrameResult result{sources.presence(front_end.observation_model.likelihoods(frame.features))};
    if (every_bin)
      result.masks =
          sources.cmm()->masks(every_bin->observation_model.likelihoods(in_full[results.size()].features));
    results.push_back(std::move(result));
  }
  return results;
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
  const std::shared_ptr<const ObservationModel> observation_model =
      ObservationModel::shared(format, used.impl());
  const FrameSample sample =
      find_seats(recording, used, *observation_model, sources, options.threads, stage(progress, 0, 0.5));
  for (int iteration = 0; iteration < kBatchIterations && sources.cmm() != nullptr; ++iteration)
    learn_directions(*sources.cmm(), *observation_model, sample.frames(), options.threads);

  FrontEnd front_end(*observation_model, hop_s);
  std::optional<ObservationModel> of_every_bin;
  std::optional<FrontEnd> every_bin;
  if (on_masks)
    every_bin.emplace(of_every_bin.emplace(format.sample_rate_hz, used.impl(), Bins::all(shape)), hop_s);
  TurnTracker turn_tracker(format.sample_rate_hz, sources.first_names(), options.ring_out_s);
  Timeline turns;
  const std::int64_t length =
      read_frames(recording, LookaheadWhitener::framing(shape), options.threads, stage(progress, 0.5, 1),
                  [&](const Frames& frames) -> HandOn {
                    return [&, results = analyse(frames, sources, front_end, every_bin)] {
                      for (const FrameResult& result : results) {
                        turn_tracker.push(result.presence, turns);
                        if (on_masks) on_masks({shape, as_span(result.masks)});
                      }
                    };
                  });
  turn_tracker.finish(length, turns);
  std::ranges::stable_sort(turns, {}, &Turn::start_s);
  return {std::move(turns), turn_tracker.speakers(sources.azimuths_deg()),
          !used.array() || fits_geometry(*observation_model, sample.frames())};
}

Diarization diarize(const Audio& recording, const Dictionary& dictionary, const Options& options) {
  MemorySource source(recording);
  return diarize(source, dictionary, options);
}

}  // namespace earshot::diarize
