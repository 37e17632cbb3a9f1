#pragma once

#include <Eigen/Core>
#include <ranges>
#include <span>

namespace earshot {

/// One row a frame.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

using ComplexArray = Eigen::Array<std::complex<float>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Views a vector or a span as an Eigen array. Eigen splits a sum over the view itself, and a multiply-add
/// into it, by the address, so their rounding can change from run to run; write those as plain loops.
template <std::ranges::contiguous_range Range>
auto as_array(Range&& range) {
  using Element = std::remove_reference_t<std::ranges::range_reference_t<Range>>;
  using Array = Eigen::Array<std::remove_const_t<Element>, Eigen::Dynamic, 1>;
  using Viewed = std::conditional_t<std::is_const_v<Element>, const Array, Array>;
  return Eigen::Map<Viewed>(std::ranges::data(range), std::ranges::ssize(range));
}

/// Views the coefficients of a plain Eigen object, in their stored order.
template <class Dense>
auto as_span(Dense& dense) {
  return std::span(dense.data(), static_cast<std::size_t>(dense.size()));
}

}  // namespace earshot
