#pragma once

#include "core/arrays.hpp"
#include "earshot/core/timeline.hpp"
#include "earshot/extract/extractor.hpp"

namespace earshot::extract {

/// A row for each turn: its unit embedding times the seconds heard, or zeros.
Matrix embed_turns(AudioSource& recording, const Timeline& timeline, const Model& model,
                   const Progress& progress, int threads);

}  // namespace earshot::extract
