#pragma once

#include <optional>

#include "earshot/extract/extractor.hpp"
#include "extract/networks.hpp"
#include "extract/refiner_network.hpp"
#include "extract/speaker_encoder.hpp"
#include "nn/eigen_backend.hpp"

namespace earshot::extract {

/// The bands up to 3.8 kHz.
inline constexpr int kTelephoneBands = 202;

/// Above this, two voices are taken for one person.
inline constexpr float kSamePersonSimilarity = 0.5F;

/// Chance in the mean embedding of little speech makes it seem less like any other than it is. This undoes
/// that.
float similarity_without_chance(float cosine, float first_s, float second_s);

/// Throws past `kMaxEnrolmentS`.
void check_enrolment_length(double seconds);

using MaskBackend = nn::Coarse<nn::EigenBackend>;

struct Model::Impl {
  explicit Impl(nn::WeightFile file);

  ExtractorShape shape;
  int embedding_size;
  SpeakerEncoder<nn::EigenBackend> encoder;
  Network<MaskBackend> network;
  std::optional<RefinerNetwork<MaskBackend>> refiner;  ///< Only ever with the STFT front end.
};

/// What steers the extractor toward a voice.
struct Cues {
  Matrix embedding;
  Matrix reference;  ///< Steps of the enrolment's `spectral_features`, for `enrolment_cue`.

  /// From the `band_powers` of an enrolment.
  static Cues of(const Matrix& powers, const Model& model);
};

struct Voice::Impl {
  Model model;
  Cues whole;
  Cues narrow;  ///< Of the telephone band, for a mixture that has no more.
};

}  // namespace earshot::extract
