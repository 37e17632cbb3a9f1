#include "core/check.hpp"
#include "core/parallel/denormals.hpp"
#include "core/parallel/stages.hpp"
#include "diarize/dictionary/dictionary.hpp"
#include "diarize/dictionary/place_finder.hpp"
#include "diarize/features/live_channels.hpp"
#include "diarize/noise/steadiness.hpp"

namespace earshot::diarize {

Dictionary learn_dictionary(AudioSource& recording, std::optional<int> speakers, const Progress& progress,
                            int threads) {
  if (speakers) in_range("the number of speakers", *speakers, 1, kMaxSpeakers);
  const FlushDenormals flush;
  const AudioFormat format = recording.format().checked();
  Dictionary::Impl dictionary{.channels = format.channels, .microphone_channels = live_channels(recording)};
  const StftShape shape = stft_for(format.sample_rate_hz);
  const Bins bins = Bins::informative(format.sample_rate_hz);
  const BinAnalyzer analyzer(shape, format.channels, dictionary.microphone_channels, bins);
  Background background;
  background.add(recording, analyzer, threads, stage(progress, 0, 0.4));
  dictionary.measured = {bins.frequencies_hz(format.sample_rate_hz), background.whitening()};

  Steadiness steadiness(hop_s_for(format.sample_rate_hz));
  PlaceFinder finder;
  const Framing segments{shape, PlaceFinder::Segment::kFrames};
  read_frames(recording, segments, threads, stage(progress, 0.4, 1), [&](const Frames& frames) -> HandOn {
    std::vector<Observation> observed;
    for (const Features& vectors : analyzer(frames))
      observed.push_back(dictionary.measured.whitening.apply(vectors));
    if (observed.size() < PlaceFinder::Segment::kFrames) return [] {};
    auto segment = PlaceFinder::Segment::of(observed);
    return [&, observed = std::move(observed), segment = std::move(segment)] {
      double steady_s = 0;
      for (const Observation& frame : observed) steady_s = steadiness.push(frame.power);
      if (segment && steady_s < Steadiness::kMachineS) finder.add(*segment);
    };
  });
  dictionary.measured.distributions = finder.places(speakers);
  return Dictionary(std::make_shared<const Dictionary::Impl>(std::move(dictionary)));
}

}  // namespace earshot::diarize
