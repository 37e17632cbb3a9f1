#pragma once

#include "speaker/embedding/calibration.hpp"
#include "speaker/embedding/encoder.hpp"
#include "train/data/augmentation.hpp"

namespace earshot::train {

/// Measures an encoder's calibration on `cases` pieces from each half of the validation speakers' speech.
speaker::Calibration calibrate(const speaker::Encoder& encoder, const Augmentation& augmentation, int cases);

/// A line with the equal error rates of 3 s against 3 s: as they are, by telephone, and from afar in babble.
std::string describe_errors(const speaker::Encoder& encoder, const Augmentation& augmentation, int cases);

}  // namespace earshot::train
