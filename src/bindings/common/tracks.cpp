#include "bindings/common/tracks.hpp"

#include "bindings/common/borrowed_source.hpp"

namespace earshot::bindings {
namespace {

Progress part_of(const Progress& whole, double from, double to) {
  return [&whole, from, to](double share) { return !whole || whole(from + share * (to - from)); };
}

/// A track is given its room when its first samples come, since the library may refuse the timeline.
TrackSink keep_in(Separation& result, const AudioSource& recording) {
  result.tracks.resize(speakers_of(result.diarization.timeline).size());
  return [&](std::size_t speaker, std::span<const float> samples) {
    Audio& track = result.tracks[speaker];
    if (track.samples.empty()) track = room_for(recording, 1);
    append_to(track.samples)(samples);
  };
}

}  // namespace

Separation separate_all(AudioSource& recording, pipeline::Options options, const Progress& progress) {
  options.spatial.ring_out_s = diarize::kRingOutForTracksS;
  Separation result{pipeline::diarize(recording, options, part_of(progress, 0, 0.3))};
  pipeline::separate(recording, result.diarization, keep_in(result, recording), options,
                     part_of(progress, 0.3, 1));
  return result;
}

Separation separate_given(AudioSource& recording, const Timeline& timeline, const pipeline::Options& options,
                          const Progress& progress) {
  Separation result{{.timeline = timeline}};
  pipeline::separate(recording, result.diarization, keep_in(result, recording), options, progress);
  return result;
}

}  // namespace earshot::bindings
