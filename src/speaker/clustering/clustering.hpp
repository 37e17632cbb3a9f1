#pragma once

#include "speaker/clustering/observations.hpp"
#include "speaker/embedding/calibration.hpp"

namespace earshot::speaker {

struct SpeakerBounds {
  int least = 1;
  int most = 1;
};

/// Agglomerative clustering of the windows' embeddings, with centroid linkage. Returns a unit
/// centroid for each speaker: within the bounds, unless there are too few windows.
Matrix cluster(const Observations& observed, const Calibration& calibration, SpeakerBounds bounds);

}  // namespace earshot::speaker
