#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "core/check.hpp"

namespace earshot {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// What `errno` stands for.
inline std::string system_reason() { return std::generic_category().message(errno); }

/// Runs `action`, and puts `path` before the message of any `Error` from it that lacks it.
template <class Action>
auto naming(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(path.string() + ": ")) throw;
    fail(path.string(), ": ", error.what());
  }
}

}  // namespace earshot
