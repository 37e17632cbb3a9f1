#pragma once

#include <vector>

#include "enhance/pitch_model.hpp"

namespace earshot::train {

/// The maximum-likelihood mixture for `points`, by expectation-maximisation.
enhance::GaussianMixture fit_gaussian_mixture(std::vector<enhance::VoicingFeatures> points);

}  // namespace earshot::train
