#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/io/descriptor.hpp"

namespace earshot {

/// Reads a pipe or a file in order.
class ByteStream {
 public:
  /// Once `stop` returns true, the stream ends with the bytes that have arrived.
  explicit ByteStream(Descriptor source, std::function<bool()> stop = {})
      : source_(std::move(source)), stop_(std::move(stop)) {}

  [[nodiscard]] const Descriptor& descriptor() const { return source_; }
  [[nodiscard]] bool was_stopped() const { return left_.has_value(); }

  // These give fewer bytes only at the end.
  std::size_t read(std::span<char> buffer);
  std::string read(std::size_t count);

  /// Copies `start` and the rest of the stream to a temporary file that has no name.
  Descriptor spool(std::string_view start);

 private:
  /// How many bytes may be read at once, after waiting for some.
  std::size_t await(std::size_t wanted);

  Descriptor source_;
  std::function<bool()> stop_;
  std::optional<std::size_t> left_;  ///< Of the bytes that had arrived when it was stopped.
};

}  // namespace earshot
