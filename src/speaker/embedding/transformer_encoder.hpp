#pragma once

#include "nn/eigen_backend.hpp"
#include "speaker/embedding/encoder.hpp"
#include "speaker/embedding/speaker_encoder.hpp"
#include "speaker/embedding/trunk.hpp"

namespace earshot::speaker {

/// The network of a speaker model from `earshot-train`: a `Trunk`, and a `SpeakerEncoder` as its head.
class TransformerEncoder final : public Encoder {
 public:
  /// AVX2's coarser rounding in 8 bits moves an embedding enough to change who is taken for whom.
  struct TrunkBackend : nn::EigenBackend {
    struct Weights : nn::PackedLinear {
      Weights(const Matrix& weight, const Matrix& bias)
          : PackedLinear(weight, bias,
                         multiplies_bytes(best_isa()) ? nn::Factors::kCoarse : nn::Factors::kFine) {}
    };
  };

  explicit TransformerEncoder(nn::WeightFile file)
      : trunk_(file, TrunkShape::read(file)),
        head_(file, EncoderShape::read(file), TrunkShape::read(file).outputs()),
        dimensions_(EncoderShape::read(file).embedding) {}

  [[nodiscard]] const Trunk<TrunkBackend>& trunk() const { return trunk_; }
  [[nodiscard]] int dimensions() const override { return dimensions_; }
  [[nodiscard]] Eigen::RowVectorXf embed(std::span<const float> window) const override {
    return head_(trunk_(whisper_log_mel(window))).normalized();
  }

 private:
  Trunk<TrunkBackend> trunk_;
  SpeakerEncoder<nn::EigenBackend> head_;
  int dimensions_;
};

}  // namespace earshot::speaker
