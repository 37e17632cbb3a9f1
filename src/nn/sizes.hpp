#pragma once

#include <array>

#include "core/check.hpp"
#include "nn/weight_file.hpp"

// A network's sizes, as its file's metadata hold them.

namespace earshot::nn {

inline constexpr int kMaxWidth = 1024;

template <class Shape>
struct Size {
  const char* key;
  int Shape::* member;
  int limit;
  int least = 1;
};

template <class Shape, std::size_t kCount>
Shape read_sizes(const WeightFile& file, const std::array<Size<Shape>, kCount>& sizes, Shape shape = {}) {
  for (const auto& size : sizes) shape.*size.member = file.integer(size.key, size.least, size.limit);
  return shape;
}

template <class Shape, std::size_t kCount>
void write_sizes(const Shape& shape, const std::array<Size<Shape>, kCount>& sizes, WeightFile& file) {
  for (const auto& size : sizes) {
    file.metadata[size.key] = std::to_string(in_range(size.key, shape.*size.member, size.least, size.limit));
  }
}

}  // namespace earshot::nn
