#include "diarize/features/observation_model.hpp"

namespace earshot::diarize {

ObservationModel::ObservationModel(int sample_rate_hz, const Dictionary::Impl& dictionary, Bins bins)
    : ObservationModel(
          BinAnalyzer(stft_for(sample_rate_hz), dictionary.channels, dictionary.microphone_channels, bins),
          dictionary.at(bins.frequencies_hz(sample_rate_hz)),
          dictionary.directions ? Tolerance::of_directions() : Tolerance::of_places()) {}

ObservationModel::ObservationModel(BinAnalyzer analyzer, Classes classes, Tolerance tolerance)
    : analyzer_(std::move(analyzer)),
      whitening_(std::move(classes.whitening)),
      table_(classes.distributions),
      tolerance_(tolerance) {}

std::shared_ptr<const ObservationModel> ObservationModel::shared(AudioFormat format,
                                                                 const Dictionary::Impl& dictionary) {
  dictionary.check(format);
  const int rate_hz = format.sample_rate_hz;
  LastObservationModel& last = *dictionary.last;
  const std::scoped_lock lock(last.mutex);
  if (last.sample_rate_hz != rate_hz)
    last.observation_model =
        std::make_shared<const ObservationModel>(rate_hz, dictionary, Bins::informative(rate_hz));
  last.sample_rate_hz = rate_hz;
  return last.observation_model;
}

std::vector<Observation> ObservationModel::observe(const Frames& frames, std::int64_t stride) const {
  return whitening_.apply(analyzer_(frames, stride));
}

}  // namespace earshot::diarize
