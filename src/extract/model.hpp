#pragma once

#include "earshot/extract/extractor.hpp"
#include "extract/networks.hpp"
#include "extract/speaker_encoder.hpp"
#include "nn/eigen_backend.hpp"

namespace earshot::extract {

struct Model::Impl {
  explicit Impl(nn::WeightFile file);

  ExtractorShape shape;
  SpeakerEncoder<nn::EigenBackend> encoder;
  Network<nn::EigenBackend> network;
};

struct Voice::Impl {
  Model model;
  Matrix embedding;
  Matrix reference;  ///< Steps of the enrolment's `spectral_features`, for `enrolment_cue`.
};

}  // namespace earshot::extract
