#include "earshot/core/resample.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/room.hpp"
#include "support/support.hpp"

namespace earshot::enhance {
namespace {

/// With no attenuation, only the linear prediction acts.
Options prediction_alone() {
  return {.method = Method::kAmplitude, .max_attenuation_db = 0, .link = Link::kAlways, .dereverb = true};
}

Audio talk() { return excerpt(speech(Talker::kReader), 0, 12); }

Audio in_room(const Audio& dry, int microphones, double reverberation_s) {
  std::vector<Position> places;
  places.reserve(microphones);
  for (int i = 0; i < microphones; ++i) places.push_back({2.7 + 0.11 * i, 2 + 0.07 * (i % 2), 1.2});
  return eval::convolve(
      dry.samples, eval::room_response({.reverberation_s = reverberation_s}, {1.6, 3.4, 1.5}, places, 16000));
}

/// How much nearer the first channel comes to the direct sound, after six seconds.
double gain_db(int microphones, const Options& options) {
  const Audio heard = in_room(talk(), microphones, 0.6);
  const auto score = [direct = excerpt(in_room(talk(), 1, 0), 6, 5)](const Audio& audio) {
    return eval::si_sdr_db(excerpt(channel_of(audio, 0), 6, 5).samples, direct.samples);
  };
  return score(enhance(heard, options)) - score(heard);
}

TEST(Dereverb, GainsMoreWithMoreChannels) {
  const double one = gain_db(1, prediction_alone());
  EXPECT_GT(one, 0.5);
  EXPECT_GT(gain_db(4, prediction_alone()), one + 1.5);
}

TEST(Dereverb, WorksAtAShortHop) {
  Options options = prediction_alone();
  options.hop_ms = 4;
  EXPECT_GT(gain_db(2, options), 1.5);
}

TEST(Dereverb, TheNetworkTakesTheTailOfASyllableOut) {
  const Audio heard = in_room(scenes::track(Talker::kWoman, {{0.2, 3, "a"}}, "a", 4), 1, 0.8);
  for (const bool look_ahead : {false, true}) {
    const Audio kept = enhance(heard, {.look_ahead = look_ahead});
    const Audio dried = enhance(heard, {.look_ahead = look_ahead, .dereverb = true});
    const auto change_db = [&](double start_s, double seconds) {
      return level_db(excerpt(dried, start_s, seconds).samples, excerpt(kept, start_s, seconds).samples);
    };
    EXPECT_GT(change_db(0.2, 2.8), -10);  // most of the power is reverberation
    EXPECT_LT(change_db(3.06, 0.2), change_db(0.2, 2.8) - 4);
  }
}

TEST(Dereverb, LeavesDrySpeechUnharmed) {
  for (const Talker talker : {Talker::kReader, Talker::kWoman}) {
    const Audio dry = resample(excerpt(speech(talker), 0, 6), 22050);
    EXPECT_GT(eval::si_sdr_db(enhance(dry, prediction_alone()).samples, dry.samples), 30);
    EXPECT_GT(eval::si_sdr_db(enhance(dry, {.dereverb = true}).samples, dry.samples), 18);
  }
}

TEST(Dereverb, CopiesDeadChannelsAndSilenceStayWhatTheyAre) {
  Audio mono = in_room(excerpt(talk(), 0, 6), 1, 0.6);
  std::ranges::fill(std::span(mono.samples).subspan(64000, 16000), 0.F);
  for (const float level : {1e-4F, 1e5F}) {
    Audio input{{16000, 3}};
    for (const float sample : mono.samples)
      input.samples.insert(input.samples.end(), {level * sample, level * sample, 0});
    const Audio output = enhance(input, prediction_alone());
    EXPECT_NEAR(level_db(output.samples, input.samples), -1, 1);
    EXPECT_EQ(max_difference(channel_of(output, 0).samples, channel_of(output, 1).samples), 0);
    EXPECT_EQ(eval::rms(channel_of(output, 2).samples), 0);
    EXPECT_EQ(eval::rms(excerpt(output, 4.1, 0.8).samples), 0);
  }
}

}  // namespace
}  // namespace earshot::enhance
