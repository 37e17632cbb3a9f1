#pragma once

#include <Eigen/Core>

// Eigen's solvers are slow to compile, so they are instantiated once, behind these.

namespace earshot::diarize {

struct Decomposition {
  Eigen::VectorXf values;    ///< Rising.
  Eigen::MatrixXcf vectors;  ///< A unit column for each.
};

/// Of a Hermitian matrix, given by its lower triangle.
Decomposition decompose(const Eigen::MatrixXcf& lower);

/// The lower triangular W with W · `covariance` · Wᴴ = I.
Eigen::MatrixXcf whitening_matrix(const Eigen::MatrixXcf& covariance);

}  // namespace earshot::diarize
