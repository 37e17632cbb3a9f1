#include "diarize/wiener_filter.hpp"

#include "diarize/hermitian.hpp"

namespace earshot::diarize {
namespace {

constexpr int kIterations = 4;
/// Keeps the basis well conditioned, and stands for the noise where none was heard.
constexpr float kLoading = 3e-6F;
/// A talker keeps this share of the noise's power in every direction.
constexpr float kLeastShare = 0.03F;
/// How many observations a source's mean power counts for.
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

void Covariance::add(const Vectors& frame, float weight) {
  Eigen::Index entry = 0;
  for (Eigen::Index row = 0; row < microphones_; ++row) {
    const Eigen::ArrayXcf weighted = frame.col(row) * weight;
    for (Eigen::Index column = 0; column <= row; ++column)
      sums_.col(entry++) += weighted * frame.col(column).conjugate();
  }
  weight_ += weight;
}

Eigen::MatrixXcf Covariance::at(Eigen::Index bin) const {
  return Eigen::MatrixXcf::NullaryExpr(
      microphones_, microphones_, [&](Eigen::Index row, Eigen::Index column) {
        const Eigen::Index later = std::max(row, column);
        const std::complex<float> mean =
            sums_(bin, later * (later + 1) / 2 + std::min(row, column)) / weight_;
        return row >= column ? mean : std::conj(mean);
      });
}

WienerFilter::WienerFilter(const Covariance& target, const std::vector<const Covariance*>& others,
                           const Covariance& noise) {
  const Eigen::Index microphones = target.at(0).rows();
  to_basis_.resize(target.bins(), microphones * microphones);
  to_reference_.resize(target.bins(), microphones);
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
    to_basis_.row(bin) = basis.reshaped<Eigen::RowMajor>();
    to_reference_.row(bin) =
        rest.row(0).lazyProduct(basis.adjoint());  // the first row of the basis's inverse
    const Eigen::ArrayXf noise_power =
        basis.lazyProduct(floor).cwiseProduct(basis.conjugate()).rowwise().sum().real().cwiseMax(1e-9F);
    diagonals_[0].row(bin) = (values.array() - noise_power).max(kLeastShare * noise_power);
    diagonals_[1].row(bin) = noise_power;
    if (!others.empty()) diagonals_[2].row(bin) = (1 - noise_power).max(kLeastShare * noise_power);
  }
}

Eigen::ArrayXcf WienerFilter::apply(const Vectors& frame) const {
  const Eigen::Index microphones = frame.cols();
  Vectors rotated = Vectors::Zero(frame.rows(), microphones);
  for (Eigen::Index entry = 0; entry < to_basis_.cols(); ++entry)
    rotated.col(entry / microphones) += to_basis_.col(entry) * frame.col(entry % microphones);
  const Eigen::ArrayXXf power = rotated.abs2();

  // Each source's power, against its mean, by the multiplicative rule of maximum likelihood.
  Eigen::ArrayXXf levels = Eigen::ArrayXXf::Ones(frame.rows(), std::ssize(diagonals_));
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
      Eigen::ArrayXf expected =
          Eigen::ArrayXf::Constant(frame.rows(), source == 1 ? kNoisePrior : kTalkerPrior);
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
  Eigen::ArrayXcf result = Eigen::ArrayXcf::Zero(frame.rows());
  for (Eigen::Index microphone = 0; microphone < microphones; ++microphone)
    result += to_reference_.col(microphone) * rotated.col(microphone) *
              (diagonals_[0].col(microphone) * inverse.col(microphone));
  return result * levels.col(0);
}

}  // namespace earshot::diarize
