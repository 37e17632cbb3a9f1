#include "common/tracks.hpp"

#include <deque>
#include <set>

#include "core/check.hpp"
#include "earshot/core/files.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

/// A name from a timeline stays one visible file in the folder, whatever it holds.
fs::path track_of(const fs::path& timeline, std::string speaker, const std::string& extension) {
  std::ranges::replace(speaker, '/', '_');
  if (speaker.starts_with('.')) speaker.front() = '_';
  return track_folder(timeline) / (speaker + (extension.empty() ? ".wav" : extension));
}

std::vector<std::string> earlier_speakers(const fs::path& timeline) {
  try {
    const auto recordings = read_rttm(timeline);
    return recordings.size() == 1 ? speakers_of(recordings.begin()->second) : std::vector<std::string>();
  } catch (const Error&) {
    return {};  // there is none, or it is not ours
  }
}

}  // namespace

void write_tracks(Job& job, const MergedSource& input, const Timeline& timeline, const std::string& text,
                  const std::string& audio_extension, const std::function<void(const TrackSink&)>& separate) {
  std::set<fs::path> paths;
  std::deque<AudioWriter> writers;
  for (const std::string& speaker : speakers_of(timeline)) {
    const fs::path path = track_of(job.file.output, speaker, audio_extension);
    if (!paths.insert(path).second) fail("two speakers would both be written to ", path.string());
    job.tracks.emplace_back(speaker, path);
    writers.emplace_back(path, AudioFormat{input.format().sample_rate_hz, 1}, input.encoding(),
                         input.frames());
  }
  separate([&](std::size_t speaker, std::span<const float> samples) { writers[speaker].write(samples); });

  // The timeline goes first and comes back last, so that it stands only beside a whole set of tracks.
  const std::vector<std::string> earlier = earlier_speakers(job.file.output);
  fs::remove(job.file.output);
  for (const std::string& speaker : earlier) {
    if (const fs::path path = track_of(job.file.output, speaker, audio_extension); !paths.contains(path))
      fs::remove(path);
  }
  std::int64_t clipped = 0;
  for (AudioWriter& writer : writers) {
    writer.commit();
    clipped += writer.clipped_samples();
  }
  write_file(job.file.output, text);

  job.note_clipping(clipped);
}

}  // namespace earshot::apps
