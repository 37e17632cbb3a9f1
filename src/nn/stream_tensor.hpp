#pragma once

#include <bit>
#include <memory>
#include <utility>

#include "core/arrays.hpp"
#include "core/check.hpp"

namespace earshot::nn {

inline constexpr int kMaxStreamSteps = 12;
inline constexpr int kMaxStreamChannels = 256;

/// Room for the tensors that a stream has at one time, so that they need neither the heap nor the stack.
class TensorPool {
 public:
  float* take() {
    const int slot = std::countr_one(taken_);
    if (slot == kSlots) fail("a stream has room for ", kSlots, " tensors at a time");
    taken_ |= 1U << slot;
    return &slots_(slot, 0);
  }
  void give_back(const float* values) { taken_ &= ~(1U << (values - slots_.data()) / slots_.cols()); }

 private:
  static constexpr int kSlots = 12;

  Matrix slots_ = Matrix::Zero(kSlots, kMaxStreamSteps* kMaxStreamChannels);
  unsigned taken_ = 0;
};

/// A matrix in a pool, which must outlive it.
class StreamTensor : public Eigen::Map<Matrix> {
 public:
  static constexpr int MaxColsAtCompileTime = kMaxStreamChannels;

  StreamTensor(TensorPool& pool, Eigen::Index rows, Eigen::Index columns)
      : Map(pool.take(), rows, columns), pool_(&pool) {}
  StreamTensor(const StreamTensor& other) : StreamTensor(*other.pool_, other.rows(), other.cols()) {
    Map::operator=(other);
  }
  StreamTensor(StreamTensor&& other) noexcept
      : Map(other.data(), other.rows(), other.cols()), pool_(std::exchange(other.pool_, nullptr)) {}
  StreamTensor& operator=(StreamTensor&& other) noexcept {
    std::destroy_at(this);  // a Map cannot be pointed elsewhere
    return *std::construct_at(this, std::move(other));
  }
  using Map::operator=;
  ~StreamTensor() {
    if (pool_ != nullptr) pool_->give_back(data());
  }

  /// A tensor for as many steps as `input` has.
  friend StreamTensor with_channels(const StreamTensor& input, Eigen::Index channels) {
    return {*input.pool_, input.rows(), channels};
  }

 private:
  TensorPool* pool_;  ///< Null once moved from.
};

inline Matrix with_channels(const Matrix& input, Eigen::Index channels) {
  return Matrix(input.rows(), channels);
}

}  // namespace earshot::nn
