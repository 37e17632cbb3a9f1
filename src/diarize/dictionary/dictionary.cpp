#include "diarize/dictionary/dictionary.hpp"

#include <numbers>

#include "core/check.hpp"

namespace earshot::diarize {
namespace {

/// Diagonal loading of the diffuse coherence, for the microphones' self-noise and mismatch, which whitening
/// must not amplify.
constexpr float kDiagonalLoading = 0.05F;
/// A measurement holds for frequencies this near.
constexpr float kMeasuredReachHz = 32;

Whitening diffuse_whitening(const std::vector<Position>& microphones, const Eigen::ArrayXf& wave_numbers) {
  std::vector<Eigen::MatrixXcf> coherences;
  for (const float wave_number : wave_numbers) {
    coherences.emplace_back(Eigen::MatrixXcf::NullaryExpr(
        std::ssize(microphones), std::ssize(microphones), [&](Eigen::Index row, Eigen::Index column) {
          const float phase =
              wave_number * static_cast<float>(distance(microphones[row], microphones[column])) + 1e-6F;
          return std::complex(std::sin(phase) / phase + (row == column ? kDiagonalLoading : 0));
        }));
  }
  return Whitening::of(coherences);
}

Features plane_wave(const std::vector<Position>& microphones, const Position& direction,
                    const Eigen::ArrayXf& wave_numbers) {
  const Eigen::Index count = std::ssize(microphones);
  const Position& origin = microphones.front();
  Features wave(2 * count, wave_numbers.size());
  for (Eigen::Index microphone = 0; microphone < count; ++microphone) {
    const Position& at = microphones[microphone];
    const auto lead_m = static_cast<float>((at.x - origin.x) * direction.x + (at.y - origin.y) * direction.y +
                                           (at.z - origin.z) * direction.z);
    wave.row(microphone) = (wave_numbers * lead_m).cos();
    wave.row(count + microphone) = (wave_numbers * lead_m).sin();
  }
  return wave;
}

Classes from_geometry(const MicrophoneArray& array, const Eigen::ArrayXf& frequencies_hz) {
  const Eigen::ArrayXf wave_numbers =
      frequencies_hz * static_cast<float>(2 * std::numbers::pi / kSpeedOfSoundMps);
  const float concentration = plane_wave_concentration(std::ssize(array.microphones()));
  Classes classes{frequencies_hz, diffuse_whitening(array.microphones(), wave_numbers)};

  const Directions directions(array);
  for (Eigen::Index direction = 0; direction < directions.count(); ++direction) {
    classes.distributions.push_back(
        {classes.whitening.apply(plane_wave(array.microphones(), directions.toward(direction), wave_numbers))
             .features,
         Eigen::RowVectorXf::Constant(frequencies_hz.size(), concentration)});
  }
  return classes;
}

/// Where nothing was measured, every class is uniform.
Classes from_nearest(const Classes& measured, const Eigen::ArrayXf& frequencies_hz) {
  std::vector<Eigen::Index> nearest(frequencies_hz.size());
  Eigen::RowVectorXf is_measured(frequencies_hz.size());
  for (Eigen::Index bin = 0; bin < frequencies_hz.size(); ++bin)
    is_measured[bin] =
        (measured.frequencies_hz - frequencies_hz[bin]).abs().minCoeff(&nearest[bin]) <= kMeasuredReachHz ? 1
                                                                                                          : 0;
  const auto pick = [&](const Matrix& all) {
    return all.size() == 0 ? all : Matrix(all(Eigen::all, nearest));
  };
  Classes classes{frequencies_hz, {pick(measured.whitening.real), pick(measured.whitening.imaginary)}};
  for (const Watson& watson : measured.distributions) {
    // Echoes lower the fitted κ, and real noise is not quite uniform, so below this it would pass for speech.
    const float least = 13 + 0.8F * static_cast<float>(watson.centroids.rows()) / 2;
    classes.distributions.push_back(
        {pick(watson.centroids), pick(watson.concentrations).cwiseMax(least).cwiseProduct(is_measured)});
  }
  return classes;
}

}  // namespace

void Dictionary::Impl::check(AudioFormat format) const {
  if (format.checked().channels == channels) return;
  fail("the recording has ", format.channels, format.channels == 1 ? " channel" : " channels", ", but the ",
       array ? "array" : "dictionary", " has ", channels);
}

Classes Dictionary::Impl::at(const Eigen::ArrayXf& frequencies_hz) const {
  return array ? from_geometry(*array, frequencies_hz) : from_nearest(measured, frequencies_hz);
}

Dictionary::Dictionary(const MicrophoneArray& array)
    : impl_(std::make_shared<const Impl>(Impl{.channels = array.channels(),
                                              .microphone_channels = array.microphone_channels(),
                                              .array = array,
                                              .directions = Directions(array)})) {}

int Dictionary::channels() const { return impl_->channels; }

const std::vector<int>& Dictionary::microphone_channels() const { return impl_->microphone_channels; }

const std::optional<MicrophoneArray>& Dictionary::array() const { return impl_->array; }

int Dictionary::places() const {
  return impl_->directions ? 0 : static_cast<int>(impl_->measured.distributions.size());
}

}  // namespace earshot::diarize
