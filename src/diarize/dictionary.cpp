#include "diarize/dictionary.hpp"

#include <boost/math/special_functions/hypergeometric_1F1.hpp>

#include "core/fast_exp.hpp"

namespace earshot::diarize {
namespace {

/// Bins are evaluated a vector register at a time, for two directions at once.
constexpr int kGroup = 8;
using Group = Eigen::Array<float, kGroup, 1>;

struct Product {
  Group real = Group::Zero();
  Group imaginary = Group::Zero();

  /// Adds one microphone's term of aᴴz.
  void add(const float* centroid, Eigen::Index to_imaginary, const Group& z_real, const Group& z_imaginary) {
    const Group a_real = Group::Map(centroid);
    const Group a_imaginary = Group::Map(centroid + to_imaginary);
    real = real + a_real * z_real + a_imaginary * z_imaginary;
    imaginary = imaginary + a_real * z_imaginary - a_imaginary * z_real;
  }
};

/// A group's columns of `features` as the columns of `grouped`, with zeros past the last bin.
template <class Grouped>
void take_group(const Features& features, Eigen::Index first, Grouped&& grouped) {
  const Eigen::Index count = std::min<Eigen::Index>(kGroup, features.cols() - first);
  grouped.topRows(count) = features.middleCols(first, count).transpose();
  grouped.bottomRows(kGroup - count).setZero();
}

}  // namespace

double watson_log_normaliser(int microphones, double concentration) {
  return std::log(boost::math::hypergeometric_1F1(1.0, static_cast<double>(microphones), concentration));
}

Dictionary::Dictionary(FeatureExtractor& features, const Directions& directions) {
  Eigen::Index rows = 0;
  for (int direction = 0; direction < Directions::kCount; ++direction) {
    const Features& wave = features.plane_wave(directions.toward(direction));
    rows = wave.rows();
    const Eigen::Index groups = (wave.cols() + kGroup - 1) / kGroup;
    centroids_.resize(kGroup, groups * Directions::kCount * rows);
    for (Eigen::Index group = 0; group < groups; ++group) {
      take_group(wave, group * kGroup,
                 centroids_.middleCols((group * Directions::kCount + direction) * rows, rows));
    }
  }
  const auto microphones = static_cast<int>(rows / 2);
  // Few microphones need a high κ, or noise fits some direction too often. Many have a narrower beam as it
  // is.
  concentration_ = 7.5F + 0.9F * static_cast<float>(microphones);
  log_normaliser_ = static_cast<float>(watson_log_normaliser(microphones, concentration_));
}

void Dictionary::evaluate(const Features& features, Likelihoods& likelihoods) const {
  const Eigen::Index microphones = features.rows() / 2;
  likelihoods.resize(features.cols(), Directions::kClasses);
  likelihoods.col(Directions::kDiffuse).setOnes();
  Eigen::Array<float, kGroup, Eigen::Dynamic, Eigen::ColMajor, kGroup, 2 * kMaxMicrophones> observed(
      kGroup, features.rows());
  const float* centroid = centroids_.data();
  const Eigen::Index stride = features.rows() * kGroup;
  for (Eigen::Index first = 0; first < features.cols(); first += kGroup) {
    take_group(features, first, observed);
    const Eigen::Index count = std::min<Eigen::Index>(kGroup, features.cols() - first);
    const auto store = [&](int direction, const Product& product) {
      const Group match = product.real.square() + product.imaginary.square();
      if (count == kGroup) {
        likelihoods.col(direction).segment<kGroup>(first) = match;
      } else {
        likelihoods.col(direction).segment(first, count) = match.head(count);
      }
    };
    for (int direction = 0; direction < Directions::kCount; direction += 2, centroid += 2 * stride) {
      Product even;
      Product odd;
      for (Eigen::Index microphone = 0; microphone < microphones; ++microphone) {
        const Group real = observed.col(microphone);
        const Group imaginary = observed.col(microphones + microphone);
        even.add(centroid + microphone * kGroup, stride / 2, real, imaginary);
        odd.add(centroid + stride + microphone * kGroup, stride / 2, real, imaginary);
      }
      store(direction, even);
      store(direction + 1, odd);
    }
  }
  const float concentration = concentration_;
  const float log_normaliser = log_normaliser_;
  for (float& match : as_span(likelihoods).first(features.cols() * Directions::kCount))
    match = fast_exp(concentration * match - log_normaliser);
}

}  // namespace earshot::diarize
