#pragma once

#include "core/arrays.hpp"
#include "core/kernels.hpp"

namespace earshot::nn {

/// `input` · `weight` + `bias`, in 16-bit integers: twice as fast as in floats, and finer than the half
/// precision of the weights' file. A call allocates nothing, and a row's result does not depend on the rows
/// around it.
class PackedLinear {
 public:
  PackedLinear(const Matrix& weight, const Matrix& bias);

  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  /// Both hold whole rows.
  void apply(std::span<const float> input, std::span<float> output, Isa isa = best_isa()) const;

 private:
  Eigen::Index inputs_;
  Eigen::Index outputs_;
  Eigen::ArrayXf scales_;
  Eigen::ArrayXf biases_;
  Eigen::Array<std::int16_t, Eigen::Dynamic, 1> weights_;
};

}  // namespace earshot::nn
