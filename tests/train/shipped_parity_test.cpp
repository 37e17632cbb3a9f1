// The shipped weights on real speech, in the 8-bit products that the library runs, against LibTorch's floats.

#include <ATen/Context.h>

#include "earshot/eval/mixing.hpp"
#include "enhance/denoiser_network.hpp"
#include "extract/separation/masks.hpp"
#include "support/support.hpp"
#include "train/backend/torch_backend.hpp"
#include "train/corpus.hpp"
#include "train/data/noisy_speech.hpp"

namespace earshot::train {
namespace {

class ShippedWeights : public WithCorpus {
 protected:
  void SetUp() override {
    WithCorpus::SetUp();
    at::globalContext().setFloat32MatmulPrecision("highest");
  }

  static nn::WeightFile file_of(const std::string& name) {
    return nn::WeightFile::read(fs::path(EARSHOT_ROOT) / "data" / (name + ".safetensors"));
  }
  static at::Tensor batch(const Matrix& example) { return to_batch({example}, at::kCPU); }

  /// The masks must vary, so that agreeing on them means something.
  static void expect_alike(const at::Tensor& floats, const Matrix& bytes) {
    const Eigen::ArrayXXf expected = to_matrix(floats[0]).array();
    EXPECT_GT(std::sqrt((expected - expected.mean()).square().mean()), 0.15);
    EXPECT_LT(std::sqrt((expected - bytes.array()).square().mean()), 0.02);
  }
};

TEST_F(ShippedWeights, GiveTheExtractorsAndTheRefinersMasks) {
  using namespace extract;  // NOLINT(google-build-using-namespace)
  Audio talk = excerpt(speech(Talker::kReader), 0, 2);
  eval::mix_into(talk.samples, excerpt(speech(Talker::kWoman), 0, 2).samples);
  const Analysis mixture = Analysis::of(talk.samples);
  const Model model;
  const Cues cues = Cues::of(band_powers(excerpt(speech(Talker::kReader), 12, 6).samples), model.impl());
  const nn::WeightFile file = file_of("extractor");
  Parameters parameters(file, at::kCPU, 1);

  const Matrix logits = voice_logits(model.impl(), mixture.features, cues);
  const SpectralNetwork<TorchBackend> extractor(parameters, model.impl().shape, model.impl().embedding_size);
  expect_alike(
      extractor(batch(mixture.features), batch(cues.reference.cue(mixture.features)), batch(cues.embedding))
          .logits.sigmoid(),
      logits.array().logistic());

  const Matrix rest = rest_logits(model.impl(), mixture.features, logits);
  const Matrix patches = Patches(mixture, logits, rest).rows(0, mixture.spectra.rows());
  expect_alike(RefinerNetwork<TorchBackend>(parameters, RefinerShape::read(file))(batch(patches)).real,
               model.impl().networks->refiner.value()(patches).real);
}

TEST_F(ShippedWeights, GiveTheDenoisersMasks) {
  const Corpus corpus({.speech = data().speech}, eval::TrainingFolders());
  const Augmentation augmentation(corpus);
  Random random(1);
  const NoisySpeech noisy = NoisySpeechMixer(augmentation).validation_example(3, 0, random);
  nn::WeightFile file = file_of("denoiser");
  const enhance::DenoiserShape shape = enhance::DenoiserShape::read(file);
  Parameters parameters(file, at::kCPU, 1);
  const enhance::DenoiserNetwork<TorchBackend> floats(parameters, shape);
  const enhance::DenoiserNetwork<nn::Coarse<nn::EigenBackend>> bytes(file, shape);
  auto float_states = floats.first_states();
  auto byte_states = bytes.first_states();
  expect_alike(floats(batch(noisy.levels), batch(noisy.snrs), float_states).log_snr.sigmoid(),
               bytes(noisy.levels, noisy.snrs, byte_states).log_snr.array().logistic());
}

}  // namespace
}  // namespace earshot::train
