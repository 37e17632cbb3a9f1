#include <array>
#include <cmath>
#include <map>

#include "earshot/core/resample.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/room.hpp"
#include "enhance/methods.hpp"
#include "enhance/stages.hpp"

namespace earshot::enhance {
namespace {

/// Scenes of several channels, six seconds long, in which a man and a woman take turns.
class Channels : public testing::TestWithParam<Method> {
 protected:
  static constexpr double kSeconds = 6;

  static Audio man() { return scenes::track(Talker::kReader, {{0.5, 3, "a"}}, "a", kSeconds); }
  static Audio woman() { return scenes::track(Talker::kWoman, {{3.3, 6, "a"}}, "a", kSeconds); }
  static Audio plus(Audio audio, const Audio& other, float gain = 1) {
    eval::mix_into(audio.samples, other.samples, gain);
    return audio;
  }
  static Audio times(const Audio& audio, float gain) { return plus(audio, audio, gain - 1); }
  static Audio late(Audio audio, int frames) {
    audio.samples.insert(audio.samples.begin(), frames, 0.F);
    return audio;
  }
  static Audio merged(const std::vector<Audio>& channels) {
    Audio audio{{16000, static_cast<int>(channels.size())}};
    for (std::size_t frame = 0; frame < channels[0].samples.size(); ++frame) {
      for (const Audio& channel : channels) audio.samples.push_back(channel.samples[frame]);
    }
    return audio;
  }
  /// Each channel gets noise of its own.
  static Audio noisy(Audio audio) {
    eval::add_noise(audio.samples, scenes::fan_noise(audio.format, kSeconds).samples, 12);
    return audio;
  }
  static Audio call() { return noisy(merged({man(), woman()})); }
  static Audio panned(float right) {
    const Audio both = plus(man(), woman());
    return noisy(merged({both, times(both, right)}));
  }
  /// A call, then one scene, then a call again.
  static Audio changing() {
    Audio audio = call();
    append_to(audio.samples)(panned(-0.7F).samples);
    append_to(audio.samples)(call().samples);
    return audio;
  }

  static Audio run(const Audio& audio, Link link = Link::kAuto) {
    return enhance(audio, {.method = GetParam(), .link = link});
  }
  static double as_if_alone_db(const Audio& input, const Audio& output, int channel) {
    return eval::si_sdr_db(channel_of(output, channel).samples, run(channel_of(input, channel)).samples);
  }
  /// The share of a stereo signal's power that is in frames whose two channels get the same gains.
  static double linked_share(const Audio& input, Link link) {
    Stages stages(input.format, {.method = GetParam(), .link = link});
    const std::size_t hops = input.samples.size() / stages.hop_samples();
    Batch batch = stages.make_batch(hops);
    batch.hops = hops;
    batch.samples = input.samples;
    stages.analyze(batch);
    const Eigen::ArrayXXf before = batch.spectra.abs();
    stages.estimate(batch);
    stages.synthesize(batch);
    const Eigen::ArrayXXf gains = batch.spectra.abs() / (before + 1e-20F);
    const Eigen::Index bins = gains.rows() / 2;
    const Eigen::ArrayXf gaps = (gains.topRows(bins) - gains.bottomRows(bins)).abs().colwise().maxCoeff();
    const Eigen::ArrayXf powers = before.square().colwise().sum();
    return (gaps < 1e-5F).select(powers, 0.F).sum() / powers.sum();
  }
};

TEST_P(Channels, ACallersNoiseFallsAsFarAsAloneWhileTheAgentTalks) {
  const Audio input = call();
  const auto fall_db = [&](const Audio& caller) {
    return -level_db(excerpt(caller, 1, 1.5).samples, excerpt(channel_of(input, 1), 1, 1.5).samples);
  };
  const double fall = fall_db(channel_of(run(input), 1));
  EXPECT_GT(fall, GetParam() == Method::kNeural ? 24 : 13);
  EXPECT_NEAR(fall, fall_db(run(channel_of(input, 1))), 0.01);
  EXPECT_LT(fall_db(channel_of(run(input, Link::kAlways), 1)), fall - 6);
}

TEST_P(Channels, UnrelatedOnesAreEnhancedAsIfAlone) {
  const auto leaking = [](int delay_frames, float gain) {
    return noisy(merged(
        {plus(man(), late(woman(), delay_frames), gain), plus(woman(), late(man(), delay_frames), gain)}));
  };
  const std::map<std::string, Audio> inputs{
      {"a call", call()},
      {"line echo", leaking(1600, 0.1F)},
      {"bleed", leaking(60, 0.18F)},
      {"both at once", noisy(merged({man(), excerpt(woman(), 2.5, kSeconds)}))},
      {"a dead channel", merged({noisy(man()), times(man(), 0)})}};
  for (const auto& [name, input] : inputs) {
    const Audio output = run(input);
    for (const int channel : {0, 1}) {
      EXPECT_LT(max_difference(channel_of(output, channel).samples, run(channel_of(input, channel)).samples),
                1e-5)
          << name;
    }
  }
}

TEST_P(Channels, OneSceneKeepsItsImage) {
  const std::vector<Position> pair{{2.7, 2, 1.2}, {3.3, 2, 1.2}};
  const auto in_room = [&](const Audio& talker, const Position& seat) {
    return eval::convolve(talker.samples, eval::room_response({.reverberation_s = 0.4}, seat, pair, 16000));
  };
  const std::map<std::string, Audio> inputs{
      {"centred", panned(1)},
      {"panned", panned(0.4F)},
      {"inverted", panned(-1)},
      {"spaced", noisy(plus(in_room(man(), {2, 3.2, 1.5}), in_room(woman(), {4.2, 3.5, 1.4})))}};
  for (const auto& [name, input] : inputs) {
    EXPECT_NEAR(level_db(run(input).samples, input.samples), -1, 2) << name;
    EXPECT_GT(linked_share(input, Link::kAuto), 0.9) << name;
  }
}

TEST_P(Channels, TheDecisionCanBeOverruled) {
  EXPECT_GT(linked_share(call(), Link::kAlways), 0.999);
  EXPECT_LT(linked_share(panned(1), Link::kNever), 0.01);
}

TEST_P(Channels, EachSceneAmongThemIsLinkedOnItsOwn) {
  const Audio left = noisy(man());
  const Audio right = times(man(), -0.7F);
  const Audio input = merged({left, noisy(woman()), right});
  const Audio output = run(input);
  const Audio pair = run(merged({left, right}));
  EXPECT_GT(as_if_alone_db(input, output, 1), 60);
  EXPECT_LT(as_if_alone_db(input, output, 0), 40);
  EXPECT_GT(eval::si_sdr_db(channel_of(output, 0).samples, channel_of(pair, 0).samples), 50);
  EXPECT_GT(eval::si_sdr_db(channel_of(output, 2).samples, channel_of(pair, 1).samples), 50);
}

TEST_P(Channels, TheDecisionFollowsTheSceneWithoutAClick) {
  const Audio input = resample(changing(), 48000);
  const Audio output = run(input);
  const Audio apart = run(input, Link::kNever);
  const auto linking = [&](double start_s) {
    return max_difference(excerpt(output, start_s, 1).samples, excerpt(apart, start_s, 1).samples);
  };
  EXPECT_EQ(linking(kSeconds - 1), 0);
  EXPECT_GT(linking(2 * kSeconds - 1), 1e-3);
  EXPECT_EQ(linking(3 * kSeconds - 1), 0);
  // The input ends at 8 kHz, and a click would reach far above that.
  const auto peak_above_12_khz = [](const Audio& audio) {
    return max_difference(excerpt(audio, 1, 16).samples,
                          excerpt(resample(resample(audio, 24000), 48000), 1, 16).samples);
  };
  EXPECT_LT(peak_above_12_khz(output), 2e-5);
}

TEST_P(Channels, TheResultDoesNotDependOnBlocksOrThreads) {
  const Audio input = changing();
  const Audio whole = run(input);
  EXPECT_EQ(max_difference(enhance(input, {.method = GetParam(), .threads = 2}).samples, whole.samples), 0);
  EXPECT_LT(difference_in_blocks(input, {.method = GetParam()}), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(Methods, Channels, testing::ValuesIn(kMethods), name_of);

}  // namespace
}  // namespace earshot::enhance
