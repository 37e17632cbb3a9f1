#pragma once

#include "earshot/enhance/enhancer.hpp"
#include "enhance/denoiser_network.hpp"
#include "nn/eigen_backend.hpp"

namespace earshot::enhance {

struct Model::Impl {
  explicit Impl(nn::WeightFile file) : network(file, DenoiserShape::read(file)) {}

  DenoiserNetwork<nn::Coarse<nn::StreamBackend>> network;
};

}  // namespace earshot::enhance
