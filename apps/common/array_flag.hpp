#pragma once

#include "common/batch_options.hpp"
#include "earshot/diarize/array.hpp"

namespace earshot::apps {

inline std::string preset_names() {
  std::string names;
  for (const auto& preset : diarize::array_presets()) names += (names.empty() ? "" : ", ") + preset.first;
  return names;
}

/// The value of `--array`: a file, or else a preset.
inline diarize::MicrophoneArray array_named(const std::string& name) {
  if (std::error_code no; std::filesystem::exists(name, no) && !std::filesystem::is_directory(name))
    return as_usage([&] { return diarize::read_array(name); });
  const auto presets = diarize::array_presets();
  if (!presets.contains(name))
    throw UsageError("--array " + name + " is no file, nor one of " + preset_names());
  return presets.at(name);
}

}  // namespace earshot::apps
