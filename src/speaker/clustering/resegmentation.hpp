#pragma once

#include "earshot/core/timeline.hpp"
#include "speaker/clustering/observations.hpp"

namespace earshot::speaker {

/// The most centroids that it takes.
inline constexpr int kMaxSpeakers = 32;

/// Gives each frame to as many of the speakers with these centroids as talk in it, and joins the frames into
/// turns. The speakers are "speaker1" and so on, in the order of their first turns.
Timeline resegment(const Observations& observed, const Matrix& centroids);

}  // namespace earshot::speaker
