#pragma once

#include <optional>

#include "earshot/extract/extractor.hpp"
#include "extract/verification/decisions.hpp"

namespace earshot::extract {

struct VerifiedStreams {
  std::vector<Decision> decisions;  ///< For each frame.
  std::optional<float> log_odds;    ///< Of what they pass; if that is nothing, of the extractor's result.
};

/// Where `evidence` is in doubt, adds how like the `enrolled` voice the extractor's first pass is, and what
/// that leaves. Then it decides.
VerifiedStreams verify_streams(AudioSource& recording, std::span<Evidence> evidence,
                               const Voice::Impl& enrolled, const Voice::Impl& steering,
                               const Options& options, const Progress& progress);

}  // namespace earshot::extract
