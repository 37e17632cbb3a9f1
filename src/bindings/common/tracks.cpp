#include "bindings/common/tracks.hpp"

#include "bindings/common/borrowed_source.hpp"
#include "earshot/core/error.hpp"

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

diarize::MicrophoneArray array_named(const std::string& name) {
  if (std::error_code ignored; std::filesystem::is_regular_file(name, ignored))
    return diarize::read_array(name);
  std::string names;
  for (const auto& [preset, array] : diarize::array_presets()) {
    if (preset == name) return array;
    names += (names.empty() ? "" : ", ") + preset;
  }
  throw Error("the array " + name + " is no file, nor one of " + names);
}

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
