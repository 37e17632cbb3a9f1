#pragma once

#include <numbers>

#include "core/arrays.hpp"
#include "earshot/core/stft.hpp"

namespace earshot {

inline std::vector<float> analysis_window(const StftShape& shape) {
  const float half_step = std::numbers::pi_v<float> / static_cast<float>(2 * shape.size);
  Eigen::ArrayXf weights =
      Eigen::ArrayXf::LinSpaced(shape.size, half_step, std::numbers::pi_v<float> - half_step).sin();
  if (shape.window == Window::kHann) weights = weights.square();
  return {weights.begin(), weights.end()};
}

}  // namespace earshot
