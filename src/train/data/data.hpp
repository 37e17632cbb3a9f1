#pragma once

#include "eval/simulation/acoustics.hpp"

// Training draws its examples from the simulation in `eval`.

namespace earshot::train {

using eval::Acoustics;
using eval::Corpus;
using eval::keep_between;
using eval::kRateHz;
using eval::kSpeechLevel;
using eval::Random;
using eval::Recording;
using eval::Samples;

}  // namespace earshot::train
