#pragma once

#include "earshot/enhance/enhancer.hpp"
#include "enhance/look_ahead_network.hpp"
#include "nn/eigen_backend.hpp"

namespace earshot::enhance {

struct Model::Impl {
  using Network = DenoiserNetwork<nn::Coarse<nn::StreamBackend>>;
  using Ahead = LookAheadNetwork<nn::Coarse<nn::EigenBackend>>;

  explicit Impl(nn::WeightFile file);

  DenoiserShape shape;
  Network network;
  std::optional<Ahead> ahead;
};

}  // namespace earshot::enhance
