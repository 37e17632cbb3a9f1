#include <ATen/ops/randn.h>
#include <torch/csrc/autograd/autograd.h>

#include "extract/networks.hpp"
#include "extract/speaker_encoder.hpp"
#include "nn/eigen_backend.hpp"
#include "support/support.hpp"
#include "train/losses.hpp"
#include "train/soap.hpp"
#include "train/torch_backend.hpp"

namespace earshot::train {
namespace {

using extract::ExtractorShape;
using nn::EigenBackend;

constexpr ExtractorShape kShape{.channels = 12, .hidden = 20, .stacks = 2, .blocks = 3, .filters = 10};
constexpr int kEmbedding = 6;

/// The second of two examples, so that a mix-up between examples shows.
at::Tensor as_second(const Matrix& example) {
  return to_batch({Matrix::Random(example.rows(), example.cols()), example}, at::kCPU);
}

void expect_agreement(const at::Tensor& trained, const Matrix& run) {
  EXPECT_LT(max_difference(as_span(static_cast<const Matrix&>(to_matrix(trained[1]))), as_span(run)), 1e-4);
  EXPECT_GT(run.maxCoeff() - run.minCoeff(), 0.01);
}

TEST(BackEnds, AgreeOnTheSpeakerEncoder) {
  Parameters parameters({}, at::kCPU, 1);
  const extract::EncoderShape shape{.channels = 12, .blocks = 3, .embedding = kEmbedding};
  const extract::SpeakerEncoder<TorchBackend> trained(parameters, shape);
  nn::WeightFile file = parameters.to_file();
  const Matrix features = Matrix::Random(17, extract::kStepFeatures);
  expect_agreement(trained(as_second(features)),
                   extract::SpeakerEncoder<EigenBackend>(file, shape)(features));
}

TEST(BackEnds, AgreeOnTheSpectralNetwork) {
  Parameters parameters({}, at::kCPU, 2);
  const extract::SpectralNetwork<TorchBackend> trained(parameters, kShape, kEmbedding);
  nn::WeightFile file = parameters.to_file();
  const extract::SpectralNetwork<EigenBackend> run(file, kShape, kEmbedding);
  for (const int steps : {2, 31}) {
    const Matrix features = Matrix::Random(steps, extract::kStepFeatures);
    const Matrix cue = Matrix::Random(steps, extract::kStepFeatures);
    const Matrix embedding = Matrix::Random(1, kEmbedding);
    expect_agreement(trained(as_second(features), as_second(cue), as_second(embedding)),
                     run(features, cue, embedding));
  }
}

TEST(BackEnds, AgreeOnTheWaveformNetwork) {
  Parameters parameters({}, at::kCPU, 3);
  const extract::WaveformNetwork<TorchBackend> trained(parameters, kShape, kEmbedding);
  nn::WeightFile file = parameters.to_file();
  const Matrix frames = 20 * extract::waveform_frames(scenes::fan_noise({}, 0.05).samples);
  const Matrix embedding = Matrix::Random(1, kEmbedding);
  const std::vector<Matrix> run =
      extract::WaveformNetwork<EigenBackend>(file, kShape, kEmbedding)(frames, embedding);
  const std::vector<at::Tensor> outputs = trained(as_second(frames), as_second(embedding));
  ASSERT_EQ(run.size(), 3U);
  for (std::size_t scale = 0; scale < run.size(); ++scale) expect_agreement(outputs[scale], run[scale]);
}

TEST(BackEnds, FusedOperationsHaveTheValuesAndGradientsOfUnfusedOnes) {
  for (const int dilation : {1, 4, 16}) {
    const at::Tensor input = at::randn({2, 11, 14}).requires_grad_();
    const at::Tensor taps = at::randn({3, 14}).requires_grad_();
    const at::Tensor direction = at::randn({2, 11, 7});
    const at::Tensor fused = TorchBackend::gated_convolution(TorchBackend::normalize(input), taps, dilation);
    const at::Tensor unfused = unfused_gated_convolution(unfused_normalize(input), taps, dilation);
    EXPECT_TRUE(fused.allclose(unfused, 1e-4, 1e-4));
    const auto got = torch::autograd::grad({fused}, {input, taps}, {direction});
    const auto expected = torch::autograd::grad({unfused}, {input, taps}, {direction});
    EXPECT_TRUE(got[0].allclose(expected[0], 1e-4, 1e-4));
    EXPECT_TRUE(got[1].allclose(expected[1], 1e-4, 1e-4));
  }
}

TEST(Losses, TheContrastiveLossIsEquations7To9) {
  const Matrix embeddings = Matrix::Random(kSpeakersInGroup * kSamplesOfSpeaker, 8);
  const Matrix z = embeddings.rowwise().normalized();
  double expected = 0;
  for (int speaker = 0; speaker < kSpeakersInGroup; ++speaker) {
    const int anchor = speaker * kSamplesOfSpeaker;
    const auto term = [&](int from, int to) {
      double sum = 0;
      for (int other = 0; other < z.rows(); ++other) {
        const bool is_positive_or_negative =
            (other / kSamplesOfSpeaker == speaker) != (other % kSamplesOfSpeaker == 0);
        if (is_positive_or_negative && other != from) sum += std::exp(z.row(from).dot(z.row(other)) / 0.1);
      }
      return std::log(sum) - z.row(from).dot(z.row(to)) / 0.1;
    };
    for (int masked = anchor + 1; masked <= anchor + kPositives; ++masked)
      expected += term(anchor, masked) + term(masked, masked + kPositives);
  }
  EXPECT_NEAR(contrastive_loss(to_tensor(embeddings)).item<double>(),
              expected / kSpeakersInGroup / kPositives, 1e-3);
}

TEST(Losses, TheExtractionLossIsSdrOrElseTheWeightedLevel) {
  const auto loss = [](float error, float target) {
    const auto scalar = [](float value) { return to_tensor(Matrix::Constant(1, 1, value)); };
    return extraction_loss(scalar(error), scalar(target), scalar(10), 0.5).item<double>();
  };
  EXPECT_NEAR(loss(0.4F, 4), -10, 0.05);
  EXPECT_NEAR(loss(0, 4), -30, 0.05);
  EXPECT_NEAR(loss(1, 0), -5, 0.05);
}

TEST(Soap, SolvesABadlyConditionedRegression) {
  const Matrix mixing = Matrix::Constant(16, 16, 1) + 0.1F * Matrix::Identity(16, 16);
  const Matrix inputs = Matrix::Random(64, 16) * mixing;
  const Matrix truth = Matrix::Random(16, 12);
  const at::Tensor weights = to_tensor(Matrix::Zero(16, 12));
  Soap optimiser(weights);
  for (int step = 0; step < 300; ++step) {
    optimiser.update(to_tensor(inputs.transpose() * inputs * (to_matrix(weights) - truth)),
                     0.1 * (1 - step / 300.0), step);
  }
  EXPECT_LT((to_matrix(weights) - truth).norm(), 0.1 * truth.norm());
}

}  // namespace
}  // namespace earshot::train
