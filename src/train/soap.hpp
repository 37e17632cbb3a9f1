#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <map>
#include <string>

namespace earshot::train {

/// The optimiser of one matrix: Adam, run in the eigenbases of the gradient's row and column covariances.
/// Vyas et al., "SOAP: Improving and Stabilizing Shampoo using Adam". A thin matrix gets plain Adam.
class Soap {
 public:
  explicit Soap(at::Tensor parameter);

  /// `step` counts from 0.
  void update(const at::Tensor& gradient, double learning_rate, int step);

  /// The tensors that a checkpoint saves and restores in place, by name.
  [[nodiscard]] std::map<std::string, at::Tensor> state() const;

 private:
  struct Side {
    at::Tensor covariance;
    at::Tensor basis;  ///< Undefined where this side is not rotated.
  };

  [[nodiscard]] at::Tensor rotate(at::Tensor matrix, bool back) const;
  void refresh_bases(bool first);

  at::Tensor parameter_;
  at::Tensor mean_;
  at::Tensor mean_square_;
  std::array<Side, 2> sides_;
};

}  // namespace earshot::train
