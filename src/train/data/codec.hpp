#pragma once

#include "train/data/data.hpp"

namespace earshot::train {

/// Encodes and decodes with GSM, µ-law, ADPCM, Vorbis or Opus, with no delay. `narrow` keeps to the codecs of
/// telephones, at 8 kHz.
void pass_through_codec(Samples& samples, bool narrow, Random& random);

}  // namespace earshot::train
