#pragma once

#include <Eigen/Core>
#include <vector>

namespace earshot::eval {

/// The column for each row of a square matrix, each used once, with the greatest sum: the Hungarian method.
std::vector<Eigen::Index> best_assignment(const Eigen::MatrixXd& gain);

}  // namespace earshot::eval
