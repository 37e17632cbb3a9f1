#include "nn/eigen_backend.hpp"

#include <array>
#include <cstring>

#include "core/simd/fast_math.hpp"
#include "nn/gate_kernel.hpp"

namespace earshot::nn {

template <class Rows>
Rows CausalBackend<Rows>::linear(const Rows& input, const Weights& weights) {
  Rows output = with_channels(input, weights.outputs());
  weights.apply(as_span(input), as_span(output));
  return output;
}

template <class Rows>
Rows CausalBackend<Rows>::normalized_linear(const Rows& input, const Weights& weights) {
  Rows output = with_channels(input, weights.outputs());
  weights.apply_normalized(as_span(input), as_span(output));
  return output;
}

template <class Rows>
Rows CausalBackend<Rows>::add_linear(Rows sums, const Rows& input, const Weights& weights) {
  weights.add_to(as_span(input), as_span(sums));
  return sums;
}

template <class Rows>
Rows CausalBackend<Rows>::relu(Rows input) {
  input = input.cwiseMax(0.F);
  return input;
}

template <class Rows>
Rows CausalBackend<Rows>::sigmoid(Rows input) {
  for (float& value : as_span(input)) value = fast_logistic(value);
  return input;
}

template <class Rows>
Rows CausalBackend<Rows>::add(Rows left, const Rows& right) {
  if (left.rows() == right.rows()) {
    left += right;
  } else {
    for (auto row : left.rowwise()) row += right.row(0);
  }
  return left;
}

template <class Rows>
Rows CausalBackend<Rows>::multiply(Rows left, const Rows& right) {
  if (left.rows() == right.rows()) {
    left.array() *= right.array();
  } else {
    for (auto row : left.rowwise()) row.array() *= right.row(0).array();
  }
  return left;
}

template <class Rows>
Rows CausalBackend<Rows>::normalize(Rows input) {
  for (auto row : input.rowwise()) row *= 1 / std::sqrt(row.array().square().mean() + kVarianceFloor);
  return input;
}

template <class Rows>
Rows CausalBackend<Rows>::recurrence(Rows values, const Rows& rates, State& state) {
  if (state.size() == 0) state.setZero(values.cols());
  for (Eigen::Index step = 0; step < values.rows(); ++step) {
    values.row(step) = state += rates.row(step).cwiseProduct(values.row(step) - state);
  }
  return values;
}

template struct CausalBackend<Matrix>;
template struct CausalBackend<StreamBackend::Tensor>;

Matrix EigenBackend::tanh(Matrix input) {
  input = input.array().tanh();
  return input;
}

Matrix EigenBackend::gelu(Matrix input) {
  for (float& value : as_span(input)) value *= gelu_gate(value);
  return input;
}

Matrix EigenBackend::centre(Matrix input) {
  for (auto row : input.rowwise()) row.array() -= row.mean();
  return input;
}

Matrix EigenBackend::add_positions(Matrix input, const Matrix& positions) {
  input += positions.topRows(input.rows());
  return input;
}

Matrix EigenBackend::unfold(const Matrix& input, Taps taps) {
  Matrix output(taps.outputs(input.rows()), taps.count * input.cols());
  float* next = output.data();
  for (Eigen::Index step = 0; step < output.rows(); ++step) {
    for (Eigen::Index tap = 0; tap < taps.count; ++tap) {
      const Eigen::Index source = step * taps.stride + tap * taps.dilation - taps.padding;
      next = source >= 0 && source < input.rows() ? std::copy_n(&input(source, 0), input.cols(), next)
                                                  : std::fill_n(next, input.cols(), 0.F);
    }
  }
  return output;
}

Matrix EigenBackend::mean_of_pairs(const Matrix& input) {
  const Eigen::Map<const Matrix> pairs(input.data(), input.rows() / 2, 2 * input.cols());
  return 0.5F * (pairs.leftCols(input.cols()) + pairs.rightCols(input.cols()));
}

/// The keys and the values serve as the weights of the packed product, which has the fast kernels.
Matrix EigenBackend::self_attention(const Matrix& projected) {
  const Eigen::Index steps = projected.rows();
  const Eigen::Index width = projected.cols() / 3;
  const Matrix keys = projected.middleCols(width, width).transpose() / std::sqrt(float{kHeadWidth});
  Matrix output(steps, width);
  for (Eigen::Index head = 0; head < width; head += kHeadWidth) {
    const Matrix weights = softmax(linear(projected.middleCols<kHeadWidth>(head),
                                          {keys.middleRows<kHeadWidth>(head), Matrix::Zero(1, steps)}));
    output.middleCols<kHeadWidth>(head) =
        linear(weights, {projected.middleCols<kHeadWidth>(2 * width + head), Matrix::Zero(1, kHeadWidth)});
  }
  return output;
}

Matrix EigenBackend::join(const Matrix& left, const Matrix& right) {
  Matrix output(left.rows(), left.cols() + right.cols());
  output << left, right;
  return output;
}

Matrix EigenBackend::subtract(const Matrix& left, const Matrix& right) { return left - right; }

Matrix EigenBackend::channels(const Matrix& input, int first, int count) {
  Matrix output(input.rows(), count);
  // Few channels are common, and pieces of a fixed size need no call of memcpy.
  int done = 0;
  for (; done + 4 <= count; done += 4) {
    for (Eigen::Index step = 0; step < input.rows(); ++step)
      std::memcpy(&output(step, done), &input(step, first + done), 4 * sizeof(float));
  }
  output.rightCols(count - done) = input.middleCols(first + done, count - done);
  return output;
}

Matrix EigenBackend::reshape(Matrix input, int channels) {
  input.resize(input.size() / channels, channels);
  return input;
}

/// It works in place, on a few steps at a time, so that all stays in the cache. The widened steps are kept in
/// a ring.
Matrix EigenBackend::temporal_block(Matrix steps, const Weights& widen, const Matrix& taps, int dilation,
                                    const Weights& narrow) {
  using Eigen::Index;
  constexpr Index kChunk = 48;
  const Index chunks_each_way = (dilation + kChunk - 1) / kChunk;
  Matrix ring(std::min((2 * chunks_each_way + 1) * kChunk, steps.rows()), taps.cols());
  Matrix gated(kChunk, taps.cols() / 2);
  const Eigen::RowVectorXf zeros = Eigen::RowVectorXf::Zero(taps.cols());
  const auto rows_of = [](Matrix& matrix, Index first, Index count) {
    return std::span(&matrix(first, 0), count * matrix.cols());
  };
  const auto chunk_at = [&](Index first) { return std::min(kChunk, steps.rows() - first); };
  std::array<const float*, 3 * kChunk> inputs{};
  for (Index first = 0, widened = 0; first < steps.rows(); first += kChunk) {
    for (; widened < std::min(first + kChunk + dilation, steps.rows()); widened += kChunk)
      widen.apply_normalized(rows_of(steps, widened, chunk_at(widened)),
                             rows_of(ring, widened % ring.rows(), chunk_at(widened)));
    for (Index tap = 0; tap < 3; ++tap) {
      Index source = first + (tap - 1) * dilation;
      Index row = std::max<Index>(source, 0) % ring.rows();
      for (Index step = 0; step < kChunk; ++step, ++source) {
        if (row == ring.rows()) row = 0;
        inputs[3 * step + tap] = source >= 0 && source < steps.rows() ? &ring(row++, 0) : zeros.data();
      }
    }
    run_kernel<GateKernel>(Gate{chunk_at(first), gated.cols(), inputs.data(), taps.data(), gated.data()});
    narrow.add_to(rows_of(gated, 0, chunk_at(first)), rows_of(steps, first, chunk_at(first)));
  }
  return steps;
}

Matrix EigenBackend::softmax(Matrix logits) {
  for (auto row : logits.rowwise()) row.array() -= row.maxCoeff();
  for (float& logit : as_span(logits)) logit = fast_exp(logit);
  for (auto row : logits.rowwise()) row *= 1 / row.sum();
  return logits;
}

Matrix EigenBackend::softmax_over_time(Matrix scores) {
  scores = (scores.array() - scores.maxCoeff()).exp();
  return scores / scores.sum();
}

Matrix EigenBackend::statistics(const Matrix& input) {
  return statistics(input, Matrix::Constant(input.rows(), 1, 1 / static_cast<float>(input.rows())));
}

Matrix EigenBackend::statistics(const Matrix& input, const Matrix& weights) {
  Matrix moments = Matrix::Zero(2, input.cols());
  Eigen::Map<Eigen::ArrayXf> mean(&moments(0, 0), input.cols());
  Eigen::Map<Eigen::ArrayXf> spread(&moments(1, 0), input.cols());
  for (Eigen::Index step = 0; step < input.rows(); ++step) {
    const float* values = &input(step, 0);
    const float weight = weights(step);
#pragma omp simd
    for (Eigen::Index channel = 0; channel < input.cols(); ++channel) {
      mean[channel] += weight * values[channel];
      spread[channel] += weight * values[channel] * values[channel];
    }
  }
  spread = (spread - mean.square()).max(kVarianceFloor).sqrt();
  moments.resize(1, moments.size());
  return moments;
}

Matrix EigenBackend::overlap_add(const Matrix& frames, int stride) {
  Matrix output = Matrix::Zero(frames.rows(), stride);
  for (Eigen::Index shift = 0; shift < std::min(frames.cols() / stride, frames.rows()); ++shift) {
    output.bottomRows(frames.rows() - shift) +=
        frames.block(0, shift * stride, frames.rows() - shift, stride);
  }
  return output;
}

}  // namespace earshot::nn
