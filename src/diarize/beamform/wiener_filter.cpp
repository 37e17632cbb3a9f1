#include "diarize/beamform/wiener_filter.hpp"

#include "diarize/hermitian.hpp"

namespace earshot::diarize {
namespace {

constexpr int kIterations = 4;
/// Keeps the basis well conditioned, and stands for the noise where none was heard.
constexpr float kLoading = 3e-6F;
/// A talker keeps this share of the noise's power in every direction.
constexpr float kLeastShare = 0.03F;
/// The weight of the prior on a source's power, which is its mean, in observations.
constexpr float kNoisePrior = 2;
constexpr float kTalkerPrior = 0.05F;
/// Each neighbouring bin's share in the evidence for a power.
constexpr float kSmoothing = 0.5F;

Eigen::ArrayXf smoothed(const Eigen::ArrayXf& bins) {
  Eigen::ArrayXf result = bins;
  result.head(bins.size() - 1) += kSmoothing * bins.tail(bins.size() - 1);
  result.tail(bins.size() - 1) += kSmoothing * bins.head(bins.size() - 1);
  return result;
}

}  // namespace

void Covariance::add(const Features& frame, float weight) {
  for (Eigen::Index row = 0; row < microphones_; ++row) {
    for (Eigen::Index column = 0; column <= row; ++column) {
      const auto part = [&](Eigen::Index index) { return frame.row(index).head(bins()).array(); };
      const auto real = part(row) * weight;
      const auto imaginary = part(microphones_ + row) * weight;
      sums_.row(row * microphones_ + column).array() +=
          real * part(column) + imaginary * part(microphones_ + column);
      if (column < row)
        sums_.row(column * microphones_ + row).array() +=
            imaginary * part(column) - real * part(microphones_ + column);
    }
  }
  weight_ += weight;
}

Eigen::MatrixXcf Covariance::at(Eigen::Index bin) const {
  Eigen::MatrixXcf mean(microphones_, microphones_);
  const auto entry = [&](Eigen::Index row, Eigen::Index column) {
    return sums_(row * microphones_ + column, bin) * (1 / weight_);
  };
  for (Eigen::Index row = 0; row < microphones_; ++row) {
    mean(row, row) = entry(row, row);
    for (Eigen::Index column = 0; column < row; ++column) {
      mean(row, column) = {entry(row, column), entry(column, row)};
      mean(column, row) = std::conj(mean(row, column));
    }
  }
  return mean;
}

WienerFilter::WienerFilter(const Covariance& target, const std::vector<const Covariance*>& others,
                           const Covariance& noise) {
  const Eigen::Index microphones = target.at(0).rows();
  ComplexArray to_basis(target.bins(), microphones * microphones);
  ComplexArray to_reference(target.bins(), microphones);
  diagonals_.assign(others.empty() ? 2 : 3, Eigen::ArrayXXf(target.bins(), microphones));
  for (Eigen::Index bin = 0; bin < target.bins(); ++bin) {
    const Eigen::MatrixXcf wanted = target.at(bin);
    Eigen::MatrixXcf floor = noise.at(bin);
    Eigen::MatrixXcf rest = others.empty() ? floor : Eigen::MatrixXcf::Zero(microphones, microphones);
    for (const Covariance* other : others) rest += other->at(bin) / static_cast<float>(others.size());
    const float loading = kLoading * (wanted + rest).diagonal().real().mean() + 1e-20F;
    floor.diagonal().array() += loading;
    rest.diagonal().array() += loading;
    const Eigen::MatrixXcf whitening = whitening_matrix(rest);
    const auto [values, vectors] =
        decompose(whitening.lazyProduct(wanted).eval().lazyProduct(whitening.adjoint()));
    const Eigen::MatrixXcf basis = vectors.adjoint().lazyProduct(whitening);
    to_basis.row(bin) = basis.reshaped<Eigen::RowMajor>();
    to_reference.row(bin) = rest.row(0).lazyProduct(basis.adjoint());  // the first row of the basis's inverse
    const Eigen::ArrayXf noise_power =
        basis.lazyProduct(floor).cwiseProduct(basis.conjugate()).rowwise().sum().real().cwiseMax(1e-9F);
    diagonals_[0].row(bin) = (values.array() - noise_power).max(kLeastShare * noise_power);
    diagonals_[1].row(bin) = noise_power;
    if (!others.empty()) diagonals_[2].row(bin) = (1 - noise_power).max(kLeastShare * noise_power);
  }
  to_basis_ = {to_basis.real(), to_basis.imag()};
  to_reference_ = {to_reference.real(), to_reference.imag()};
}

Eigen::ArrayXcf WienerFilter::apply(const Features& frame) const {
  const Eigen::Index bins = to_reference_.real.rows();
  const Eigen::Index microphones = frame.rows() / 2;
  Parts rotated{Eigen::ArrayXXf::Zero(bins, microphones), Eigen::ArrayXXf::Zero(bins, microphones)};
  for (Eigen::Index entry = 0; entry < microphones * microphones; ++entry) {
    const auto real = frame.row(entry % microphones).head(bins).array().transpose();
    const auto imaginary = frame.row(microphones + entry % microphones).head(bins).array().transpose();
    rotated.real.col(entry / microphones) +=
        to_basis_.real.col(entry) * real - to_basis_.imaginary.col(entry) * imaginary;
    rotated.imaginary.col(entry / microphones) +=
        to_basis_.real.col(entry) * imaginary + to_basis_.imaginary.col(entry) * real;
  }
  const Eigen::ArrayXXf power = rotated.real.square() + rotated.imaginary.square();

  // Each source's power, against its mean, by the multiplicative rule of maximum likelihood.
  Eigen::ArrayXXf levels = Eigen::ArrayXXf::Ones(bins, std::ssize(diagonals_));
  Eigen::ArrayXXf inverse(power.rows(), power.cols());
  const auto update_inverse = [&] {
    inverse.setConstant(1e-12F);
    for (Eigen::Index source = 0; source < levels.cols(); ++source)
      inverse += diagonals_[source].colwise() * levels.col(source);
    inverse = inverse.inverse();
  };
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    update_inverse();
    for (Eigen::Index source = 0; source < levels.cols(); ++source) {
      Eigen::ArrayXf expected = Eigen::ArrayXf::Constant(bins, source == 1 ? kNoisePrior : kTalkerPrior);
      Eigen::ArrayXf observed = expected / levels.col(source);
      for (Eigen::Index microphone = 0; microphone < microphones; ++microphone) {
        const auto share = diagonals_[source].col(microphone) * inverse.col(microphone);
        expected += share;
        observed += share * power.col(microphone) * inverse.col(microphone);
      }
      levels.col(source) =
          (smoothed(observed * levels.col(source).square()) / smoothed(expected * levels.col(source)))
              .max(1e-9F);
    }
  }
  update_inverse();
  const Eigen::ArrayXXf gains = diagonals_[0] * inverse;
  Eigen::ArrayXf real = Eigen::ArrayXf::Zero(bins);
  Eigen::ArrayXf imaginary = real;
  for (Eigen::Index at = 0; at < microphones; ++at) {
    real += gains.col(at) * (to_reference_.real.col(at) * rotated.real.col(at) -
                             to_reference_.imaginary.col(at) * rotated.imaginary.col(at));
    imaginary += gains.col(at) * (to_reference_.real.col(at) * rotated.imaginary.col(at) +
                                  to_reference_.imaginary.col(at) * rotated.real.col(at));
  }
  Eigen::ArrayXcf result(bins);
  result.real() = real * levels.col(0);
  result.imag() = imaginary * levels.col(0);
  return result;
}

}  // namespace earshot::diarize
