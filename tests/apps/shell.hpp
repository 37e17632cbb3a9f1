#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "support/support.hpp"

namespace earshot {

/// Runs command lines as a user types them, with the tools on the path.
class Shell : public InScratchFolder {
 protected:
  /// Returns the exit status, and keeps what was printed.
  int run(const std::string& command) {
    const int status =
        std::system(("PATH='" EARSHOT_BIN "':$PATH; (" + command + ") >.out 2>.err </dev/null").c_str());
    out = read_file(".out");
    err = read_file(".err");
    return WEXITSTATUS(status);
  }

  [[nodiscard]] std::vector<nlohmann::json> json_lines() const {
    std::vector<nlohmann::json> lines;
    std::istringstream text(out);
    for (std::string line; std::getline(text, line);) lines.push_back(nlohmann::json::parse(line));
    return lines;
  }

  std::string out;
  std::string err;
};

}  // namespace earshot
