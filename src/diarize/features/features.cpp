#include "diarize/features/features.hpp"

#include "diarize/features/whitening_kernel.hpp"
#include "diarize/hermitian.hpp"

namespace earshot::diarize {

Eigen::VectorXcf vector_at(const Features& features, Eigen::Index bin) {
  Eigen::VectorXcf vector(features.rows() / 2);
  vector.real() = features.col(bin).head(vector.size());
  vector.imag() = features.col(bin).tail(vector.size());
  return vector;
}

ByBin powers(const Features& vectors) {
  ByBin power = ByBin::Constant(vectors.cols(), kSilentPower);
  for (const auto part : vectors.rowwise()) power += part.array().square();
  return power;
}

ByBin normalise(Features& vectors) {
  ByBin power = powers(vectors);
  const ByBin scale = power.sqrt().inverse();
  for (auto part : vectors.rowwise()) part.array() *= scale;
  return power;
}

Projection::Projection(const Features& unit, const Features& vectors)
    : real(ByBin::Zero(unit.cols())), imaginary(real) {
  for (Eigen::Index row = 0; row < unit.rows() / 2; ++row) {
    real +=
        real_row(unit, row) * real_row(vectors, row) + imaginary_row(unit, row) * imaginary_row(vectors, row);
    imaginary +=
        real_row(unit, row) * imaginary_row(vectors, row) - imaginary_row(unit, row) * real_row(vectors, row);
  }
}

void Projection::subtract(const Features& unit, Features& vectors) const {
  for (Eigen::Index row = 0; row < unit.rows() / 2; ++row) {
    real_row(vectors, row) -= real * real_row(unit, row) - imaginary * imaginary_row(unit, row);
    imaginary_row(vectors, row) -= real * imaginary_row(unit, row) + imaginary * real_row(unit, row);
  }
}

Whitening Whitening::of(const std::vector<Eigen::MatrixXcf>& covariances) {
  const Eigen::Index microphones = covariances.front().rows();
  Whitening whitening{Matrix(microphones * microphones, covariances.size()),
                      Matrix(microphones * microphones, covariances.size())};
  for (Eigen::Index bin = 0; bin < std::ssize(covariances); ++bin) {
    const Eigen::MatrixXcf inverse = whitening_matrix(covariances[bin]);
    whitening.real.col(bin) = inverse.real().reshaped<Eigen::RowMajor>();
    whitening.imaginary.col(bin) = inverse.imag().reshaped<Eigen::RowMajor>();
  }
  if (whitening.imaginary.isZero(0)) whitening.imaginary.resize(0, 0);
  return whitening;
}

Observation Whitening::apply(const Features& observed, Isa isa) const {
  Observation white{Features(observed.rows(), observed.cols()), Eigen::RowVectorXf(observed.cols())};
  run_kernel<WhiteningKernel>(WhiteningFrame{observed.rows() / 2, observed.cols(), real.data(),
                                             imaginary.size() > 0 ? imaginary.data() : nullptr,
                                             observed.data(), white.features.data(), white.power.data()},
                              isa);
  return white;
}

std::vector<Observation> Whitening::apply(const std::vector<Features>& frames) const {
  std::vector<Observation> white;
  white.reserve(frames.size());
  for (const Features& observed : frames) white.push_back(apply(observed));
  return white;
}

}  // namespace earshot::diarize
