#pragma once

#include "core/arrays.hpp"

namespace earshot::nn {

/// `output` = `input` · `weight` + `bias`, for each row. Unlike Eigen's product it copies no weights, so a
/// few rows cost little; it allocates nothing; and a row's rounding does not depend on the rows around it.
void multiply_and_add(const Eigen::Ref<const Matrix>& input, const Matrix& weight, const Matrix& bias,
                      Eigen::Ref<Matrix> output);

}  // namespace earshot::nn
