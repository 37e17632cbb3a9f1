#include <algorithm>
#include <numeric>

#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/room.hpp"
#include "eval/metrics/assignment.hpp"
#include "support/support.hpp"

namespace earshot::eval {
namespace {

TEST(SiSdr, IsTheRatioToAnOrthogonalErrorAtAnyScale) {
  const Audio reference = tone({}, 400, 1);
  Audio estimate = tone({}, 400, 1, 3);
  mix_into(estimate.samples, tone({}, 700, 1, 0.3F).samples);
  EXPECT_NEAR(si_sdr_db(estimate.samples, reference.samples), 20, 1e-3);
  EXPECT_EQ(si_sdr_db(reference.samples, reference.samples), 120);
  EXPECT_EQ(si_sdr_db(std::vector<float>(16000), reference.samples), -120);
  EXPECT_THAT([&] { si_sdr_db(reference.samples, std::vector<float>(16000)); }, FailsWith("silent"));
  EXPECT_THAT([&] { si_sdr_db(reference.samples, {}); }, FailsWith("must match"));
}

TEST(Sdr, ForgivesAFilterButNotNoise) {
  const Audio reference = excerpt(speech(Talker::kReader), 0, 3);
  Audio estimate = convolve(reference.samples, {{}, {0, 0, 0.5F, -0.3F, 0.2F}});
  EXPECT_LT(si_sdr_db(estimate.samples, reference.samples), 10);
  add_noise(estimate.samples, scenes::fan_noise({}, 3).samples, 15);
  EXPECT_NEAR(sdr_db(estimate.samples, reference.samples), 15, 0.2);
}

TEST(Intelligibility, IsOneForTheReferenceAndFallsWithNoise) {
  const Audio clean = speech(Talker::kWoman);
  Intelligibility last = intelligibility(clean.samples, clean.samples, 16000).value();
  EXPECT_NEAR(last.stoi + last.estoi, 2, 1e-6);
  for (const double snr_db : {10, 0, -10}) {
    Audio noisy = clean;
    add_noise(noisy.samples, scenes::fan_noise({}, 6).samples, snr_db);
    const Intelligibility now = intelligibility(noisy.samples, clean.samples, 16000).value();
    EXPECT_LT(now.stoi, last.stoi - 0.02);
    EXPECT_LT(now.estoi, std::min(last.estoi, now.stoi));
    last = now;
  }
  EXPECT_FALSE(intelligibility({}, {}, 16000));
  EXPECT_FALSE(intelligibility(std::vector<float>(16000), std::vector<float>(16000), 16000));
}

TEST(Intelligibility, IsPystois) {
  const Audio clean = excerpt(speech(Talker::kReader), 0, 3);
  // From pystoi 0.4.1, on the same samples.
  for (const auto& [gain, stoi, estoi] :
       {std::array{0.1, 0.9849, 0.9413}, {0.5, 0.8641, 0.7395}, {2.0, 0.6025, 0.4845}}) {
    Audio noisy = clean;
    mix_into(noisy.samples, excerpt(speech(Talker::kCardPlayer), 0, 3).samples, static_cast<float>(gain));
    const Intelligibility found = intelligibility(noisy.samples, clean.samples, 16000).value();
    EXPECT_NEAR(found.stoi, stoi, 2e-3);
    EXPECT_NEAR(found.estoi, estoi, 2e-3);
  }
}

TEST(MatchTracks, LeavesOutTheWorstOfTooManyOrTooFew) {
  const auto score = [](std::size_t estimate, std::size_t reference) {
    return estimate + 1 == reference ? -1.0 : -20.0;
  };
  EXPECT_THAT(match_tracks(2, 3, score), testing::ElementsAre(std::nullopt, 0, 1));
}

Timeline reference() { return {{0, 10, "a"}, {8, 14, "b"}}; }
Timeline guess() { return {{0, 11, "y"}, {11, 16, "x"}}; }

TEST(Der, SplitsIntoMissedFalseAndConfusedTime) {
  const DiarizationError error = diarization_error(reference(), guess());
  EXPECT_DOUBLE_EQ(error.scored_s, 16);
  EXPECT_DOUBLE_EQ(error.missed_s, 2);
  EXPECT_DOUBLE_EQ(error.false_alarm_s, 2);
  EXPECT_DOUBLE_EQ(error.confused_s, 1);
  EXPECT_DOUBLE_EQ(error.percent(), 31.25);
}

TEST(Der, LeavesOutCollarsOverlapAndOtherRegions) {
  const DiarizationError collared =
      diarization_error(reference(), guess(), {.collar_s = 0.5, .score_overlap = false});
  EXPECT_DOUBLE_EQ(collared.scored_s, 10);
  EXPECT_DOUBLE_EQ(collared.percent(), 20);
  EXPECT_DOUBLE_EQ(
      diarization_error(reference(), guess(), {.regions = std::vector<Interval>{{0, 8}, {11, 14}}}).percent(),
      0);
}

TEST(Der, CountsASpeakerOnceWhereTheirOwnTurnsOverlap) {
  EXPECT_EQ(diarization_error({{0, 5, "a"}}, {{0, 4, "x"}, {2, 5, "x"}}).percent(), 0);
  EXPECT_EQ(diarization_error({}, {}).percent(), 0);
  EXPECT_EQ(diarization_error(reference(), {}).percent(), 100);
}

TEST(Assignment, IsAsGoodAsTheBestOfAllPermutations) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 100; ++trial) {
    const int size = 1 + trial % 6;
    const Eigen::MatrixXd gain =
        Eigen::MatrixXd::NullaryExpr(size, size, [&] { return static_cast<double>(random() % 9); });
    const auto total = [&](const std::vector<Eigen::Index>& columns) {
      double sum = 0;
      for (int row = 0; row < size; ++row) sum += gain(row, columns[row]);
      return sum;
    };
    std::vector<Eigen::Index> columns(size);
    std::iota(columns.begin(), columns.end(), 0);
    ASSERT_TRUE(std::ranges::is_permutation(best_assignment(gain), columns));
    double best = total(columns);
    while (std::ranges::next_permutation(columns).found) best = std::max(best, total(columns));
    EXPECT_EQ(total(best_assignment(gain)), best);
  }
}

TEST(Mixing, NoiseComesAtTheAskedRatio) {
  const Audio clean = tone({}, 400, 1);
  Audio noisy = clean;
  add_noise(noisy.samples, scenes::fan_noise({}, 0.3).samples, 7);
  mix_into(noisy.samples, clean.samples, -1);
  EXPECT_NEAR(level_db(clean.samples, noisy.samples), 7, 1e-3);
}

TEST(Room, TheDirectSoundHasItsDelayAndGain) {
  const std::vector<Position> microphone{{1, 1, 1}};
  const Audio response =
      room_response({.reverberation_s = 0}, {1 + 100 * kSpeedOfSoundMps / 16000, 1, 1}, microphone, 16000);
  const auto peak = std::ranges::max_element(response.samples);
  EXPECT_EQ(peak - response.samples.begin(), 100);
  EXPECT_NEAR(*peak, 1 / 2.144, 0.01);
  EXPECT_THAT([&] { room_response({}, {7, 1, 1}, microphone, 16000); }, FailsWith("coordinate"));
}

TEST(Room, DecaysAboutAsFastAsAsked) {
  const std::vector<Position> microphone{{2, 2, 1}};
  const Audio response =
      room_response({.size = {5, 4, 3.5}, .reverberation_s = 0.5}, {3.3, 1.2, 1.6}, microphone, 16000);
  const std::span<const float> samples = response.samples;
  EXPECT_NEAR(level_db(samples.subspan(800, 800), samples.subspan(4000, 800)), 24, 6);
}

TEST(Room, ConvolutionIsTheDirectSum) {
  const Audio input = scenes::fan_noise({}, 0.7);
  const Audio response = scenes::fan_noise({16000, 2}, 0.005, 2);
  std::vector<float> expected(2 * input.samples.size());
  for (std::size_t at = 0; at < input.samples.size(); ++at)
    mix_into(std::span(expected).subspan(2 * at), response.samples, input.samples[at]);
  EXPECT_LT(max_difference(convolve(input.samples, response).samples, expected), 1e-5);
}

}  // namespace
}  // namespace earshot::eval
