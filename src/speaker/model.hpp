#pragma once

#include "core/parallel/lazy.hpp"
#include "earshot/speaker/embedding.hpp"
#include "speaker/embedding/calibration.hpp"
#include "speaker/embedding/encoder.hpp"

namespace earshot::speaker {

struct Model::Impl {
  Impl(std::size_t hash, Calibration measured, std::function<std::shared_ptr<const Encoder>()> unpack)
      : fingerprint(hash), calibration(measured), lazy_encoder(std::move(unpack)) {}

  std::size_t fingerprint;  ///< A hash of its file, or 0 if it is built in.
  Calibration calibration;
  Lazy<std::shared_ptr<const Encoder>> lazy_encoder;

  [[nodiscard]] const Encoder& encoder() const { return **lazy_encoder; }
};

}  // namespace earshot::speaker
