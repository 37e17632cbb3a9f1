#include "core/check.hpp"
#include "core/parallel/denormals.hpp"
#include "core/parallel/stages.hpp"
#include "diarize/dictionary/dictionary.hpp"
#include "diarize/dictionary/place_finder.hpp"
#include "diarize/features/live_channels.hpp"
#include "diarize/noise/lookahead_whitener.hpp"

namespace earshot::diarize {

Dictionary learn_dictionary(AudioSource& recording, const LearningOptions& options,
                            const Progress& progress) {
  const auto [speakers, threads] = options;
  if (speakers) in_range("the number of speakers", *speakers, 1, kMaxSpeakers);
  const FlushDenormals flush;
  const AudioFormat format = recording.format().checked();
  Dictionary::Impl dictionary{.channels = format.channels, .microphone_channels = live_channels(recording)};
  const StftShape shape = stft_for(format.sample_rate_hz);
  const Bins bins = Bins::informative(format.sample_rate_hz);
  const BinAnalyzer analyzer(shape, format.channels, dictionary.microphone_channels, bins);
  Background background(analyzer);
  background.add(recording, threads, stage(progress, 0, 0.4));
  dictionary.measured = {bins.frequencies_hz(format.sample_rate_hz), background.whitening()};

  LookaheadWhitener whitener(analyzer.microphones(), bins.count, hop_s_for(format.sample_rate_hz),
                             Tolerance::any());
  PlaceFinder finder;
  static_assert(PlaceFinder::Segment::kFrames == kFramesTogether);
  read_frames(recording, LookaheadWhitener::framing(shape), threads, stage(progress, 0.4, 1),
              [&](const Frames& frames) -> HandOn {
                const std::vector<Observation> observed =
                    whitener.exchange(frames, dictionary.measured.whitening.apply(analyzer(frames)));
                if (observed.size() < PlaceFinder::Segment::kFrames) return [] {};
                return [&finder, segment = PlaceFinder::Segment::of(observed)] {
                  if (segment) finder.add(*segment);
                };
              });
  dictionary.measured.distributions = finder.places(speakers);
  return Dictionary(std::make_shared<const Dictionary::Impl>(std::move(dictionary)));
}

}  // namespace earshot::diarize
