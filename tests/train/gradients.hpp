#pragma once

#include <ATen/ops/randn.h>
#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>

namespace earshot::train {

/// Expects the same values and gradients of two results of the same inputs.
inline void expect_alike(const at::Tensor& got, const at::Tensor& expected,
                         const std::vector<at::Tensor>& inputs, double tolerance) {
  const at::Tensor direction = at::randn(got.sizes());
  std::vector<at::Tensor> ours = torch::autograd::grad({got}, inputs, {direction});
  std::vector<at::Tensor> theirs = torch::autograd::grad({expected}, inputs, {direction});
  ours.push_back(got);
  theirs.push_back(expected);
  for (std::size_t i = 0; i < ours.size(); ++i)
    EXPECT_LT(ours[i].sub(theirs[i]).norm().item<double>(), tolerance * theirs[i].norm().item<double>()) << i;
}

}  // namespace earshot::train
