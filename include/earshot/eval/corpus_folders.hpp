#pragma once

#include <filesystem>
#include <vector>

namespace earshot::eval {

struct SpeechFolder {
  std::filesystem::path path;  ///< Holds a folder for each speaker.
  double weight = 1;           ///< Its share of the examples, against the other folders' weights.
};

/// Where speech and noise come from. Speakers with less than 6 s of speech are left out.
struct CorpusFolders {
  std::vector<SpeechFolder> speech;
  std::vector<std::filesystem::path> noise;
};

}  // namespace earshot::eval
