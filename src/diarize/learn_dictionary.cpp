#include "core/check.hpp"
#include "core/denormals.hpp"
#include "core/stages.hpp"
#include "diarize/dictionary.hpp"
#include "diarize/place_finder.hpp"
#include "diarize/steadiness.hpp"

namespace earshot::diarize {

Dictionary learn_dictionary(AudioSource& recording, std::optional<int> speakers, const Progress& progress) {
  if (speakers) in_range("the number of speakers", *speakers, 1, kMaxSpeakers);
  const FlushDenormals flush;
  const AudioFormat format = recording.format().checked();
  Dictionary::Impl dictionary{.channels = format.channels, .microphone_channels = live_channels(recording)};
  const std::vector<int> bins = informative_bins(format.sample_rate_hz);
  BinPicker picker(format.channels, dictionary.microphone_channels, bins);
  Background background;
  background.add(recording, picker, stage(progress, 0, 0.4));
  dictionary.measured = {frequencies_hz(bins, format.sample_rate_hz), background.whitening()};

  FeatureExtractor extractor(dictionary.measured.whitening);
  Steadiness steadiness(hop_s_for(format.sample_rate_hz));
  PlaceFinder finder;
  const Scatter empty(std::ssize(dictionary.microphone_channels), std::ssize(bins));
  std::array halves{empty, empty};
  int frames = 0;
  read_frames(recording, stft_for(format.sample_rate_hz), stage(progress, 0.4, 1), [&](Spectrum spectrum) {
    const Features& features = extractor(picker(spectrum));
    halves.at(frames / PlaceFinder::kFramesInHalf).add(features, extractor.power());
    const bool is_machine = steadiness.push(extractor.power()) >= Steadiness::kMachineS;
    if (++frames < 2 * PlaceFinder::kFramesInHalf) return;
    if (!is_machine) finder.add(halves[0], halves[1]);
    halves.fill(empty);
    frames = 0;
  });
  dictionary.measured.distributions = finder.places(speakers);
  return Dictionary(std::make_shared<const Dictionary::Impl>(std::move(dictionary)));
}

}  // namespace earshot::diarize
