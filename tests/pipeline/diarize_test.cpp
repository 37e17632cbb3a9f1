#include "earshot/pipeline/diarize.hpp"

#include "diarize/meetings.hpp"

namespace earshot::pipeline {
namespace {

using diarize::array_of;
using diarize::circle;
using diarize::der;

Diarization run(const Audio& audio, const Options& options = {}) {
  MemorySource source(audio);
  return diarize(source, options);
}

TEST(Pipeline, ChoosesTheCueThatTheRecordingHas) {
  const Audio meeting = diarize::meeting();
  EXPECT_EQ(run(meeting, {.dictionary = array_of(circle())}).cue, Cue::kDictionary);
  EXPECT_EQ(run(meeting).cue, Cue::kBlind);
  const Audio mono = channel_of(meeting, 0);
  Audio copies{{16000, 2}};
  for (const float sample : mono.samples)
    copies.samples.insert(copies.samples.end(), {sample, 0.5F * sample});
  EXPECT_EQ(run(mono).cue, Cue::kVoice);
  EXPECT_EQ(run(copies).cue, Cue::kVoice);
  EXPECT_LT(der(run(copies).timeline, run(mono).timeline), 1);
  EXPECT_EQ(run(copies, {.dictionary = array_of(scenes::circular_array(2, 0.1))}).cue, Cue::kVoice);
  EXPECT_EQ(run(diarize::meeting(circle(), {90, 90, 90})).cue, Cue::kVoice);
}

TEST(Pipeline, BoundsTheCountByPlaceToo) {
  const Audio meeting = diarize::meeting();
  EXPECT_EQ(run(meeting, {.dictionary = array_of(circle()), .range = {.most = 2}}).speakers.size(), 2U);
  EXPECT_EQ(run(meeting, {.range = {2, 5}}).speakers.size(), 3U);
}

TEST(Pipeline, ATalkerWhoDriftsAwayKeepsOneLabelWithNoGeometry) {
  const Timeline parts{{0, 3.5, "0"}, {4.2, 8, "0"}, {8.5, 13, "1"}, {13.5, 17, "2"}, {17.7, 21.5, "2"}};
  const Audio recording = scenes::meeting(
      circle(), {{Talker::kReader, 40}, {Talker::kWoman, 200}, {Talker::kReader, 75, 28}}, parts, 22);
  const Timeline found = run(recording).timeline;
  EXPECT_LT(der(found, {{0, 8, "a"}, {8.5, 13, "b"}, {13.5, 21.5, "a"}}), 20) << to_rttm(found, "drift");
}

/// A man and a woman swap seats half way.
class SwappedSeats : public testing::Test {
 protected:
  const Timeline by_place{{0.3, 4, "0"}, {4.7, 8.5, "1"},   {9.2, 13, "0"},  {13.7, 17.5, "1"},
                          {19, 23, "2"}, {23.7, 27.5, "3"}, {28.2, 32, "2"}, {32.7, 36.5, "3"}};
  const std::vector<scenes::Seat> seats{
      {Talker::kReader, 40}, {Talker::kWoman, 200}, {Talker::kReader, 200}, {Talker::kWoman, 40}};
  const Audio recording = scenes::meeting(circle(), seats, by_place, 37);
};

TEST_F(SwappedSeats, ALabelStaysAPersonUnlessTheSeatsAreGiven) {
  Timeline people = by_place;
  rename_speakers(people, {{"2", "0"}, {"3", "1"}});
  for (const Options& options : {Options{.dictionary = array_of(circle())}, Options()}) {
    const Diarization result = run(recording, options);
    EXPECT_EQ(result.speakers.size(), 2U);
    EXPECT_LT(der(result.timeline, people), 20);
  }
  EXPECT_GT(
      der(run(recording, {.dictionary = array_of(circle()), .spatial = {.seats_deg = {40, 200}}}).timeline,
          people),
      40);
}

TEST_F(SwappedSeats, ATrackFollowsItsPerson) {
  MemorySource source(recording);
  std::array<Audio, 2> tracks;
  separate(source, diarize(source), [&](std::size_t speaker, std::span<const float> samples) {
    append_to(tracks.at(speaker).samples)(samples);
  });
  Audio his{{}, std::vector<float>(recording.frames())};
  for (const int seat : {0, 2})
    eval::mix_into(his.samples,
                   scenes::heard_from(seats[seat], {circle()[0]},
                                      scenes::track(Talker::kReader, by_place, std::to_string(seat), 37))
                       .samples);
  EXPECT_GT(eval::si_sdr_db(tracks[0].samples, his.samples), 12);
}

TEST_F(SwappedSeats, AKnownVoiceGetsItsName) {
  const Diarization result =
      run(recording, {.known = {{"Reader", extract::Voice(excerpt(speech(Talker::kReader), 12, 10))}}});
  EXPECT_THAT(speakers_of(result.timeline), testing::ElementsAre("Reader", "speaker2"));
  EXPECT_EQ(result.speakers.at(0).name, "Reader");
}

}  // namespace
}  // namespace earshot::pipeline
