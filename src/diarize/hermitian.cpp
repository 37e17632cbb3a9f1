#include "diarize/hermitian.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace earshot::diarize {

Decomposition decompose(const Eigen::MatrixXcf& lower) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcf> solver(lower);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Eigen::MatrixXcf whitening_matrix(const Eigen::MatrixXcf& covariance) {
  return covariance.llt().matrixL().solve(Eigen::MatrixXcf::Identity(covariance.rows(), covariance.cols()));
}

}  // namespace earshot::diarize
