#include <ATen/Context.h>
#include <ATen/ops/conv1d.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/scaled_dot_product_attention.h>

#include "earshot/core/files.hpp"
#include "enhance/look_ahead_network.hpp"
#include "extract/networks/networks.hpp"
#include "extract/networks/refiner_network.hpp"
#include "extract/separation/masking.hpp"
#include "nn/eigen_backend.hpp"
#include "speaker/detection/activity_network.hpp"
#include "speaker/embedding/speaker_encoder.hpp"
#include "speaker/embedding/trunk.hpp"
#include "support/support.hpp"
#include "train/backend/bfloat16_linear.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/gradients.hpp"
#include "train/losses/losses.hpp"
#include "train/losses/perceptual_loss.hpp"
#include "train/losses/waveform_batch.hpp"
#include "train/soap.hpp"
#include "train/tasks/whisper_trunk.hpp"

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

void expect_agreement(const at::Tensor& trained, const Matrix& run, double tolerance = 2e-3) {
  EXPECT_LT(max_difference(as_span(static_cast<const Matrix&>(to_matrix(trained[1]))), as_span(run)),
            tolerance);
  EXPECT_GT(run.maxCoeff() - run.minCoeff(), 0.01);
}

class BackEnds : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    at::globalContext().setFloat32MatmulPrecision("highest");
  }
};

TEST_F(BackEnds, AgreeOnTheActivityNetwork) {
  Parameters parameters({}, at::kCPU, 4);
  const speaker::ActivityShape shape{.channels = 10, .stacks = 1};
  const speaker::ActivityNetwork<TorchBackend> trained(parameters, shape);
  nn::WeightFile file = parameters.to_file();
  const Matrix features = Matrix::Random(40, extract::kStepFeatures);
  expect_agreement(trained(as_second(features)),
                   speaker::ActivityNetwork<EigenBackend>(file, shape)(features));
}

TEST_F(BackEnds, AgreeOnTheDenoiserFedInPieces) {
  Parameters parameters({}, at::kCPU, 5);
  const enhance::DenoiserShape shape{.channels = 20, .blocks = 2};
  const enhance::DenoiserNetwork<TorchBackend> trained(parameters, shape);
  nn::WeightFile file = parameters.to_file();
  const enhance::DenoiserNetwork<EigenBackend> run(file, shape);
  const Matrix levels = Matrix::Random(21, enhance::Bands::kCount);
  const Matrix snrs = Matrix::Random(21, enhance::Bands::kCount);
  auto no_states = trained.first_states();
  const auto whole = trained(as_second(levels), as_second(snrs), no_states);
  auto states = run.first_states();
  for (int first = 0; first < 21; first += 7) {
    const auto piece = run(levels.middleRows(first, 7), snrs.middleRows(first, 7), states);
    expect_agreement(whole.log_snr.narrow(1, first, 7), piece.log_snr);
    expect_agreement(whole.voice.narrow(1, first, 7), piece.voice);
  }
}

TEST_F(BackEnds, AgreeOnTheDenoisersLookAhead) {
  const enhance::DenoiserShape shape{.channels = 20, .ahead_blocks = 2, .refiner_blocks = 2};
  Parameters parameters({}, at::kCPU, 5);
  const enhance::LookAheadNetwork<TorchBackend> trained(parameters, shape);
  // Its last layers start at zero.
  for (const auto& [name, tensor] : parameters.tensors())
    tensor.detach().add_(at::randn(tensor.sizes()), 0.03);
  nn::WeightFile file = parameters.to_file();
  const enhance::LookAheadNetwork<EigenBackend> network(file, shape);
  const Matrix levels = Matrix::Random(9, enhance::Bands::kCount);
  const Matrix snrs = Matrix::Random(9, enhance::Bands::kCount);
  const Matrix steps = Matrix::Random(9, shape.channels);
  const Matrix patches = Matrix::Random(9L * enhance::kPatches, enhance::kPatchFeatures);
  const auto batch =
      trained(as_second(levels), as_second(snrs), as_second(steps), as_second(snrs), as_second(patches));
  const auto run = network(levels, snrs, steps, snrs, patches);
  expect_agreement(batch.log_snr, run.log_snr);
  expect_agreement(batch.phase_shifts.value_or(at::Tensor()), run.phase_shifts.value_or(Matrix()));
  expect_agreement(trained.dryness(batch.steps, as_second(levels), as_second(snrs)),
                   network.dryness(run.steps, levels, snrs));
}

TEST_F(BackEnds, ProductsInBfloat16AreNearToThoseInFloat) {
  const at::Tensor input = at::randn({2, 9, 40}).requires_grad_();
  const at::Tensor weight = at::randn({40, 24}).requires_grad_();
  const at::Tensor bias = at::randn({1, 24}).requires_grad_();
  expect_alike(bfloat16_linear(input, weight, bias), TorchBackend::linear(input, {weight, bias}),
               {input, weight, bias}, 0.01);
}

TEST_F(BackEnds, AgreeOnTheSpeakerEncoder) {
  Parameters parameters({}, at::kCPU, 1);
  const speaker::EncoderShape shape{.channels = 12, .blocks = 3, .embedding = kEmbedding};
  const speaker::SpeakerEncoder<TorchBackend> trained(parameters, shape);
  nn::WeightFile file = parameters.to_file();
  const Matrix features = Matrix::Random(17, extract::kStepFeatures);
  expect_agreement(trained(as_second(features)),
                   speaker::SpeakerEncoder<EigenBackend>(file, shape)(features));
}

/// Random tensors with Whisper's names, and its first layer as Transformers defines it.
class SmallWhisper {
 public:
  static constexpr std::int64_t kWidth = 128;

  at::Tensor operator()(const at::Tensor& log_mel) {
    at::Tensor steps = at::gelu(at::conv1d(log_mel.transpose(1, 2), draw("conv1.weight", {kWidth, 80, 3}),
                                           draw("conv1.bias", {kWidth}), 1, 1));
    steps = at::gelu(at::conv1d(steps, draw("conv2.weight", {kWidth, kWidth, 3}),
                                draw("conv2.bias", {kWidth}), 2, 1))
                .transpose(1, 2);
    steps = steps.add(draw("embed_positions.weight", {1500, kWidth}).narrow(0, 0, steps.size(1)));
    const at::Tensor normed = norm("self_attn_layer_norm", steps);
    const auto heads = [](const at::Tensor& all) { return all.unflatten(2, {2, -1}).transpose(1, 2); };
    const at::Tensor attended = at::scaled_dot_product_attention(
        heads(linear("self_attn.q_proj", normed, kWidth)),
        heads(at::linear(normed, draw("layers.0.self_attn.k_proj.weight", {kWidth, kWidth}))),
        heads(linear("self_attn.v_proj", normed, kWidth)));
    steps = steps.add(linear("self_attn.out_proj", attended.transpose(1, 2).flatten(2), kWidth));
    return steps.add(
        linear("fc2", at::gelu(linear("fc1", norm("final_layer_norm", steps), 4 * kWidth)), kWidth));
  }

  nn::WeightFile file;

 private:
  at::Tensor draw(const std::string& name, at::IntArrayRef shape, double mean = 0) {
    at::Tensor tensor = at::randn(shape).mul(0.1).add(mean);
    file.tensors["model.encoder." + name] = to_matrix(shape.size() > 1 ? tensor.flatten(1) : tensor);
    return tensor;
  }
  at::Tensor linear(const std::string& name, const at::Tensor& input, std::int64_t outputs) {
    return at::linear(input, draw("layers.0." + name + ".weight", {outputs, input.size(2)}),
                      draw("layers.0." + name + ".bias", {outputs}));
  }
  at::Tensor norm(const std::string& name, const at::Tensor& input) {
    return at::layer_norm(input, {kWidth}, draw("layers.0." + name + ".weight", {kWidth}, 1),
                          draw("layers.0." + name + ".bias", {kWidth}));
  }
};

TEST_F(BackEnds, AgreeWithWhisperOnATrunkThatIsImportedFromIt) {
  const Matrix log_mel = Matrix::Random(46, speaker::kMelBands);
  SmallWhisper whisper;
  const at::Tensor expected =
      TorchBackend::normalize(TorchBackend::mean_of_pairs(TorchBackend::centre(whisper(as_second(log_mel)))));
  write_file("whisper", whisper.file.serialize(nn::Precision::kSingle));
  nn::WeightFile file;
  const speaker::TrunkShape shape = import_whisper("whisper", 1, file);
  Parameters parameters(file, at::kCPU, 1);
  const Matrix run = speaker::Trunk<EigenBackend>(file, shape)(log_mel);
  expect_agreement(expected, run.rightCols(shape.channels), 6e-3);  // Whisper has the exact GELU
  expect_agreement(speaker::Trunk<TorchBackend>(parameters, shape)(as_second(log_mel)), run, 6e-3);
}

TEST_F(BackEnds, AgreeOnTheSpectralNetwork) {
  Parameters parameters({}, at::kCPU, 2);
  const extract::SpectralNetwork<TorchBackend> trained(parameters, kShape, kEmbedding);
  nn::WeightFile file = parameters.to_file();
  const extract::SpectralNetwork<EigenBackend> run(file, kShape, kEmbedding);
  for (const int steps : {2, 31}) {
    const Matrix features = Matrix::Random(steps, extract::kStepFeatures);
    const Matrix cue = Matrix::Random(steps, extract::kStepFeatures);
    const Matrix embedding = Matrix::Random(1, kEmbedding);
    expect_agreement(trained(as_second(features), as_second(cue), as_second(embedding)).logits,
                     run(features, cue, embedding).logits);
  }
}

TEST_F(BackEnds, AgreeOnTheRefiner) {
  Parameters parameters({}, at::kCPU, 6);
  const extract::RefinerShape shape{
      .channels = 10, .blocks = 3, .full_band_stages = 2, .full_band_channels = 12};
  const extract::RefinerNetwork<TorchBackend> trained(parameters, shape);
  nn::WeightFile file = parameters.to_file();
  const Matrix patches = Matrix::Random(5L * extract::kPatches, extract::kPatchFeatures);
  const auto run = extract::RefinerNetwork<EigenBackend>(file, shape)(patches);
  const auto masks = trained(as_second(patches));
  expect_agreement(masks.real, run.real);
  expect_agreement(masks.imaginary, run.imaginary);
}

TEST_F(BackEnds, AgreeOnTheWaveformNetwork) {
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

TEST_F(BackEnds, FusedOperationsHaveTheValuesAndGradientsOfUnfusedOnes) {
  for (const int dilation : {1, 4, 16}) {
    const at::Tensor input = at::randn({2, 11, 14}).requires_grad_();
    const at::Tensor taps = at::randn({3, 14}).requires_grad_();
    expect_alike(TorchBackend::gated_convolution(TorchBackend::normalize(input), taps, dilation),
                 unfused_gated_convolution(unfused_normalize(input), taps, dilation), {input, taps}, 1e-5);
    const at::Tensor rates = at::randn({2, 11, 14}).sigmoid().requires_grad_();
    expect_alike(TorchBackend::gelu(input), at::gelu(input, "tanh"), {input}, 1e-3);
    TorchBackend::State state;
    expect_alike(TorchBackend::recurrence(input, rates, state), unfused_recurrence(input, rates),
                 {input, rates}, 1e-5);
  }
}

TEST(Losses, ThePerceptualLossGrowsWithNoiseAndForgivesGain) {
  const at::Tensor clean = at::randn({1, 60, enhance::Bands::kCount}).mul(2).exp().div(1000);
  const auto loss = [&](const at::Tensor& output) { return perceptual_loss(output, clean).item<double>(); };
  EXPECT_LT(loss(clean.mul(0.5)), 0.05);
  EXPECT_GT(loss(clean.add(0.1)), loss(clean.add(0.01)) + 0.1);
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

TEST(Losses, AWaveformBatchIsMaskedAsInTheLibrary) {
  const Samples samples = excerpt(speech(Talker::kWoman), 1, 0.51).samples;
  const ComplexArray masks =
      ComplexArray::Random(extract::frame_count(samples.size()) / 2, extract::kStepFeatures);
  const Samples expected = extract::apply_masks(
      {.samples = samples, .kept = samples.size()}, 1, 1,
      [&](std::size_t, Eigen::Index step) { return std::optional<extract::StepMasks>(masks.row(step)); })[0];
  const Estimates estimates =
      WaveformBatch({{.mixture = samples, .target = expected}}, at::kCPU)
          .masked(to_batch({masks.real()}, at::kCPU), to_batch({masks.imag()}, at::kCPU));
  const Matrix output = to_matrix(estimates.outputs[0]);
  EXPECT_LT(max_difference(as_span(output).subspan(extract::kFraming.delay(), samples.size()), expected),
            1e-3);
  EXPECT_GT(estimates.si_sdr_db(estimates.outputs[0]).item<double>(), 15);
}

TEST(Soap, SolvesABadlyConditionedRegression) {
  const Matrix mixing = Matrix::Constant(16, 16, 1) + 0.1F * Matrix::Identity(16, 16);
  const Matrix inputs = Matrix::Random(64, 16) * mixing;
  const Matrix truth = Matrix::Random(16, 12);
  const at::Tensor weights = to_tensor(Matrix::Zero(16, 12));
  Soap optimiser({weights});
  for (int step = 0; step < 300; ++step) {
    optimiser.update(to_tensor(inputs.transpose() * inputs * (to_matrix(weights) - truth)).unsqueeze(0),
                     0.1 * (1 - step / 300.0), step);
  }
  EXPECT_LT((to_matrix(weights) - truth).norm(), 0.1 * truth.norm());
}

}  // namespace
}  // namespace earshot::train
