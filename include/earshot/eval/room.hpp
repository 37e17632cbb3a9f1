#pragma once

#include <span>
#include <vector>

#include "earshot/core/audio.hpp"
#include "earshot/core/geometry.hpp"

namespace earshot::eval {

/// A box with one corner at the origin, whose walls all absorb alike.
struct Room {
  Position size{6, 5, 3};
  double reverberation_s = 0.3;  ///< Sabine's time to decay by 60 dB, from 0 to 2 s.
};

/// The impulse response from `source` to each microphone, one channel each, by the image method of Allen and
/// Berkley. A direct path of 1 m has a gain of 1. Throws if a point is outside the room.
Audio room_response(const Room& room, const Position& source, std::span<const Position> microphones,
                    int sample_rate_hz);

/// `mono` as each channel of `response` hears it, cut to its own length.
Audio convolve(std::span<const float> mono, const Audio& response);

}  // namespace earshot::eval
