#include "diarize/dictionary/watson.hpp"

#include <boost/math/special_functions/hypergeometric_1F1.hpp>
#include <utility>

#include "diarize/dictionary/watson_kernel.hpp"

namespace earshot::diarize {

namespace {

using Words = Eigen::Array<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Rounds each value into some bits of its column of words.
void put(const Eigen::RowVectorXf& values, int offset, int bits, Eigen::Index first_bit, Words& words) {
  const Eigen::RowVectorXi whole = values.array().rint().cast<int>() + offset;
  int* row = &words(first_bit / 32, 0);
  for (Eigen::Index bin = 0; bin < whole.size(); ++bin)
    row[bin] |= (whole[bin] & ((1 << bits) - 1)) << first_bit % 32;
}

}  // namespace

double watson_log_normaliser(int microphones, double concentration) {
  const auto in_double = boost::math::policies::make_policy(boost::math::policies::promote_double<false>());
  return std::log(
      boost::math::hypergeometric_1F1(1.0, static_cast<double>(microphones), concentration, in_double));
}

WatsonTable::WatsonTable(const std::vector<Watson>& classes, Isa isa)
    : isa_(isa), classes_(std::ssize(classes)) {
  if (classes.empty()) return;
  const WatsonLayout layout{multiplies_bytes(isa)};
  const Eigen::Index microphones = classes.front().centroids.rows() / 2;
  const Eigen::Index words = layout.words(microphones);
  const Eigen::Index bins = classes.front().centroids.cols();
  const Eigen::Index groups = (bins + kGroup - 1) / kGroup;
  entries_.resize(kGroup, groups * classes_ * (words + 1));
  float concentration = 0;
  float log_normaliser = 0;
  Eigen::RowVectorXf log_normalisers(bins);
  for (Eigen::Index index = 0; index < classes_; ++index) {
    const Watson& watson = classes[index];
    for (Eigen::Index bin = 0; bin < bins; ++bin) {
      if (std::exchange(concentration, watson.concentrations[bin]) != watson.concentrations[bin])
        log_normaliser =
            static_cast<float>(watson_log_normaliser(static_cast<int>(microphones), concentration));
      log_normalisers[bin] = log_normaliser;
    }
    Words rows = Words::Zero(words + 1, groups * kGroup);
    const int bits = layout.in_bytes ? 8 : 16;
    for (Eigen::Index part = 0; part < 2 * microphones; ++part) {
      put(watson.centroids.row(part % 2 * microphones + part / 2) * layout.unit(),
          layout.in_bytes ? byte_offset(isa) : 0, bits, part * bits, rows);
    }
    put(watson.concentrations * kConcentrationScale, 0, 16, 32 * words, rows);
    put(log_normalisers * kConcentrationScale, 0, 16, 32 * words + 16, rows);
    for (Eigen::Index group = 0; group < groups; ++group)
      entries_.middleCols((group * classes_ + index) * (words + 1), words + 1) =
          rows.middleCols(group * kGroup, kGroup).transpose();
  }
}

Likelihoods WatsonTable::evaluate(const Features& features) const {
  Likelihoods likelihoods(features.cols(), classes_ + 1);
  likelihoods.rightCols<1>().setOnes();
  run_kernel<WatsonKernel>(WatsonFrame{features.rows() / 2, features.cols(), classes_, entries_.data(),
                                       features.data(), likelihoods.data()},
                           isa_);
  return likelihoods;
}

}  // namespace earshot::diarize
