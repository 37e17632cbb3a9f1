#pragma once

#include <functional>

#include "earshot/core/timeline.hpp"

namespace earshot {

/// A line of an RTTM file. Its fields are valid while it is visited.
struct RttmRecord {
  std::string type;  ///< In lower case.
  std::vector<std::string_view> fields;
  std::string_view place;

  [[nodiscard]] std::string recording() const { return std::string(field(1)); }
  [[nodiscard]] std::string_view channel() const { return field(2); }
  /// Its times, and its speaker if it has one.
  [[nodiscard]] Turn turn() const;

 private:
  [[nodiscard]] std::string_view field(std::size_t index) const {
    return index < fields.size() ? fields[index] : "<NA>";
  }
};

void for_each_rttm_record(const std::filesystem::path& path,
                          const std::function<void(const RttmRecord&)>& visit);

}  // namespace earshot
