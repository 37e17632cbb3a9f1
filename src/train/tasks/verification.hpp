#pragma once

#include "core/arrays.hpp"
#include "train/data/data.hpp"

// Trials of speaker verification, between the first and the second half of each validation speaker's speech.

namespace earshot::train {

/// `cases` pieces of `length` samples, from one `half` of each speaker in turn. Each call gives the same.
std::vector<Samples> trial_pieces(const Corpus& corpus, int half, int cases, std::size_t length);

/// The cosines between the embeddings of the pieces of two halves.
struct Trials {
  /// Which two different speakers are tried against each other.
  using Impostors = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;

  Trials(const Matrix& first, const Matrix& second, const Impostors& impostors);
  Trials(const Matrix& first, const Matrix& second, std::size_t speakers)
      : Trials(first, second,
               Impostors::Ones(static_cast<Eigen::Index>(speakers), static_cast<Eigen::Index>(speakers))) {}

  [[nodiscard]] double equal_error_percent() const;

  std::vector<float> same;       ///< Rising.
  std::vector<float> different;  ///< Falling.
};

}  // namespace earshot::train
