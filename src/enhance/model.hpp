#pragma once

#include "earshot/enhance/enhancer.hpp"
#include "enhance/denoiser_network.hpp"
#include "nn/eigen_backend.hpp"

namespace earshot::enhance {

struct Model::Impl {
  using Network = DenoiserNetwork<nn::Coarse<nn::StreamBackend>>;

  explicit Impl(nn::WeightFile file) : network(file, DenoiserShape::read(file)) {}

  Network network;
};

}  // namespace earshot::enhance
