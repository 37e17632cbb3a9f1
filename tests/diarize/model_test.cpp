#include <cmath>

#include "diarize/cmm/cmm.hpp"
#include "diarize/cmm/turn_detector.hpp"
#include "diarize/dictionary/dictionary.hpp"
#include "diarize/dictionary/scatter.hpp"
#include "diarize/features/bin_analyzer.hpp"
#include "diarize/noise/noise_whitener.hpp"
#include "support/isas.hpp"
#include "support/support.hpp"

namespace earshot::diarize {
namespace {

MicrophoneArray circle() {
  const std::vector<Position> positions = scenes::circular_array(4, 0.05);
  return MicrophoneArray({positions.begin(), positions.end()});
}

constexpr int kClasses = 12;

Likelihoods random_likelihoods(std::mt19937& random) {
  std::lognormal_distribution<float> spread(0, 2);
  return Likelihoods::NullaryExpr(150, kClasses, [&] { return spread(random); });
}

/// Eq. 12 as printed: γ of one bin, over classes and sources.
Eigen::MatrixXf posterior(const Likelihoods& q, Eigen::Index bin, const Eigen::VectorXf& alpha,
                          const Eigen::MatrixXf& beta) {
  Eigen::MatrixXf gamma(beta.rows(), beta.cols());
  for (Eigen::Index k = 0; k < beta.rows(); ++k) {
    for (Eigen::Index n = 0; n < beta.cols(); ++n) gamma(k, n) = alpha[n] * beta(k, n) * q(bin, k);
  }
  return gamma / gamma.sum();
}

Eigen::MatrixXf mean_posterior(const Likelihoods& q, const Eigen::VectorXf& alpha,
                               const Eigen::MatrixXf& beta) {
  Eigen::MatrixXf sum = Eigen::MatrixXf::Zero(beta.rows(), beta.cols());
  for (Eigen::Index bin = 0; bin < q.rows(); ++bin) sum += posterior(q, bin, alpha, beta);
  return sum / q.rows();
}

class LiteralEquations : public testing::Test {
 protected:
  void SetUp() override {
    for (const int first : {3, 7}) {
      Eigen::VectorXf start = Eigen::VectorXf::Zero(kClasses);
      start.segment(first, 3) << 1, 3, 1;
      model.add_speaker(start);
    }
    beta = model.direction_probabilities();
  }

  std::mt19937 random{7};
  Cmm model{kClasses};
  Eigen::MatrixXf beta;
};

TEST_F(LiteralEquations, PresenceIsEquation13) {
  const Likelihoods q = random_likelihoods(random);
  Eigen::VectorXf literal = Eigen::Vector3f(0.5F, 0.3F, 0.2F);
  const Eigen::VectorXf start = literal;
  for (int iteration = 0; iteration < 3; ++iteration)
    literal = mean_posterior(q, literal, beta).colwise().sum().transpose().eval();
  for (const Isa isa : supported_isas()) {
    Eigen::VectorXf fast = start;
    fit_weights(q * beta, 3, fast, isa);
    EXPECT_TRUE(fast.isApprox(literal, 1e-4F)) << static_cast<int>(isa);
  }
}

TEST_F(LiteralEquations, DirectionProbabilitiesAreEquation14) {
  Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(beta.rows(), beta.cols());
  Eigen::MatrixXf counts = sums;
  for (int frame = 0; frame < 5; ++frame) {
    const Likelihoods q = random_likelihoods(random);
    sums += mean_posterior(q, model.presence(q), beta);
    counts += model.counts(q);
  }
  model.maximise(counts);
  for (auto column : sums.colwise()) column /= column.sum();
  EXPECT_TRUE(model.direction_probabilities().isApprox(sums, 1e-3F));
}

TEST_F(LiteralEquations, MasksAreEquation11) {
  const Likelihoods q = random_likelihoods(random);
  const Eigen::VectorXf alpha = model.presence(q);
  for (Eigen::Index bin = 0; bin < q.rows(); ++bin) {
    EXPECT_TRUE(model.masks(q).row(bin).isApprox(posterior(q, bin, alpha, beta).colwise().sum(), 1e-4F));
  }
}

TEST_F(LiteralEquations, OnlineASpeakerFollowsTheirDirectionWhileASilentOneStays) {
  Likelihoods q = Likelihoods::Constant(20, kClasses, 0.01F);
  q.rightCols<1>().setOnes();
  q.col(5).setConstant(100);
  for (int frame = 0; frame < 500; ++frame) {
    model.presence(q);
    model.adapt(q, 0.02F);
  }
  EXPECT_GT(model.direction_probabilities()(5, 1), 0.95);
  EXPECT_TRUE(model.direction_probabilities().col(2) == beta.col(2));
}

TEST(BinAnalyzer, AShorterTransformGivesTheBinsOfTheStftThatItShares) {
  const Audio noise = scenes::fan_noise({16000, 3}, 0.7);
  const StftShape shape = stft_for(16000);
  std::vector<Eigen::ArrayXcf> expected;
  const auto keep = [&](Spectrum spectrum) { expected.emplace_back(as_array(spectrum).tail(shape.bins())); };
  StftAnalyzer stft(shape, 3);
  stft.push(noise.samples, keep);
  stft.finish(keep);
  const BinAnalyzer analyzer(shape, 3, {2}, {.transform_size = 320, .first = 5, .count = 100});
  MemorySource source(noise);
  std::size_t frame = 0;
  const std::int64_t length = read_frames(source, {shape}, 1, {}, [&](const Frames& frames) -> HandOn {
    for (const Features& vectors : analyzer(frames)) {
      // Both have a bin at each 250 Hz.
      for (Eigen::Index step = 1; step <= 20; ++step)
        EXPECT_LT(std::abs(vector_at(vectors, 5 * step - 5)[0] - expected.at(frame)[16 * step]), 1e-4);
      ++frame;
    }
    return [] {};
  });
  EXPECT_EQ(length, noise.frames());
  EXPECT_EQ(frame, expected.size());
}

TEST(Whitening, IsATriangularProductWithEachInstructionSet) {
  const Whitening whitening{Matrix::Random(9, 37), Matrix::Random(9, 37)};
  const Features observed = Features::Random(6, 37);
  for (const Isa isa : supported_isas()) {
    const Observation white = whitening.apply(observed, isa);
    for (Eigen::Index bin = 0; bin < observed.cols(); ++bin) {
      const Eigen::MatrixXcf lower =
          Eigen::MatrixXcf::NullaryExpr(3, 3, [&](Eigen::Index row, Eigen::Index column) {
            return column > row ? 0
                                : std::complex(whitening.real(3 * row + column, bin),
                                               whitening.imaginary(3 * row + column, bin));
          });
      const Eigen::VectorXcf expected = lower.lazyProduct(vector_at(observed, bin));
      EXPECT_TRUE(vector_at(white.features, bin).isApprox(expected.normalized(), 1e-4F));
      EXPECT_NEAR(white.power[bin], expected.squaredNorm(), 1e-4);
    }
  }
}

TEST(Dictionary, IsADensityOnTheSphereThatPeaksAtItsDirection) {
  const Classes classes = Dictionary(circle()).impl().at(Eigen::ArrayXf::Constant(50, 3125));
  const WatsonTable dictionary(classes.distributions);
  const Likelihoods q = dictionary.evaluate(classes.distributions[17].centroids);
  Eigen::Index best = 0;
  q.row(49).maxCoeff(&best);
  EXPECT_EQ(best, 17);
  const auto with = [&](Isa isa) {
    return WatsonTable(classes.distributions, isa).evaluate(classes.distributions[17].centroids);
  };
  for (const Isa isa : supported_isas()) {
    EXPECT_LT((with(isa).array() / with(Isa::kBaseline).array() - 1).abs().maxCoeff(),
              multiplies_bytes(isa) ? 0.2 : 1e-3);
  }

  std::mt19937 random(8);
  std::normal_distribution<float> normal;
  double mean = 0;
  for (int frame = 0; frame < 1000; ++frame) {
    const Features gaussian = Features::NullaryExpr(8, 50, [&] { return normal(random); });
    mean += dictionary.evaluate(gaussian.colwise().normalized()).mean() / 1000;
  }
  EXPECT_NEAR(mean, 1, 0.05);
}

TEST(Scatter, RecoversTheWatsonDistributionThatItsVectorsCameFrom) {
  constexpr float kConcentration = 6;
  const Features centroid = Eigen::Vector4f(0.6F, 0, 0.48F, -0.64F);
  std::mt19937 random(4);
  std::normal_distribution<float> normal;
  Scatter scatter(2, 1);
  for (int trial = 0; trial < 40000; ++trial) {
    const Features z = Features::NullaryExpr(4, 1, [&] { return normal(random); }).eval().normalized();
    const float match = std::norm(vector_at(centroid, 0).dot(vector_at(z, 0)));
    if (std::bernoulli_distribution(std::exp(kConcentration * (match - 1)))(random))
      scatter.add({z, Eigen::RowVectorXf::Constant(1, 1e6F)});
  }
  const Watson fitted = scatter.fit();
  EXPECT_NEAR(std::abs(vector_at(fitted.centroids, 0).dot(vector_at(centroid, 0))), 1, 1e-3);
  EXPECT_NEAR(fitted.concentrations[0], kConcentration, 0.3);
}

TEST(NoiseWhitener, SpreadsANoiseFromOneDirectionEvenlyAndLeavesALouderSoundFromThere) {
  constexpr Eigen::Index kBins = 125;
  std::mt19937 random(5);
  std::normal_distribution<float> normal;
  // The same in four microphones, over a faint noise of their own.
  const auto frame_at = [&](float amplitude) {
    Features vectors = Features::NullaryExpr(8, kBins, [&] { return 0.05F * normal(random); });
    for (const Eigen::Index first : {0, 4})
      vectors.middleRows(first, 4).rowwise() +=
          Eigen::RowVectorXf::NullaryExpr(kBins, [&] { return amplitude * normal(random); }).eval();
    const ByBin power = normalise(vectors);
    return Observation{vectors, power};
  };
  NoiseTracker tracker(4, kBins, 0.032);
  NoiseWhitener whitener(4, kBins, Tolerance::of_directions());
  for (int frame = 0; frame < 300; ++frame) {
    // Bursts, as of speech, are kept out of the estimate.
    tracker.add(frame_at(frame % 50 < 30 ? 1 : 10));
    whitener.follow(tracker);
  }
  EXPECT_NEAR(tracker.covariances().trace().mean(), 8, 1.5);
  Features direction = Features::Zero(8, kBins);
  direction.topRows(4).setConstant(0.5F);
  for (const Isa isa : supported_isas()) {
    const auto match_at = [&](float amplitude) {
      Observation frame = frame_at(amplitude);
      whitener.apply(frame, isa);
      return Projection(direction, frame.features).power().mean();
    };
    EXPECT_NEAR(match_at(1), 0.25, 0.1) << static_cast<int>(isa);
    EXPECT_GT(match_at(10), 0.85) << static_cast<int>(isa);
  }
}

TEST(TurnDetector, BridgesPausesButNotSilencesAndDropsClicks) {
  TurnDetector detector({1024, 512}, 16000, 0);
  Timeline turns;
  for (int frame = 0; frame < 320; ++frame) {
    const double time_s = frame * 0.032;
    const bool speaks =
        (time_s > 1 && time_s < 2) || (time_s > 2.4 && time_s < 4) || (time_s > 6 && time_s < 7);
    if (const auto turn = detector.push(speaks ? 0.4F : (frame == 270 ? 0.2F : 0.F))) turns.push_back(*turn);
  }
  EXPECT_FALSE(detector.finish(10.24));
  ASSERT_EQ(turns.size(), 2U);
  EXPECT_NEAR(turns[0].start_s, 1, 0.12);
  EXPECT_NEAR(turns[0].end_s, 4, 0.12);
  EXPECT_NEAR(turns[1].start_s, 6, 0.12);
}

}  // namespace
}  // namespace earshot::diarize
