#include "speaker/clustering/clustering.hpp"

#include "earshot/eval/metrics.hpp"
#include "speaker/clustering/resegmentation.hpp"
#include "support/support.hpp"

namespace earshot::speaker {
namespace {

constexpr Calibration kCalibration{.chance_s = 1.3F, .clustering = {0.7F, 12}};

Eigen::Index frame_at(double time_s) { return std::lround(time_s / kFrameS); }

/// What a perfect detector and an encoder of `kCalibration` would make of these turns.
Observations observe(const Timeline& turns, std::mt19937& random) {
  std::normal_distribution<float> normal;
  const auto direction = [&] {
    return Eigen::RowVectorXf(Eigen::RowVectorXf::NullaryExpr(96, [&] { return normal(random); }))
        .normalized();
  };
  Segmentation segmentation{.seconds = turns.back().end_s + 1};
  segmentation.speaker_counts.resize(frame_at(segmentation.seconds));
  std::map<std::string, Eigen::RowVectorXf> voices;
  std::vector<std::string> last(segmentation.speaker_counts.size());
  for (const Turn& turn : turns) {
    voices.emplace(turn.speaker, direction());
    for (Eigen::Index frame = frame_at(turn.start_s); frame < frame_at(turn.end_s); ++frame) {
      ++segmentation.speaker_counts[frame];
      last[frame] = turn.speaker;
    }
  }
  std::vector<Window> windows = windows_of(segmentation, true);
  Matrix embeddings(windows.size(), 96);
  for (Eigen::Index row = 0; row < embeddings.rows(); ++row)
    embeddings.row(row) = (voices.at(last[windows[row].frames.first]) + 0.9F * direction()).normalized();
  return {std::move(segmentation), std::move(windows), std::move(embeddings)};
}

/// Everyone talks twice, for 2 to 8 s.
Timeline round_table(int speakers, std::mt19937& random) {
  Timeline turns;
  for (int turn = 0; turn < 2 * speakers; ++turn) {
    const double start_s = turns.empty() ? 0 : turns.back().end_s + 0.7;
    turns.push_back(
        {start_s, start_s + static_cast<double>(2 + random() % 7), std::to_string(turn % speakers)});
  }
  return turns;
}

TEST(Clustering, FindsAnyNumberOfSpeakersUpToTheLimit) {
  std::mt19937 random(1);
  for (const int speakers : {1, 2, 3, 5, 12, 20, 32}) {
    const Timeline truth = round_table(speakers, random);
    const Observations observed = observe(truth, random);
    const Timeline found = resegment(observed, cluster(observed, kCalibration, {1, kMaxSpeakers}));
    EXPECT_EQ(std::ssize(speakers_of(found)), speakers);
    EXPECT_LT(eval::diarization_error(truth, found).percent(), 1) << speakers;
  }
}

TEST(Clustering, KeepsToItsBounds) {
  std::mt19937 random(2);
  const Observations five = observe(round_table(5, random), random);
  for (const auto& [least, most, expected] :
       {std::array{1, 3, 3}, {2, 9, 5}, {7, 9, 7}, {1, 1, 1}, {12, 12, 12}})
    EXPECT_EQ(cluster(five, kCalibration, {least, most}).rows(), expected);
  EXPECT_EQ(cluster(observe(round_table(40, random), random), kCalibration, {1, kMaxSpeakers}).rows(),
            kMaxSpeakers);
}

TEST(Clustering, FindsSomeoneWhoSaysLittleInALongRecording) {
  std::mt19937 random(3);
  const Timeline truth{{0, 400, "0"}, {401, 405, "1"}, {406, 900, "2"}};
  EXPECT_EQ(cluster(observe(truth, random), kCalibration, {1, kMaxSpeakers}).rows(), 3);
}

TEST(Clustering, WhatIsLittleSpeechGrowsWithTheRecording) {
  std::mt19937 random(6);
  const auto speakers_in = [&](double others_s) {
    Observations observed = observe({{0, 25, "aside"}, {26, 26 + others_s, "host"}}, random);
    const Eigen::RowVectorXf host = observed.embeddings.bottomRows(50).colwise().mean();
    for (Eigen::Index row = 0; observed.windows[row].frames.first < frame_at(25); ++row)
      observed.embeddings.row(row) = (observed.embeddings.row(row) + 0.7F * host).normalized();
    return cluster(observed, kCalibration, {1, kMaxSpeakers}).rows();
  };
  EXPECT_EQ(speakers_in(100), 2);
  EXPECT_EQ(speakers_in(3500), 1);
}

TEST(Resegmentation, AnOverlapGoesToThoseWhoTalkAroundIt) {
  std::mt19937 random(4);
  const Timeline truth{{0, 6, "0"}, {7, 14, "1"}, {12, 20, "2"}};
  const Observations observed = observe(truth, random);
  EXPECT_EQ(to_rttm(resegment(observed, cluster(observed, kCalibration, {1, 8})), "a"),
            to_rttm({{0, 6, "speaker1"}, {7, 14, "speaker2"}, {12, 20, "speaker3"}}, "a"));
}

TEST(Windows, CoverLoneSpeechAndCrossNoChange) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 40; ++trial) {
    const auto frames = static_cast<Eigen::Index>(40 + random() % 900);
    const auto change = static_cast<Eigen::Index>(10 + random() % (frames - 20));
    const Segmentation segmentation{.speaker_counts = std::vector<std::uint8_t>(frames, 1),
                                    .changes = {change}};
    double seconds = 0;
    Eigen::Index covered = 0;
    for (const Window& window : windows_of(segmentation, trial % 2 == 0)) {
      EXPECT_LE(window.frames.first, covered);
      EXPECT_TRUE(window.frames.end <= change || window.frames.first >= change);
      EXPECT_LE(window.frames.count() * kFrameSamples, kMaxWindowSamples);
      covered = window.frames.end;
      seconds += window.seconds;
    }
    EXPECT_EQ(covered, frames);
    EXPECT_NEAR(seconds, static_cast<double>(frames) * kFrameS, 1e-3);
  }
}

}  // namespace
}  // namespace earshot::speaker
