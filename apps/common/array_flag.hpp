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
  return as_usage([&] { return diarize::array_named(name); });
}

}  // namespace earshot::apps
