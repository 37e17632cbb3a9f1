#include "extract/find_speakers.hpp"

#include "core/check.hpp"
#include "core/parallel/stages.hpp"
#include "speaker/clustering/clustering.hpp"
#include "speaker/clustering/resegmentation.hpp"
#include "speaker/model.hpp"

namespace earshot::extract {

static_assert(kMaxSpeakersFound == speaker::kMaxSpeakers);

SpeakerRange SpeakerRange::checked(std::optional<int> speakers) const {
  in_range("the least number of speakers", least, 1, kMaxSpeakersFound);
  in_range("the greatest number of speakers", most, least, kMaxSpeakersFound);
  if (!speakers) return *this;
  in_range("the number of speakers", *speakers, least, most);
  return {*speakers, *speakers};
}

Diarized diarize_by_voice(AudioSource& recording, const ConversationOptions& options,
                          const Progress& progress) {
  const SpeakerRange range = options.range.checked(options.speakers);
  const speaker::Model::Impl& model = options.model.speaker_model().impl();

  speaker::Segmentation segmentation =
      speaker::segment(recording, {options.fast, options.threads}, stage(progress, 0, 0.4));
  std::vector<speaker::Window> windows = windows_of(segmentation, !options.fast);
  Matrix embeddings =
      embed_windows(recording, windows, model.encoder(), options.threads, stage(progress, 0.4, 1));
  speaker::Observations observed(std::move(segmentation), std::move(windows), std::move(embeddings));

  Matrix centroids = cluster(observed, model.calibration, {range.least, range.most});
  // Where nobody ever talks alone, there are still the two of an overlap.
  if (centroids.rows() == 0) centroids.setZero(std::min(range.most, 2), centroids.cols());
  Timeline timeline = resegment(observed, centroids);
  return {std::move(observed), std::move(timeline)};
}

Timeline find_speakers(AudioSource& recording, const ConversationOptions& options, const Progress& progress) {
  return diarize_by_voice(recording, options, progress).timeline;
}

}  // namespace earshot::extract
