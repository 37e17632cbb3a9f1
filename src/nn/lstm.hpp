#pragma once

#include <vector>

#include "nn/packed_linear.hpp"

namespace earshot::nn {

/// A bidirectional LSTM layer, for inference.
class BidirectionalLstm {
 public:
  /// ONNX's W, R and B: the forward direction and then the backward one, with the gates in the order input,
  /// output, forget, cell.
  BidirectionalLstm(const Matrix& weights, const Matrix& recurrences, const Matrix& biases);

  /// Runs `sequences` side by side, so that they share each pass over the weights. Both matrices have the
  /// first step of each sequence, then the second of each, and so on.
  [[nodiscard]] Matrix operator()(const Matrix& input, Eigen::Index sequences) const;

 private:
  Eigen::Index hidden_;
  std::vector<PackedLinear> directions_;  ///< From a step's input and the last output to the gates.
};

}  // namespace earshot::nn
