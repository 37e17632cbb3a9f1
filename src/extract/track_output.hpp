#pragma once

#include "core/trimmed_sink.hpp"
#include "earshot/core/resample.hpp"
#include "extract/features.hpp"

namespace earshot::extract {

/// Takes a track from the working rate back to the recording's rate and length.
class TrackOutput {
 public:
  TrackOutput(int rate_multiple, int rate_hz, AudioSink sink)
      : resampler_({rate_multiple * kRateHz, 1}, rate_hz), sink_(std::move(sink), 0) {}

  void push(std::span<const float> samples) { sink_(resampler_.process(samples)); }
  void end_at(std::int64_t frames) { sink_.end_at(frames); }
  void finish() {
    sink_(resampler_.finish());
    sink_(std::vector<float>(sink_.missing()));  // two changes of rate may round the length down
  }

 private:
  Resampler resampler_;
  TrimmedSink sink_;
};

}  // namespace earshot::extract
