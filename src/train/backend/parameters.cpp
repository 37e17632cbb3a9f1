#include "train/backend/parameters.hpp"

#include <ATen/ops/empty.h>

namespace earshot::train {

at::Tensor to_tensor(const Matrix& matrix) { return to_batch({matrix}, at::kCPU).squeeze(0); }

at::Tensor to_batch(const std::vector<Matrix>& examples, at::Device device) {
  const at::Tensor batch = at::empty({std::ssize(examples), examples.at(0).rows(), examples.at(0).cols()},
                                     at::dtype(at::kFloat).pinned_memory(device.is_cuda()));
  auto* next = batch.data_ptr<float>();
  for (const Matrix& example : examples) next = std::copy_n(example.data(), example.size(), next);
  return batch.to(device, at::kFloat, /*non_blocking=*/true);
}

Matrix to_matrix(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().cpu().contiguous();
  return Eigen::Map<const Matrix>(plain.data_ptr<float>(), plain.numel() / plain.size(-1), plain.size(-1));
}

at::Tensor Parameters::declare(const std::string& name, int rows, int columns, nn::Init init) {
  std::normal_distribution<float> normal;
  const auto draw = [&] { return init.mean + init.deviation * normal(random_.engine()); };
  const Matrix value = start_.tensors.contains(name) ? start_.take(name, rows, columns)
                                                     : Matrix(Matrix::NullaryExpr(rows, columns, draw));
  return tensors_[name] = to_tensor(value).to(device_).clone().requires_grad_();
}

nn::WeightFile Parameters::to_file() const {
  nn::WeightFile file;
  for (const auto& [name, tensor] : tensors_) file.tensors[name] = to_matrix(tensor);
  return file;
}

}  // namespace earshot::train
