#include "earshot/diarize/beamformer.hpp"

#include "diarize/meetings.hpp"
#include "earshot/core/resample.hpp"

namespace earshot::diarize {
namespace {

Audio tracks_of(const Audio& recording, const Timeline& turns) {
  MemorySource source(recording);
  Audio tracks{{recording.format.sample_rate_hz, static_cast<int>(speakers_of(turns).size())}};
  beamform(source, turns, append_to(tracks.samples));
  return tracks;
}

TEST(Beamformer, SeparatesAnOverlapAtAnyRateAndIsSilentOutsideTheTurns) {
  const Timeline turns{{1, 11, "0"}, {7, 16, "1"}};
  const std::vector<scenes::Seat> seats{{Talker::kReader, 30}, {Talker::kCardPlayer, 150}};
  const Audio recording = scenes::meeting(circle(), seats, turns, 17);
  for (const int rate_hz : {16000, 44100}) {
    const Audio tracks = tracks_of(resample(recording, rate_hz), turns);
    ASSERT_EQ(tracks.frames(), 17 * rate_hz);
    for (int speaker = 0; speaker < 2; ++speaker) {
      const Audio dry = scenes::track(seats[speaker].talker, turns, std::to_string(speaker), 17);
      const Audio wanted =
          excerpt(resample(scenes::heard_from(seats[speaker], {circle()[0]}, dry), rate_hz), 7, 4);
      const Audio got = excerpt(channel_of(tracks, speaker), 7, 4);
      EXPECT_GT(eval::si_sdr_db(got.samples, wanted.samples), 7);
      EXPECT_NEAR(level_db(got.samples, wanted.samples), 0, 1.5);
    }
    EXPECT_EQ(eval::rms(excerpt(channel_of(tracks, 0), 11.001, 5.99).samples), 0);
    EXPECT_EQ(eval::rms(excerpt(channel_of(tracks, 1), 0, 6.999).samples), 0);
  }
}

TEST(Beamformer, SilenceAndAFewSamplesAreOrdinary) {
  for (const int frames : {0, 3, 20000}) {
    const Audio silence{{16000, 2}, std::vector<float>(2 * frames)};
    EXPECT_EQ(max_difference(tracks_of(silence, {{0, 1, "a"}, {0, 2, "b"}}).samples, silence.samples), 0);
  }
}

}  // namespace
}  // namespace earshot::diarize
