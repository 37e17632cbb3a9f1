#pragma once

#include <optional>

#include "core/parallel/lazy.hpp"
#include "earshot/extract/extractor.hpp"
#include "extract/networks/cue.hpp"
#include "extract/networks/networks.hpp"
#include "extract/networks/refiner_network.hpp"
#include "nn/eigen_backend.hpp"
#include "speaker/embedding/speaker_encoder.hpp"

namespace earshot::extract {

/// The bands up to 3.8 kHz.
inline constexpr int kTelephoneBands = 202;

/// Throws past `kMaxEnrolmentS`.
void check_enrolment_length(double seconds);

using MaskBackend = nn::Coarse<nn::EigenBackend>;

struct MaskNetworks {
  Network<MaskBackend> extractor;
  std::optional<RefinerNetwork<MaskBackend>> refiner;  ///< Only ever with the STFT front end.
};

struct Model::Impl {
  explicit Impl(nn::WeightFile file, std::size_t hash = 0);

  std::size_t fingerprint;  ///< A hash of its file, or 0 if it is built in.
  ExtractorShape shape;
  int embedding_size;
  speaker::SpeakerEncoder<nn::EigenBackend> encoder;
  Lazy<MaskNetworks> networks;  ///< Diarization has no need of them.
};

/// What steers the extractor toward a voice.
struct Cues {
  Matrix embedding;
  Reference reference;

  /// From the `band_powers` of an enrolment.
  static Cues of(const Matrix& powers, const Model::Impl& model);
};

struct Voice::Impl {
  /// From the `band_powers` of an enrolment, and its speech at `kRateHz`.
  Impl(Model of_model, const Matrix& powers, std::vector<float> speech = {});

  Model model;
  Cues whole;
  Lazy<Cues> narrow;                   ///< Of the telephone band, for a mixture that has no more.
  Lazy<speaker::Embedding> embedding;  ///< Of the speaker model.
};

}  // namespace earshot::extract
