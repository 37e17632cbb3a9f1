#include "train/soap.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <cmath>

namespace earshot::train {
namespace {

constexpr double kMeanMemory = 0.92;
constexpr double kSquareMemory = 0.99;
constexpr double kCovarianceMemory = 0.95;
constexpr double kWeightDecay = 0.02;
constexpr int kCovarianceEvery = 3;
constexpr int kBasisEvery = 48;
constexpr std::int64_t kMinSide = 8;
/// Rotating a longer side costs more time than it saves. The inputs' side matters most.
constexpr std::array<std::int64_t, 2> kMaxSide{1152, 256};

}  // namespace

Soap::Soap(at::Tensor parameter)
    : parameter_(std::move(parameter)),
      mean_(at::zeros_like(parameter_)),
      mean_square_(at::zeros_like(parameter_)) {
  if (std::min(parameter_.size(0), parameter_.size(1)) < kMinSide) return;
  for (int side = 0; side < 2; ++side) {
    const std::int64_t size = parameter_.size(side);
    if (size <= kMaxSide.at(side))
      sides_.at(side) = {at::zeros({size, size}, mean_.options()), at::eye(size, mean_.options())};
  }
}

at::Tensor Soap::rotate(at::Tensor matrix, bool back) const {
  if (const at::Tensor& rows = sides_[0].basis; rows.defined()) matrix = (back ? rows : rows.t()).mm(matrix);
  if (const at::Tensor& columns = sides_[1].basis; columns.defined())
    matrix = matrix.mm(back ? columns.t() : columns);
  return matrix;
}

void Soap::refresh_bases(bool first) {
  const at::Tensor plain_mean = rotate(mean_, true);
  for (int side = 0; side < 2; ++side) {
    const auto& [covariance, basis] = sides_.at(side);
    if (!basis.defined()) continue;
    at::Tensor scaled = covariance.div(covariance.trace().add(1e-30));
    scaled.diagonal().add_(1e-9);
    if (first) {
      basis.copy_(std::get<1>(at::linalg_eigh(scaled.to(at::kDouble))).flip(1));
      continue;
    }
    // One power iteration, with the strongest directions first.
    const at::Tensor image = scaled.mm(basis);
    const at::Tensor order = image.mul(basis).sum(0).argsort(0, true);
    mean_square_.copy_(mean_square_.index_select(side, order));
    basis.copy_(std::get<0>(at::linalg_qr(image.index_select(1, order))));
  }
  mean_.copy_(rotate(plain_mean, false));
}

void Soap::update(const at::Tensor& gradient, double learning_rate, int step) {
  const at::NoGradGuard no_gradients;
  const bool is_matrix = sides_[0].basis.defined() || sides_[1].basis.defined();
  if (step > 0) {  // the first gradient only sets the bases
    const at::Tensor rotated = rotate(gradient, false);
    mean_.lerp_(rotated, 1 - kMeanMemory);
    mean_square_.mul_(kSquareMemory).addcmul_(rotated, rotated, 1 - kSquareMemory);
    const double unbiased = std::sqrt(1 - std::pow(kSquareMemory, step)) / (1 - std::pow(kMeanMemory, step));
    if (is_matrix) parameter_.mul_(1 - learning_rate * kWeightDecay);
    parameter_.sub_(rotate(mean_square_.add(1e-20).rsqrt_().mul_(mean_), true), learning_rate * unbiased);
  }
  if (!is_matrix || step % kCovarianceEvery != 0) return;
  if (sides_[0].basis.defined()) sides_[0].covariance.addmm_(gradient, gradient.t(), kCovarianceMemory);
  if (sides_[1].basis.defined()) sides_[1].covariance.addmm_(gradient.t(), gradient, kCovarianceMemory);
  if (step % kBasisEvery == 0 || step < kBasisEvery / 4) refresh_bases(step == 0);
}

std::map<std::string, at::Tensor> Soap::state() const {
  std::map<std::string, at::Tensor> tensors{{"mean", mean_}, {"mean_square", mean_square_}};
  for (int side = 0; side < 2; ++side) {
    if (!sides_.at(side).basis.defined()) continue;
    tensors["covariance" + std::to_string(side)] = sides_.at(side).covariance;
    tensors["basis" + std::to_string(side)] = sides_.at(side).basis;
  }
  return tensors;
}

}  // namespace earshot::train
