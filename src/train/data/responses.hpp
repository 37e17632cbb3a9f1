#pragma once

#include "train/data/data.hpp"

// Random responses of rooms, microphones and lines.

namespace earshot::train {

/// A direct sound, then reflections that grow denser and duller as they die away. After Polack's model. It
/// reaches larger rooms and farther talkers than the image method can afford.
Audio statistical_room_response(double reverberation_s, Random& random, int rate_hz = kRateHz);

/// The bins, from 0 to 8 kHz, of the gains below.
inline constexpr int kResponseBins = 257;

/// An equaliser, a tilt and some resonances.
Eigen::ArrayXf microphone_gains(Random& random);
Eigen::ArrayXf telephone_gains(Random& random);
Eigen::ArrayXf band_limit_gains(Random& random);

/// The filter of linear phase with these gains, scaled so that speech keeps about its level.
Audio filter_with(const Eigen::ArrayXf& gains);
/// Applies that, without its delay.
void apply_filter(Samples& samples, const Audio& filter);

}  // namespace earshot::train
