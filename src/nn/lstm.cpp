#include "nn/lstm.hpp"

#include "core/simd/fast_math.hpp"

namespace earshot::nn {
namespace {

[[gnu::always_inline]] inline float fast_tanh(float input) { return 2 * fast_logistic(2 * input) - 1; }

void update(const float* gates, Eigen::Index hidden, float* cell, float* output) {
#pragma omp simd
  for (Eigen::Index unit = 0; unit < hidden; ++unit) {
    cell[unit] = fast_logistic(gates[2 * hidden + unit]) * cell[unit] +
                 fast_logistic(gates[unit]) * fast_tanh(gates[3 * hidden + unit]);
    output[unit] = fast_logistic(gates[hidden + unit]) * fast_tanh(cell[unit]);
  }
}

}  // namespace

BidirectionalLstm::BidirectionalLstm(const Matrix& weights, const Matrix& recurrences, const Matrix& biases)
    : hidden_(recurrences.cols()) {
  const Eigen::Index gates = 4 * hidden_;
  for (Eigen::Index direction = 0; direction < 2; ++direction) {
    Matrix both(weights.cols() + hidden_, gates);
    both << weights.middleRows(direction * gates, gates).transpose(),
        recurrences.middleRows(direction * gates, gates).transpose();
    directions_.emplace_back(both, biases.row(direction).head(gates) + biases.row(direction).tail(gates));
  }
}

Matrix BidirectionalLstm::operator()(const Matrix& input, Eigen::Index sequences) const {
  const Eigen::Index steps = input.rows() / sequences;
  Matrix output(input.rows(), 2 * hidden_);
  Matrix gates(sequences, 4 * hidden_);
  for (Eigen::Index direction = 0; direction < 2; ++direction) {
    Matrix both = Matrix::Zero(sequences, input.cols() + hidden_);
    Matrix cells = Matrix::Zero(sequences, hidden_);
    for (Eigen::Index step = 0; step < steps; ++step) {
      const Eigen::Index first = (direction == 0 ? step : steps - 1 - step) * sequences;
      both.leftCols(input.cols()) = input.middleRows(first, sequences);
      directions_[direction].apply(as_span(both), as_span(gates));
      for (Eigen::Index row = 0; row < sequences; ++row)
        update(&gates(row, 0), hidden_, &cells(row, 0), &both(row, input.cols()));
      output.block(first, direction * hidden_, sequences, hidden_) = both.rightCols(hidden_);
    }
  }
  return output;
}

}  // namespace earshot::nn
