#include "train/data/augmentation.hpp"

#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "train/corpus.hpp"
#include "train/data/codec.hpp"
#include "train/loop.hpp"

namespace earshot::train {
namespace {

using Channels = WithCorpus;

TEST_F(Channels, EachEffectChangesSpeechAndNoneLeavesIt) {
  const Corpus corpus = read_corpus(data(), {});
  const Augmentation augmentation(corpus);
  const Samples dry = excerpt(speech(Talker::kReader), 1, 6).samples;
  Random random(1);
  EXPECT_EQ(augmentation(dry, {}, random), dry);
  for (const auto effect :
       {&Chances::room, &Chances::microphone, &Chances::telephone, &Chances::band_limit,
        &Chances::gain_change, &Chances::codec, &Chances::noise, &Chances::babble, &Chances::music}) {
    Chances chances;
    chances.*effect = 1;
    float change = 0;
    for (int trial = 0; trial < 4; ++trial) {
      const Samples heard = augmentation(dry, chances, random);
      ASSERT_EQ(heard.size(), dry.size());
      EXPECT_NEAR(level_db(heard, dry), 0, 12);
      change = std::max(change, max_difference(heard, dry));
    }
    EXPECT_GT(change, 0.01);
  }
}

TEST_F(Channels, ATelephoneCutsBothEndsAndTreatsEachPartOfAMixtureAlike) {
  const Corpus corpus = read_corpus(data(), {});
  const Augmentation augmentation(corpus);
  Random random(2);
  for (int trial = 0; trial < 10; ++trial) {
    const Channel channel(augmentation, {.telephone = 1, .gain_change = 0.5}, random);
    const auto filtered = [&](Samples samples) {
      channel.filter(samples);
      return samples;
    };
    const Samples middle = tone({}, 1000, 1).samples;
    const Samples high = tone({}, 5000, 1).samples;
    EXPECT_LT(level_db(filtered(high), filtered(middle)), -35);
    EXPECT_LT(level_db(filtered(tone({}, 30, 1).samples), filtered(middle)), -10);
    Samples both = middle;
    eval::mix_into(both, high);
    Samples parts = filtered(middle);
    eval::mix_into(parts, filtered(high));
    EXPECT_LT(max_difference(filtered(both), parts), 1e-4);
  }
}

TEST(Codecs, KeepTheLevelAndTheTiming) {
  const Samples dry = excerpt(speech(Talker::kReader), 1, 1).samples;
  Random random(3);
  for (int trial = 0; trial < 24; ++trial) {
    Samples heard = dry;
    pass_through_codec(heard, trial % 2 == 0, random);
    EXPECT_NEAR(level_db(heard, dry), 0, 2.5);
    EXPECT_THAT(eval::si_sdr_db(heard, dry), testing::AllOf(testing::Gt(1), testing::Lt(45))) << trial;
  }
}

}  // namespace
}  // namespace earshot::train
