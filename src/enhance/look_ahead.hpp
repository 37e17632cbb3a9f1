#pragma once

#include "enhance/model.hpp"
#include "enhance/network_frame.hpp"

namespace earshot::enhance {

/// Runs a `LookAheadNetwork` on a stream, in windows that overlap by its reach each way. So the result does
/// not depend on how the frames come, and long runs of them waste least.
class LookAhead {
 public:
  /// `network` must outlive this.
  LookAhead(const Model::Impl::Ahead& network, bool finds_dryness)
      : network_(&network), finds_dryness_(finds_dryness) {}

  [[nodiscard]] int delay_hops() const { return network_->reach(); }

  /// Takes the next frames and the causal network's steps for them. Puts the corrected frames of
  /// `delay_hops()` earlier in their place; where that is before the start, a frame stays.
  void run(std::span<NetworkFrame> frames, const Matrix& steps);

 private:
  const Model::Impl::Ahead* network_;
  bool finds_dryness_;
  std::vector<NetworkFrame> past_;
  Matrix past_steps_;
};

}  // namespace earshot::enhance
