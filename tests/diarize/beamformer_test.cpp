#include "earshot/diarize/beamformer.hpp"

#include "diarize/meetings.hpp"
#include "earshot/core/resample.hpp"

namespace earshot::diarize {
namespace {

std::vector<Audio> tracks_of(const Audio& recording, const Timeline& turns) {
  MemorySource source(recording);
  std::vector tracks(speakers_of(turns).size(), Audio{{recording.format.sample_rate_hz, 1}});
  beamform(source, turns, [&](std::size_t speaker, std::span<const float> block) {
    append_to(tracks.at(speaker).samples)(block);
  });
  return tracks;
}

TEST(Beamformer, SeparatesAnOverlapAtAnyRateAndIsSilentOutsideTheTurns) {
  const Timeline turns{{1, 11, "0"}, {7, 16, "1"}};
  const std::vector<scenes::Seat> seats{{Talker::kReader, 30}, {Talker::kCardPlayer, 150}};
  const Audio recording = scenes::meeting(circle(), seats, turns, 17);
  for (const int rate_hz : {16000, 44100}) {
    const std::vector<Audio> tracks = tracks_of(resample(recording, rate_hz), turns);
    for (int speaker = 0; speaker < 2; ++speaker) {
      ASSERT_EQ(tracks[speaker].frames(), 17 * rate_hz);
      const Audio dry = scenes::track(seats[speaker].talker, turns, std::to_string(speaker), 17);
      const Audio wanted =
          excerpt(resample(scenes::heard_from(seats[speaker], {circle()[0]}, dry), rate_hz), 7, 4);
      const Audio got = excerpt(tracks[speaker], 7, 4);
      EXPECT_GT(eval::si_sdr_db(got.samples, wanted.samples), 7);
      EXPECT_NEAR(level_db(got.samples, wanted.samples), 0, 1.5);
    }
    EXPECT_EQ(eval::rms(excerpt(tracks[0], 11.001, 5.99).samples), 0);
    EXPECT_EQ(eval::rms(excerpt(tracks[1], 0, 6.999).samples), 0);
  }
}

TEST(Beamformer, SilenceAndAFewSamplesAreOrdinary) {
  for (const int frames : {0, 3, 20000}) {
    const Audio silence{{16000, 2}, std::vector<float>(2 * frames)};
    for (const Audio& track : tracks_of(silence, {{0, 1, "a"}, {0, 2, "b"}}))
      EXPECT_EQ(max_difference(track.samples, std::vector<float>(frames)), 0);
  }
}

}  // namespace
}  // namespace earshot::diarize
