#include "earshot/extract/conversation.hpp"

#include "earshot/core/resample.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "speaker/scenes.hpp"

namespace earshot::extract {
namespace {

using testing::ElementsAre;

constexpr double kSeconds = 36;
constexpr std::array kTalkers{Talker::kReader, Talker::kWoman, Talker::kCardPlayer};

Timeline truth() { return {{0.5, 8, "0"}, {6.5, 12, "1"}, {12.5, 20, "2"}, {19, 28, "0"}, {26.5, 33, "1"}}; }
Audio track(int speaker) {
  return scenes::track(kTalkers.at(speaker), truth(), std::to_string(speaker), kSeconds);
}

Audio conversation() {
  Audio mixture = track(0);
  for (const int speaker : {1, 2}) eval::mix_into(mixture.samples, track(speaker).samples);
  return mixture;
}

Timeline speakers_in(const Audio& audio, const ConversationOptions& options = {}) {
  MemorySource source(audio);
  return find_speakers(source, options);
}

std::vector<Audio> tracks_of(const Audio& audio, const Timeline& timeline, int threads = 1) {
  MemorySource source(audio);
  std::vector<Audio> tracks(speakers_of(timeline).size(), {audio.format});
  separate(source, timeline, estimate_voices(source, timeline),
           [&](std::size_t speaker, std::span<const float> samples) {
             append_to(tracks[speaker].samples)(samples);
           },
           {.threads = threads});
  return tracks;
}

TEST(FindSpeakers, CountsThemAndGivesOverlapsToBoth) {
  for (const int rate_hz : {16000, 44100}) {
    const Timeline found = speakers_in(resample(conversation(), rate_hz));
    EXPECT_THAT(speakers_of(found), ElementsAre("speaker1", "speaker2", "speaker3"));
    EXPECT_LT(eval::diarization_error(truth(), found).percent(), 20);
    EXPECT_EQ(
        std::ranges::count_if(found, [](const Turn& turn) { return turn.start_s < 7.4 && turn.end_s > 7.4; }),
        2);
  }
}

TEST(FindSpeakers, TakesACount) {
  for (const int count : {1, 2})
    EXPECT_EQ(std::ssize(speakers_of(speakers_in(conversation(), {.speakers = count}))), count);
  EXPECT_THAT([] { speakers_in({}, {.speakers = 33}); }, FailsWith("number of speakers is 33"));
}

TEST(FindSpeakers, OneTalkerIsOneAndNoiseIsNobody) {
  for (const Talker talker : kTalkers)
    EXPECT_THAT(speakers_of(speakers_in(speech(talker))), ElementsAre("speaker1"));
  for (const Audio& audio : {scenes::fan_noise({}, 10), tone({}, 100, 5),
                             Audio{{}, std::vector<float>(50000)}, Audio{{}, {0.1F}}, Audio()})
    EXPECT_THAT(speakers_in(audio), testing::IsEmpty());
}

TEST(FindSpeakers, OneTalkerStaysOneWhenTheSoundChanges) {
  for (const Talker talker : {Talker::kReader, Talker::kWoman}) {
    const Audio later = excerpt(speech(talker), 12, 12);
    Audio noisy = later;
    eval::add_noise(noisy.samples, scenes::fan_noise({}, 12).samples, 10);
    Audio over_music = later;
    eval::add_noise(over_music.samples, speaker::music(12).samples, 10);
    for (const Audio& changed : {noisy, over_music, speaker::from_afar(later)}) {
      Audio audio = excerpt(speech(talker), 0, 12);
      append_to(audio.samples)(changed.samples);
      EXPECT_THAT(speakers_of(speakers_in(audio)), ElementsAre("speaker1"));
    }
  }
}

TEST(FindSpeakers, TellsThemApartByTelephoneAndTheFastWay) {
  for (const bool fast : {false, true}) {
    const Timeline found = speakers_in(speaker::by_telephone(conversation()), {.fast = fast});
    EXPECT_EQ(speakers_of(found).size(), 3U) << fast;
    EXPECT_LT(eval::diarization_error(truth(), found).percent(), 20) << fast;
  }
}

TEST(FindSpeakers, DoesNotDependOnTheThreads) {
  const Audio long_one = excerpt(conversation(), 0, 5 * kSeconds);
  EXPECT_EQ(speakers_in(long_one), speakers_in(long_one, {.threads = 2}));
}

TEST(Separate, BeatsPerfectGatingAndAddsUpToTheMixture) {
  const Audio mixture = conversation();
  const std::vector<Audio> tracks = tracks_of(mixture, truth());
  Audio sum{{}, std::vector<float>(mixture.samples.size())};
  for (int speaker = 0; speaker < 3; ++speaker) {
    Audio gated = track(speaker);
    for (std::size_t at = 0; at < gated.samples.size(); ++at)
      gated.samples[at] = gated.samples[at] == 0 ? 0 : mixture.samples[at];
    EXPECT_GT(eval::si_sdr_db(tracks[speaker].samples, track(speaker).samples),
              eval::si_sdr_db(gated.samples, track(speaker).samples) + 3)
        << speaker;
    eval::mix_into(sum.samples, tracks[speaker].samples);
  }
  EXPECT_GT(eval::si_sdr_db(sum.samples, mixture.samples), 50);
  EXPECT_EQ(eval::rms(excerpt(tracks[2], 0, 11).samples), 0);
}

TEST(Separate, CopesWithATimelineThatDoesNotFit) {
  const Audio audio = excerpt(conversation(), 0, 3);
  for (const Audio& result : tracks_of(audio, {{0, 1e5, "long"}, {1, 1.01, "brief"}, {50, 60, "late"}}))
    EXPECT_EQ(result.frames(), audio.frames());
  EXPECT_THAT([&] { tracks_of(audio, {{0, 1e9, "a"}}); }, FailsWith("end of a turn"));
}

TEST(Extraction, AnEnrolledVoiceInAConversationGetsItsTrack) {
  const Audio result = extract(conversation(), Voice(excerpt(speech(Talker::kReader), 17, 7)));
  EXPECT_GT(eval::si_sdr_db(result.samples, track(0).samples), 10);
  EXPECT_EQ(eval::rms(excerpt(result, 13, 4).samples), 0);
}

TEST(NameSpeakers, NamesOnlyThoseWhoAreThereAndKeepsNamesApart) {
  const Audio audio = conversation();
  MemorySource source(audio);
  const Voices heard = estimate_voices(source, truth());
  const Voices known{{"1", Voice(excerpt(speech(Talker::kReader), 17, 7))}};
  EXPECT_EQ(name_speakers(truth(), heard, known),
            (std::map<std::string, std::string>{{"0", "1"}, {"1", "1-2"}}));
  EXPECT_THAT(
      name_speakers(truth(), {{"1", heard.at("1")}, {"2", heard.at("2")}}, {{"absent", known.at("1")}}),
      testing::IsEmpty());
}

}  // namespace
}  // namespace earshot::extract
