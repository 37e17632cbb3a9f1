#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace earshot {

/// The parsers that Earshot wrote, by name. Each reads a file, uses what it holds, and may throw only
/// `Error`.
const std::map<std::string, std::function<void(const std::filesystem::path&)>>& parsers();

}  // namespace earshot
