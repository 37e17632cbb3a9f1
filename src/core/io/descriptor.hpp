#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace earshot {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  /// A second descriptor of the same open file.
  [[nodiscard]] Descriptor duplicate() const;

  /// Whether it is a regular file, as the calls below need.
  [[nodiscard]] bool is_file() const;
  [[nodiscard]] std::int64_t size() const;
  /// Fewer than `count` bytes at the end. It leaves the file's position as it is.
  [[nodiscard]] std::string read_at(std::int64_t offset, std::size_t count) const;

 private:
  int number_;
};

/// A file without a name, in memory.
Descriptor memory_file(std::string_view bytes = {});

/// Returns false, with the reason in `errno`, if it cannot.
bool write_all(int descriptor, std::string_view bytes);

}  // namespace earshot
