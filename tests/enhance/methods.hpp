#pragma once

#include <array>

#include "earshot/enhance/enhancer.hpp"
#include "support/support.hpp"

namespace earshot::enhance {

/// How far a stream, in place and in random blocks, is from the causal result for the whole, after its
/// latency.
inline float difference_in_blocks(const Audio& input, const Options& options) {
  std::mt19937 random(6);
  Options causal = options;
  causal.look_ahead = false;
  const Audio expected = enhance(input, causal);
  Enhancer stream(input.format, options);
  std::vector<float> output;
  for (const auto block : random_blocks(input, random)) {
    append_to(output)(block);
    stream.process(std::span(output).last(block.size()), std::span(output).last(block.size()));
  }
  const auto aligned =
      std::span(output).subspan(static_cast<std::size_t>(stream.latency_frames()) * input.format.channels);
  return max_difference(aligned, std::span(expected.samples).first(aligned.size()));
}

inline std::string name_of(const testing::TestParamInfo<Method>& test) {
  constexpr std::array kNames{"Neural", "Phase", "Amplitude"};
  return kNames.at(static_cast<std::size_t>(test.param));
}

inline constexpr std::array kMethods{Method::kNeural, Method::kPhase, Method::kAmplitude};

}  // namespace earshot::enhance
