#pragma once

#include "earshot/extract/extractor.hpp"

namespace earshot::extract {

/// Writes one voice of a recording that can be rewound.
using Extraction = std::function<Presence(AudioSource& recording, const AudioSink& sink)>;

/// Runs `extraction` on a window that slides over a live source, and joins the results' middles.
Presence extract_live(AudioSource& live, const AudioSink& sink, const Progress& progress,
                      const Extraction& extraction);

}  // namespace earshot::extract
