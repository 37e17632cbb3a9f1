#pragma once

#include "core/arrays.hpp"
#include "nn/product_kernel.hpp"

namespace earshot::nn {

/// The whole numbers that a layer multiplies in.
enum class Factors : std::uint8_t {
  kFine,    ///< 16 bits: twice as fast as floats, and finer than the half precision of the weights' file.
  kCoarse,  ///< 8 bits, on a CPU where that is faster again. The error is about 1%, and 2% with AVX2.
};

/// `input` · `weight` + `bias`. A call allocates nothing, and a row's result does not depend on the rows
/// around it.
class PackedLinear {
 public:
  PackedLinear(const Matrix& weight, const Matrix& bias, Factors factors = Factors::kFine,
               Isa isa = best_isa());

  [[nodiscard]] Eigen::Index outputs() const { return outputs_; }

  /// The input and the output hold whole rows.
  void apply(std::span<const float> input, std::span<float> output) const {
    run(input, false, nullptr, output);
  }
  /// First scales each row to a mean square of 1, which costs nothing.
  void apply_normalized(std::span<const float> input, std::span<float> output) const {
    run(input, true, nullptr, output);
  }
  void add_to(std::span<const float> input, std::span<float> sums) const {
    run(input, false, sums.data(), sums);
  }

 private:
  [[nodiscard]] Packed tables() const;
  void run(std::span<const float> input, bool normalizes, const float* residual,
           std::span<float> output) const;

  Isa isa_;
  bool in_bytes_;
  Eigen::Index inputs_;
  Eigen::Index outputs_;
  Eigen::ArrayXf scales_;
  Eigen::ArrayXf biases_;
  Eigen::ArrayXi words_;
  Eigen::ArrayXi offsets_;
};

}  // namespace earshot::nn
