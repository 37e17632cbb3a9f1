#include "train/soap.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/_foreach_mul.h>
#include <ATen/ops/_foreach_sub.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/linalg_qr.h>
#include <ATen/ops/stack.h>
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
/// From this step on the bases turn slowly, and a GPU takes many steps in the time of renewing them.
constexpr int kSettledStep = 500;
constexpr int kSettledBasisEvery = 144;
constexpr std::int64_t kMinSide = 8;
/// Rotating a longer side costs more time than it saves. The inputs' side matters most.
constexpr std::array<std::int64_t, 2> kMaxSide{1152, 256};

}  // namespace

Soap::Soap(std::vector<at::Tensor> parameters)
    : parameters_(std::move(parameters)),
      mean_(at::zeros_like(at::stack(parameters_))),
      mean_square_(at::zeros_like(mean_)) {
  if (std::min(mean_.size(1), mean_.size(2)) < kMinSide) return;
  for (int side = 0; side < 2; ++side) {
    const std::int64_t size = mean_.size(1 + side);
    if (size > kMaxSide.at(side)) continue;
    const at::Tensor identities = at::eye(size, mean_.options()).repeat({mean_.size(0), 1, 1});
    sides_.at(side) = {at::zeros_like(identities), identities};
  }
}

at::Tensor Soap::rotate(at::Tensor matrices, bool back) const {
  if (const at::Tensor& rows = sides_[0].basis; rows.defined())
    matrices = (back ? rows : rows.mT()).bmm(matrices);
  if (const at::Tensor& columns = sides_[1].basis; columns.defined())
    matrices = matrices.bmm(back ? columns.mT() : columns);
  return matrices;
}

void Soap::refresh_bases(bool first) {
  const at::Tensor plain_mean = rotate(mean_, true);
  for (int side = 0; side < 2; ++side) {
    const auto& [covariance, basis] = sides_.at(side);
    if (!basis.defined()) continue;
    at::Tensor scaled = covariance.div(covariance.diagonal(0, 1, 2).sum(1).add(1e-30).view({-1, 1, 1}));
    scaled.diagonal(0, 1, 2).add_(1e-9);
    if (first) {
      basis.copy_(std::get<1>(at::linalg_eigh(scaled.to(at::kDouble))).flip(2));
      continue;
    }
    // One power iteration, with the strongest directions first.
    const at::Tensor image = scaled.bmm(basis);
    const at::Tensor order = image.mul(basis).sum(1, true).argsort(2, true);
    mean_square_.copy_(
        mean_square_.gather(1 + side, (side == 0 ? order.mT() : order).expand_as(mean_square_)));
    basis.copy_(std::get<0>(at::linalg_qr(image.gather(2, order.expand_as(image)))));
  }
  mean_.copy_(rotate(plain_mean, false));
}

void Soap::update(const at::Tensor& gradients, double learning_rate, int step) {
  const at::NoGradGuard no_gradients;
  const auto& [rows, columns] = sides_;
  const bool is_matrix = rows.basis.defined() || columns.basis.defined();
  if (step > 0) {  // the first gradient only sets the bases
    const at::Tensor rotated = rotate(gradients, false);
    mean_.lerp_(rotated, 1 - kMeanMemory);
    mean_square_.mul_(kSquareMemory).addcmul_(rotated, rotated, 1 - kSquareMemory);
    const double unbiased = std::sqrt(1 - std::pow(kSquareMemory, step)) / (1 - std::pow(kMeanMemory, step));
    if (is_matrix) at::_foreach_mul_(parameters_, 1 - learning_rate * kWeightDecay);
    at::_foreach_sub_(parameters_, rotate(mean_square_.add(1e-20).rsqrt_().mul_(mean_), true).unbind(0),
                      learning_rate * unbiased);
  }
  if (!is_matrix || step % kCovarianceEvery != 0) return;
  if (rows.basis.defined()) rows.covariance.baddbmm_(gradients, gradients.mT(), kCovarianceMemory);
  if (columns.basis.defined()) columns.covariance.baddbmm_(gradients.mT(), gradients, kCovarianceMemory);
  const int basis_every = step < kSettledStep ? kBasisEvery : kSettledBasisEvery;
  if (step % basis_every == 0 || step < kBasisEvery / 4) refresh_bases(step == 0);
}

std::map<std::string, at::Tensor> Soap::state(std::int64_t index) const {
  std::map<std::string, at::Tensor> tensors{{"mean", mean_[index]}, {"mean_square", mean_square_[index]}};
  for (int side = 0; side < 2; ++side) {
    if (!sides_.at(side).basis.defined()) continue;
    tensors["covariance" + std::to_string(side)] = sides_.at(side).covariance[index];
    tensors["basis" + std::to_string(side)] = sides_.at(side).basis[index];
  }
  return tensors;
}

}  // namespace earshot::train
