#include "diarize/watson.hpp"

#include <boost/math/special_functions/hypergeometric_1F1.hpp>
#include <experimental/simd>
#include <utility>

#include "core/fast_exp.hpp"
#include "earshot/diarize/array.hpp"

namespace earshot::diarize {
namespace {

/// Bins are evaluated a vector register at a time, for two classes at once.
using Group = std::experimental::native_simd<float>;
constexpr int kGroup = Group::size();
constexpr float kCentroidScale = 32000;
constexpr float kConcentrationScale = 256;

template <class Number>
Group load(const Number* from) {
  return {from, std::experimental::element_aligned};
}

struct Product {
  Group real = 0;
  Group imaginary = 0;

  /// Adds one microphone's term of aᴴz.
  void add(const std::int16_t* centroid, Eigen::Index to_imaginary, const Group& z_real,
           const Group& z_imaginary) {
    const Group a_real = load(centroid);
    const Group a_imaginary = load(centroid + to_imaginary);
    real = real + a_real * z_real + a_imaginary * z_imaginary;
    imaginary = imaginary + a_real * z_imaginary - a_imaginary * z_real;
  }
};

/// A group's columns of `features` as the columns of `grouped`, with zeros past the last bin.
template <class Grouped>
void take_group(const Features& features, Eigen::Index first, Grouped&& grouped) {
  const Eigen::Index count = std::min<Eigen::Index>(kGroup, features.cols() - first);
  grouped.topRows(count) =
      features.middleCols(first, count).transpose().template cast<typename std::decay_t<Grouped>::Scalar>();
  grouped.bottomRows(kGroup - count).setZero();
}

}  // namespace

double watson_log_normaliser(int microphones, double concentration) {
  return std::log(boost::math::hypergeometric_1F1(1.0, static_cast<double>(microphones), concentration));
}

WatsonTable::WatsonTable(const std::vector<Watson>& classes) : classes_(std::ssize(classes)) {
  float concentration = 0;
  float log_normaliser = 0;
  for (Eigen::Index index = 0; index < classes_; ++index) {
    const Watson& watson = classes[index];
    Features entry(watson.centroids.rows() + 2, watson.centroids.cols());
    entry.topRows(watson.centroids.rows() + 1) << watson.centroids, watson.concentrations;
    for (Eigen::Index bin = 0; bin < entry.cols(); ++bin) {
      if (std::exchange(concentration, watson.concentrations[bin]) != watson.concentrations[bin])
        log_normaliser = static_cast<float>(
            watson_log_normaliser(static_cast<int>(watson.centroids.rows() / 2), concentration));
      entry(entry.rows() - 1, bin) = log_normaliser;
    }
    entry.topRows(watson.centroids.rows()) *= kCentroidScale;
    entry.bottomRows<2>() *= kConcentrationScale;
    entry = entry.array().round();
    const Eigen::Index groups = (entry.cols() + kGroup - 1) / kGroup;
    entries_.resize(kGroup, groups * classes_ * entry.rows());
    for (Eigen::Index group = 0; group < groups; ++group)
      take_group(entry, group * kGroup,
                 entries_.middleCols((group * classes_ + index) * entry.rows(), entry.rows()));
  }
}

void WatsonTable::evaluate(const Features& features, Likelihoods& likelihoods) const {
  const Eigen::Index microphones = features.rows() / 2;
  likelihoods.resize(features.cols(), classes_ + 1);
  likelihoods.rightCols<1>().setOnes();
  Eigen::Array<float, kGroup, Eigen::Dynamic, Eigen::ColMajor, kGroup, 2 * kMaxMicrophones> observed(
      kGroup, features.rows());
  const Eigen::Index stride = (features.rows() + 2) * kGroup;
  for (Eigen::Index first = 0; first < features.cols(); first += kGroup) {
    take_group(features, first, observed);
    const Eigen::Index count = std::min<Eigen::Index>(kGroup, features.cols() - first);
    const std::int16_t* entries = entries_.data() + first / kGroup * classes_ * stride;
    const auto store = [&](Eigen::Index index, const Product& product) {
      const std::int16_t* concentration = entries + index * stride + features.rows() * kGroup;
      const Group match = (product.real * product.real + product.imaginary * product.imaginary) *
                          (1 / (kCentroidScale * kCentroidScale));
      const Group exponent =
          (load(concentration) * match - load(concentration + kGroup)) * (1 / kConcentrationScale);
      if (count == kGroup)
        return exponent.copy_to(&likelihoods(first, index), std::experimental::element_aligned);
      for (Eigen::Index bin = 0; bin < count; ++bin) likelihoods(first + bin, index) = exponent[bin];
    };
    for (Eigen::Index index = 0; index < classes_; index += 2) {
      const Eigen::Index next = std::min(index + 1, classes_ - 1);
      Product even;
      Product odd;
      for (Eigen::Index microphone = 0; microphone < microphones; ++microphone) {
        const Group real = load(&observed(0, microphone));
        const Group imaginary = load(&observed(0, microphones + microphone));
        even.add(entries + index * stride + microphone * kGroup, microphones * kGroup, real, imaginary);
        odd.add(entries + next * stride + microphone * kGroup, microphones * kGroup, real, imaginary);
      }
      store(index, even);
      store(next, odd);
    }
  }
  for (float& value : as_span(likelihoods).first(features.cols() * classes_)) value = fast_exp(value);
}

}  // namespace earshot::diarize
