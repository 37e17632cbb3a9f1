#include "common/tracks.hpp"

#include <deque>

#include "common/track_folder.hpp"
#include "core/check.hpp"
#include "earshot/core/files.hpp"

namespace earshot::apps {

namespace fs = std::filesystem;

void write_tracks(Job& job, const MergedSource& input, const Timeline& timeline, const std::string& text,
                  const std::string& audio_extension, const std::function<void(const TrackSink&)>& separate) {
  std::set<fs::path> paths;
  for (const std::string& speaker : speakers_of(timeline)) {
    const fs::path path = track_of(job.file.output, speaker, audio_extension);
    if (!paths.insert(path).second) fail("two speakers would both be written to ", path.string());
    job.tracks.emplace_back(speaker, path);
  }
  OwnFiles own(job.file.output);
  own.check_replaceable(paths);
  std::deque<AudioWriter> writers;
  for (const auto& track : job.tracks)
    writers.emplace_back(track.second, AudioFormat{input.format().sample_rate_hz, 1}, input.encoding(),
                         input.frames());
  separate([&](std::size_t speaker, std::span<const float> samples) { writers[speaker].write(samples); });

  // Nothing is replaced until all is written.
  for (std::size_t index = 0; index < writers.size(); ++index)
    own.add(job.tracks[index].second, writers[index].finish());
  PendingFile output(job.file.output);
  output.write(text);
  own.add(job.file.output, output.hidden_path());
  if (!paths.empty() || OwnFiles::are_saved(job.file.output)) own.save();

  // The timeline goes first and comes back last, so that it stands only beside a whole set of tracks.
  if (fs::is_regular_file(job.file.output)) fs::remove(fs::canonical(job.file.output));
  for (const fs::path& track : own.tracks()) {
    if (!paths.contains(track)) fs::remove(track);
  }
  std::int64_t clipped = 0;
  for (AudioWriter& writer : writers) {
    writer.commit();
    clipped += writer.clipped_samples();
  }
  output.commit();
  job.note_clipping(clipped);
}

void write_timeline(const Job& job, const std::string& text) {
  PendingFile output(job.file.output);
  output.write(text);
  if (OwnFiles::are_saved(job.file.output)) {
    OwnFiles own(job.file.output);
    own.add(job.file.output, output.hidden_path());
    own.save();
  }
  output.commit();
}

}  // namespace earshot::apps
