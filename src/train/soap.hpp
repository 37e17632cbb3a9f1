#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <map>
#include <string>
#include <vector>

namespace earshot::train {

/// The optimiser of some matrices of one shape: Adam, run in the eigenbases of each gradient's row and column
/// covariances. Vyas et al., "SOAP: Improving and Stabilizing Shampoo using Adam". Thin ones get plain Adam.
class Soap {
 public:
  explicit Soap(std::vector<at::Tensor> parameters);

  /// `gradients` are stacked, and `step` counts from 0.
  void update(const at::Tensor& gradients, double learning_rate, int step);

  /// The tensors that a checkpoint saves and restores in place for one matrix, by name.
  [[nodiscard]] std::map<std::string, at::Tensor> state(std::int64_t index) const;

 private:
  struct Side {
    at::Tensor covariance;
    at::Tensor basis;  ///< Undefined where this side is not rotated.
  };

  [[nodiscard]] at::Tensor rotate(at::Tensor matrices, bool back) const;
  void refresh_bases(bool first);

  std::vector<at::Tensor> parameters_;
  at::Tensor mean_;
  at::Tensor mean_square_;
  std::array<Side, 2> sides_;
};

}  // namespace earshot::train
