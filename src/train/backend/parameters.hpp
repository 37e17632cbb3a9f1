#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>

#include "nn/layers.hpp"
#include "nn/weight_file.hpp"
#include "train/data/data.hpp"

namespace earshot::train {

at::Tensor to_tensor(const Matrix& matrix);
/// Equally large matrices as one tensor of examples by steps by channels.
at::Tensor to_batch(const std::vector<Matrix>& examples, at::Device device);
/// `to_batch` of the matrix that `function` gives for each item.
template <class Items, class Function>
at::Tensor batch_of(const Items& items, at::Device device, const Function& function) {
  std::vector<Matrix> matrices;
  matrices.reserve(items.size());
  for (const auto& item : items) matrices.push_back(std::invoke(function, item));
  return to_batch(matrices, device);
}
/// A copy that does not wait for the device.
inline at::Tensor beside(const at::Tensor& other, const at::Tensor& constant) {
  return constant.to(other.device(), constant.scalar_type(), /*non_blocking=*/true);
}
/// The last dimension gives the columns.
Matrix to_matrix(const at::Tensor& tensor);

/// The trainable tensors of some networks, by name.
class Parameters {
 public:
  /// A tensor that `start` holds is taken from there, and any other is drawn at random.
  Parameters(nn::WeightFile start, at::Device device, std::uint64_t seed)
      : start_(std::move(start)), device_(device), random_(seed) {}

  at::Tensor declare(const std::string& name, int rows, int columns, nn::Init init);

  [[nodiscard]] const std::map<std::string, at::Tensor>& tensors() const { return tensors_; }
  [[nodiscard]] at::Device device() const { return device_; }
  [[nodiscard]] nn::WeightFile to_file() const;

 private:
  nn::WeightFile start_;
  at::Device device_;
  Random random_;
  std::map<std::string, at::Tensor> tensors_;
};

}  // namespace earshot::train
