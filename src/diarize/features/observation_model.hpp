#pragma once

#include "diarize/dictionary/dictionary.hpp"
#include "diarize/features/bin_analyzer.hpp"
#include "diarize/noise/noise_whitener.hpp"

namespace earshot::diarize {

/// From samples to the likelihoods that both methods start from. Threads may share it.
class ObservationModel {
 public:
  ObservationModel(int sample_rate_hz, const Dictionary::Impl& dictionary, Bins bins);

  /// Of the informative bins. Throws if the format's channels are not the dictionary's.
  static std::shared_ptr<const ObservationModel> shared(AudioFormat format,
                                                        const Dictionary::Impl& dictionary);

  /// The frames whose numbers are multiples of `stride`.
  [[nodiscard]] std::vector<Observation> observe(const Frames& frames, std::int64_t stride = 1) const;
  [[nodiscard]] Likelihoods likelihoods(const Features& features) const { return table_.evaluate(features); }

  [[nodiscard]] Eigen::Index microphones() const { return analyzer_.microphones(); }
  [[nodiscard]] Eigen::Index bins() const { return analyzer_.bins(); }
  [[nodiscard]] Tolerance tolerance() const { return tolerance_; }

 private:
  ObservationModel(BinAnalyzer analyzer, Classes classes, Tolerance tolerance);

  BinAnalyzer analyzer_;
  Whitening whitening_;
  WatsonTable table_;
  Tolerance tolerance_;
};

}  // namespace earshot::diarize
