#pragma once

#include "eval/simulation/acoustics.hpp"

// Training draws its examples from the simulation in `eval`.

namespace earshot::train {

using eval::Acoustics;
using eval::Colour;
using eval::Corpus;
using eval::keep_between;
using eval::kSpeechLevel;
using eval::narrow_band;
using eval::Random;
using eval::Recording;
using eval::Samples;

/// Encodes and decodes with GSM, µ-law, ADPCM or Vorbis.
void pass_through_codec(Samples& samples, Random& random);

}  // namespace earshot::train
