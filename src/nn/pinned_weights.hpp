#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/arrays.hpp"

namespace earshot::nn {

/// The float tensors in a file of another framework. These readers are for bytes that a SHA-256 has pinned:
/// they know only as much of each format as those files need. The bytes must outlive the result.
class PinnedWeights {
 public:
  /// The initializers of an ONNX model.
  static PinnedWeights from_onnx(std::string_view bytes);
  /// A dictionary of tensors from `torch.save`. Its pickle is searched for names, and never run.
  static PinnedWeights from_torch(std::string_view bytes);

  /// A tensor's values, in their stored order.
  [[nodiscard]] Matrix matrix(const std::string& name, Eigen::Index rows, Eigen::Index columns) const;
  /// A convolution's outputs by inputs by taps, as the weight of a `linear` of `unfold`.
  [[nodiscard]] Matrix convolution(const std::string& name, Eigen::Index outputs, Eigen::Index inputs,
                                   Eigen::Index taps) const;

 private:
  std::map<std::string, std::string_view> tensors_;
};

/// For a convolution's weight with a row for each tap of each input: one with a row for each input of each
/// tap, as `unfold` has them.
Matrix in_unfolded_order(const Matrix& weight, Eigen::Index taps);

/// In lower-case hexadecimal.
std::string sha256_of(std::string_view bytes);

}  // namespace earshot::nn
