#include <map>

#include "core/io/file_errors.hpp"
#include "core/parallel/denormals.hpp"
#include "diarize/dictionary/dictionary.hpp"
#include "diarize/dictionary/scatter.hpp"
#include "diarize/features/live_channels.hpp"
#include "diarize/noise/lookahead_whitener.hpp"

namespace earshot::diarize {
namespace {

using Label = decltype(CalibrationRecording::label);

/// The least norm of `Scatter`'s signature, for each frame, that shows a talker. Noise alone gives less.
constexpr float kMinStrength = 0.015F;

std::map<Label, std::vector<const CalibrationRecording*>> by_label(
    const std::vector<CalibrationRecording>& recordings) {
  std::map<Label, std::vector<const CalibrationRecording*>> groups;
  for (const CalibrationRecording& recording : recordings) {
    Label label = recording.label;
    if (label.index() != recordings.front().label.index())
      fail("the labels must be all azimuths or all names");
    if (double* azimuth_deg = std::get_if<double>(&label))
      *azimuth_deg = std::fmod(in_range("an azimuth in degrees", *azimuth_deg, -360, 360) + 360, 360);
    groups[label].push_back(&recording);
  }
  const bool named = !groups.empty() && std::holds_alternative<std::string>(groups.begin()->first);
  in_range("the number of labels", std::ssize(groups), 1, named ? kMaxSpeakers : kMaxCalibratedDirections);
  return groups;
}

}  // namespace

Dictionary calibrate(const std::vector<CalibrationRecording>& recordings, std::vector<int> channels) {
  const FlushDenormals flush;
  const auto groups = by_label(recordings);
  const std::unique_ptr<AudioSource> first = recordings.front().open();
  const AudioFormat format = first->format();
  const auto with = [&](const CalibrationRecording& recording,
                        const std::function<void(AudioSource&)>& action) {
    naming(recording.description, [&] {
      const std::unique_ptr<AudioSource> source = recording.open();
      if (source->format() != format)
        fail("its rate or channels differ from those of ", recordings.front().description);
      action(*source);
    });
  };
  Dictionary::Impl dictionary{.channels = format.channels,
                              .microphone_channels = live_channels(*first, std::move(channels))};
  const StftShape shape = stft_for(format.sample_rate_hz);
  const Bins bins = Bins::informative(format.sample_rate_hz);
  const BinAnalyzer analyzer(shape, format.channels, dictionary.microphone_channels, bins);
  Background background(analyzer);
  for (const CalibrationRecording& recording : recordings)
    with(recording, [&](AudioSource& source) { background.add(source, 1, {}); });
  dictionary.measured = {bins.frequencies_hz(format.sample_rate_hz), background.whitening()};

  std::vector<double> azimuths_deg;
  for (const auto& [label, group] : groups) {
    Scatter scatter(std::ssize(dictionary.microphone_channels), bins.count);
    float frames = 0;
    const auto add = [&](AudioSource& source) {
      LookaheadWhitener whitener(analyzer.microphones(), bins.count, hop_s_for(format.sample_rate_hz),
                                 Tolerance::any());
      read_frames(source, LookaheadWhitener::framing(shape), 1, {}, [&](const Frames& some) -> HandOn {
        return [&, observed = whitener.exchange(some, dictionary.measured.whitening.apply(analyzer(some)))] {
          for (const Observation& frame : observed) scatter.add(frame);
          frames += static_cast<float>(observed.size());
        };
      });
    };
    for (const CalibrationRecording* recording : group) with(*recording, add);
    dictionary.measured.distributions.push_back(scatter.fit());
    if (scatter.signature().norm() < kMinStrength * frames)
      fail(group.front()->description, ": no sound from one place stands out in it");
    if (const double* azimuth_deg = std::get_if<double>(&label)) {
      azimuths_deg.push_back(*azimuth_deg);
    } else {
      dictionary.names.push_back(std::get<std::string>(label));
    }
  }
  if (!azimuths_deg.empty()) dictionary.directions.emplace(std::move(azimuths_deg));
  return Dictionary(std::make_shared<const Dictionary::Impl>(std::move(dictionary)));
}

}  // namespace earshot::diarize
