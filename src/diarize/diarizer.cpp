#include "earshot/diarize/diarizer.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/parallel/denormals.hpp"
#include "core/parallel/stages.hpp"
#include "diarize/cmm/roster.hpp"
#include "diarize/cmm/sources.hpp"
#include "diarize/features/frame_sample.hpp"
#include "diarize/features/live_channels.hpp"
#include "diarize/features/observer.hpp"
#include "diarize/noise/leakage.hpp"

namespace earshot::diarize {
namespace {

/// Of eq. 14. The seats are a close start, and more iterations gain nothing.
constexpr int kBatchIterations = 2;

/// Leakage is a low quantile of a speaker's share of all bins; this makes it a mean share of the noise's.
constexpr float kLeakageGain = 6;

/// Frames overlap by half, so with many microphones every second one tells the first pass enough.
int learning_stride(const Dictionary& dictionary) {
  return dictionary.microphone_channels().size() > 6 ? 2 : 1;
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
  read_frames(recording, {stft_for(recording.format().sample_rate_hz)}, threads, progress,
              [&](const Frames& frames) -> HandOn {
                std::vector<Observation> observed = observer.observe(frames, learning_stride(dictionary));
                std::vector<Directions::ByAzimuth> lambdas;
                if (needs_lambdas) std::ranges::transform(observed, std::back_inserter(lambdas), lambda_of);
                return [&, observed = std::move(observed), lambdas = std::move(lambdas)] {
                  for (std::size_t index = 0; index < observed.size(); ++index) {
                    sample.add(observed[index]);
                    sources.watch(observed[index].power, [&] {
                      return needs_lambdas ? lambdas[index] : lambda_of(observed[index]);
                    });
                  }
                };
              });
  sources.seat_everyone();
  return sample;
}

/// One iteration of batch EM on the model's direction probabilities. The noise then takes over what leaks.
void learn_directions(Cmm& cmm, const Observer& observer, const std::vector<Observation>& frames,
                      int threads) {
  constexpr Eigen::Index kTogether = 2L * kFramesTogether;
  const Eigen::MatrixXf zero = 0 * cmm.direction_probabilities();
  Eigen::MatrixXf sums = zero;
  Matrix presences(zero.cols(), frames.size());
  Eigen::ArrayXf levels(frames.size());
  OrderedWork counting(threads);
  for (Eigen::Index first = 0; first < levels.size(); first += kTogether) {
    counting.add([&, first, model = cmm]() mutable -> HandOn {
      Eigen::MatrixXf counts = zero;
      for (Eigen::Index frame = first; frame < std::min(first + kTogether, levels.size()); ++frame) {
        const Likelihoods likelihoods = observer.likelihoods(frames[frame].features);
        presences.col(frame) = model.presence(likelihoods);
        levels[frame] = frames[frame].power.array().log().sum();
        counts += model.counts(likelihoods);
      }
      return [&sums, counts] { sums += counts; };
    });
  }
  counting.finish();
  cmm.maximise(sums);
  cmm.expect_noise(cmm.direction_probabilities() * leakage_in(presences, levels) * kLeakageGain);
}

/// What the second pass finds in one frame.
struct Verdict {
  Eigen::VectorXf presence;
  Eigen::MatrixXf masks;
};

/// The masks need an observer of every bin.
std::vector<Verdict> judge(const Frames& frames, Sources sources, const Observer& observer,
                           const std::optional<Observer>& every_bin) {
  const std::vector<Observation> in_full =
      every_bin ? every_bin->observe(frames) : std::vector<Observation>();
  std::vector<Verdict> verdicts;
  for (const Observation& frame : observer.observe(frames)) {
    Verdict verdict{sources.presence(observer.likelihoods(frame.features))};
    if (every_bin)
      verdict.masks = sources.cmm()->masks(every_bin->likelihoods(in_full[verdicts.size()].features));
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
  Sources sources(used.impl(), options, learning_stride(used) * hop_s_for(format.sample_rate_hz));
  const std::shared_ptr<const Observer> observer = Observer::shared(format, used.impl());
  const FrameSample sample =
      find_seats(recording, used, *observer, sources, options.threads, stage(progress, 0, 0.5));
  for (int iteration = 0; iteration < kBatchIterations && sources.cmm() != nullptr; ++iteration)
    learn_directions(*sources.cmm(), *observer, sample.frames(), options.threads);

  std::optional<Observer> every_bin;
  if (on_masks) every_bin.emplace(format.sample_rate_hz, used.impl(), Bins::all(shape));
  Roster roster(format.sample_rate_hz, sources.first_names(), options.ring_out_s);
  Timeline turns;
  const std::int64_t length = read_frames(
      recording, {shape}, options.threads, stage(progress, 0.5, 1), [&](const Frames& frames) -> HandOn {
        return [&, verdicts = judge(frames, sources, *observer, every_bin)] {
          for (const Verdict& verdict : verdicts) {
            roster.push(verdict.presence, turns);
            if (on_masks) on_masks({shape, as_span(verdict.masks)});
          }
        };
      });
  roster.finish(length, turns);
  std::ranges::stable_sort(turns, {}, &Turn::start_s);
  return {std::move(turns), roster.speakers(sources.azimuths_deg())};
}

Diarization diarize(const Audio& recording, const Dictionary& dictionary, const Options& options) {
  MemorySource source(recording);
  return diarize(source, dictionary, options);
}

}  // namespace earshot::diarize
