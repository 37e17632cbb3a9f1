#include "earshot/pipeline/diarize.hpp"

#include "diarize/meetings.hpp"
#include "speaker/scenes.hpp"

namespace earshot::pipeline {
namespace {

using diarize::der;

constexpr double kSeconds = 19;

Timeline truth() { return {{0.3, 5, "0"}, {4, 9, "1"}, {9.4, 14, "0"}, {13, 18.5, "1"}}; }
Audio track(int speaker) {
  return scenes::track(speaker == 0 ? Talker::kReader : Talker::kWoman, truth(), std::to_string(speaker),
                       kSeconds);
}

Audio plus(Audio audio, const Audio& other, float gain = 1) {
  eval::mix_into(audio.samples, other.samples, gain);
  return audio;
}

Audio scaled(const Audio& audio, float gain) { return plus(audio, audio, gain - 1); }

Audio stereo(const Audio& left, const Audio& right) {
  Audio both = scenes::fan_noise({16000, 2}, left.seconds());
  for (std::size_t at = 0; at < both.samples.size(); ++at)
    both.samples[at] = 1e-3F * both.samples[at] + (at % 2 == 0 ? left : right).samples[at / 2];
  return both;
}

Diarization run(const Audio& audio, const Options& options = {}) {
  MemorySource source(audio);
  return diarize(source, options);
}

std::vector<Audio> tracks_of(const Audio& audio, const Diarization& found) {
  MemorySource source(audio);
  std::vector<Audio> tracks(found.speakers.size());
  separate(source, found, [&](std::size_t speaker, std::span<const float> samples) {
    append_to(tracks.at(speaker).samples)(samples);
  });
  return tracks;
}

TEST(StereoMix, IsAsItsMonoMixWhateverElseIsInIt) {
  const Audio mono = plus(track(0), track(1));
  const Timeline expected = run(mono).timeline;
  Audio with_outro = stereo(mono, mono);
  append_to(with_outro.samples)(scenes::fan_noise({16000, 2}, 4, 5).samples);
  const Audio tune = speaker::music(kSeconds);
  const std::map<std::string, Audio> mixes{
      {"wide outro", with_outro},
      {"panned", stereo(mono, scaled(mono, 0.7F))},
      {"inverted", stereo(mono, scaled(mono, -1))},
      {"wide music", stereo(plus(mono, tune, 0.15F), plus(mono, excerpt(tune, 5, kSeconds), 0.15F))}};
  for (const auto& [name, mix] : mixes) {
    const Diarization found = run(mix, {.fast = name == "panned"});
    EXPECT_EQ(found.cue, Cue::kVoice) << name;
    EXPECT_LT(der(found.timeline, expected), 10) << name;
  }
}

TEST(StereoMix, AnInvertedChannelDoesNotCancelTheTracks) {
  const Audio mono = plus(track(0), track(1));
  const Audio inverted = stereo(mono, scaled(mono, -1));
  EXPECT_GT(eval::si_sdr_db(to_mono(inverted, 16000), mono.samples), 40);
  EXPECT_NEAR(level_db(tracks_of(inverted, run(inverted)).at(0).samples, track(0).samples), 0, 1.5);
  const Audio sides = stereo(track(0), track(1));
  EXPECT_GT(eval::si_sdr_db(to_mono(sides, 16000), mono.samples), 40) << "other channels are only added";
}

TEST(Call, EachSideIsAPersonAtAnyLevel) {
  const Audio call = resample(stereo(scaled(track(1), 0.2F), track(0)), 8000);
  const Diarization found = run(call);
  EXPECT_EQ(found.cue, Cue::kChannel);
  EXPECT_THAT(found.channels, testing::ElementsAre(1, 0));
  EXPECT_LT(der(found.timeline, truth()), 8);
  const std::vector<Audio> tracks = tracks_of(call, found);
  for (const int speaker : {0, 1}) {
    const Audio side = channel_of(call, 1 - speaker);
    EXPECT_GT(eval::si_sdr_db(tracks.at(speaker).samples, side.samples), 30);
    EXPECT_NEAR(level_db(tracks.at(speaker).samples, side.samples), 0, 0.1);
  }
}

TEST(Call, TheChoiceCanBeOverruled) {
  const Audio call = stereo(track(0), track(1));
  EXPECT_EQ(run(call, {.fast = true, .by = By::kVoice}).cue, Cue::kVoice);
  EXPECT_EQ(run(call, {.by = By::kPlace}).cue, Cue::kBlind);
  EXPECT_EQ(run(stereo(track(0), track(0)), {.fast = true, .by = By::kChannel}).speakers.size(), 2U);
  EXPECT_EQ(run(call, {.spatial = {.speakers = 1}, .fast = true}).speakers.size(), 1U);
  EXPECT_THAT([&] { run(call, {.spatial = {.speakers = 3}, .by = By::kChannel}); },
              FailsWith("2 channels with a person each"));
  EXPECT_THAT([&] { run(track(0), {.by = By::kPlace}); }, FailsWith("it has one channel"));
}

TEST(Call, VoicesTellApartThoseWhoShareASide) {
  const Timeline turns{{0, 7, "0"}, {7.5, 14, "1"}, {14.5, 22, "2"}, {22.5, 26, "0"}};
  const auto said = [&](Talker talker, const char* name) { return scenes::track(talker, turns, name, 26); };
  const Diarization found = run(
      stereo(plus(said(Talker::kReader, "0"), said(Talker::kWoman, "2")), said(Talker::kCardPlayer, "1")));
  EXPECT_THAT(found.channels, testing::ElementsAre(0, 1, 0));
  EXPECT_LT(der(found.timeline, turns), 10);
}

TEST(Call, AnEnrolledVoiceIsTakenFromItsSide) {
  const Audio call = stereo(track(1), track(0));
  MemorySource source(call);
  Audio result;
  extract_voice(source, extract::Voice(excerpt(speech(Talker::kReader), 14, 8)), append_to(result.samples));
  EXPECT_GT(eval::si_sdr_db(result.samples, track(0).samples), 30);
}

TEST(MicrophoneEach, TheTracksAreBetterThanTheMicrophones) {
  const auto microphone = [](int speaker) {
    Audio bleed = speaker::from_afar(track(1 - speaker));
    eval::set_rms(bleed.samples, eval::rms(track(speaker).samples) * eval::gain_from_db(-15));
    return plus(track(speaker), bleed);
  };
  const Audio both = stereo(microphone(0), microphone(1));
  const Diarization found = run(both);
  EXPECT_EQ(found.cue, Cue::kChannel);
  EXPECT_LT(der(found.timeline, truth()), 8);
  const std::vector<Audio> tracks = tracks_of(both, found);
  for (const int speaker : {0, 1})
    EXPECT_GT(eval::si_sdr_db(tracks.at(speaker).samples, track(speaker).samples), 15 + 8);
}

TEST(Array, ATalkerWhoWalksAboutIsOne) {
  const Audio voice = speech(Talker::kReader);
  Audio walk = scenes::fan_noise({16000, 6}, 24);
  eval::set_rms(walk.samples, scenes::kSpeechRms * eval::gain_from_db(-25));
  for (int stop = 0; stop < 6; ++stop) {
    const Audio heard = scenes::heard_from({Talker::kReader, 20.0 + 55 * stop}, diarize::circle(),
                                           excerpt(voice, 4.0 * stop, 4));
    eval::mix_into(std::span(walk.samples).subspan(stop * heard.samples.size()), heard.samples);
  }
  EXPECT_EQ(run(walk).speakers.size(), 1U);
  EXPECT_EQ(run(walk, {.dictionary = diarize::array_of(diarize::circle())}).speakers.size(), 1U);
}

}  // namespace
}  // namespace earshot::pipeline
