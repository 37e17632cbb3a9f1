#include "speaker/embedding/equaliser.hpp"

namespace earshot::speaker {
namespace {

using Bands = Eigen::Array<float, 1, kBands>;

/// The mean spectrum of the LibriSpeech training speakers, as `Equaliser` measures it: Hz, and dB for each
/// bin.
constexpr std::array<std::array<float, 2>, 12> kTypicalSpeech{{{0, -12},
                                                               {94, -8},
                                                               {188, -1},
                                                               {300, 0},
                                                               {500, -2},
                                                               {750, -8},
                                                               {1000, -12},
                                                               {2000, -16},
                                                               {3000, -19},
                                                               {4000, -23},
                                                               {5000, -28},
                                                               {8001, -37}}};

/// Raising a band by more would only raise its noise.
constexpr float kMaxGainDb = 12;
/// Finer detail than this, on the mel-like scale below, belongs to the voices.
constexpr float kSmoothing = 0.085F;

float typical_db(float hz) {
  const auto* above =
      std::ranges::upper_bound(kTypicalSpeech, hz, {}, [](const auto& point) { return point[0]; });
  const auto& below = *(above - 1);
  return std::lerp(below[1], (*above)[1], (hz - below[0]) / ((*above)[0] - below[0]));
}

}  // namespace

void Equaliser::add(const Eigen::Ref<const Matrix>& powers) {
  const Eigen::ArrayXf levels = powers.rowwise().sum();
  const float loud = 0.2F * levels.sum() / static_cast<float>(levels.size());
  for (Eigen::Index frame = 0; frame < powers.rows(); ++frame) {
    if (levels[frame] <= loud) continue;
    const float* power = powers.row(frame).data();
    const float scale = 1 / levels[frame];
#pragma omp simd
    for (int band = 0; band < kBands; ++band) sum_[band] += compressed(power[band] * scale + 1e-12F);
  }
}

Equaliser& Equaliser::operator+=(const Equaliser& other) {
  sum_ += other.sum_;
  return *this;
}

Equaliser::Gains Equaliser::gains() const {
  Bands widths;
  Bands hz;
  sum_into_bands(Eigen::ArrayXf::Ones(kFraming.bins()), as_span(widths));
  sum_into_bands(Eigen::ArrayXf::LinSpaced(kFraming.bins(), 0, kRateHz / 2.F), as_span(hz));
  hz /= widths;
  const Bands lacking_db =
      hz.unaryExpr(&typical_db) + 10 * widths.log10() - (10 / kCompression) * sum_.log10().cast<float>();
  const Bands scale = (hz / 500).log1p();
  Bands gains_db = scale.unaryExpr([&](float at) {
    const Bands weights = (-((scale - at) / kSmoothing).square() / 2).exp();
    return (weights * lacking_db).sum() / weights.sum();
  });
  gains_db -= gains_db.segment(8, 192).mean();
  return Eigen::pow(10.F, gains_db.min(kMaxGainDb).max(-kMaxGainDb) / 10);
}

Matrix equalised_features(Matrix powers, const Equaliser::Gains& gains) {
  powers.array().rowwise() *= gains;
  return spectral_features(powers);
}

}  // namespace earshot::speaker
