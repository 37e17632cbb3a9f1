#pragma once

#include "train/data/data.hpp"

// Kinds of noise that a small corpus has too few of. Their level is arbitrary.

namespace earshot::train {

/// Knocks and clinks, as of keys, steps and dishes.
Samples clatter(std::size_t length, Random& random);

/// Breaths on a close microphone: swells of hiss with resonances, and the rumble of their wind.
Samples breaths(std::size_t length, Random& random);

/// The harmonics of mains or of an engine, or a whine.
Samples hum(std::size_t length, Random& random);

/// A few steady tones anywhere in the upper three quarters of the band, as of a coil or a screen.
Samples whine(std::size_t length, Random& random);

/// Dial, ring and hold tones, and alarms.
Samples beeps(std::size_t length, Random& random);

Samples applause(std::size_t length, Random& random);

}  // namespace earshot::train
