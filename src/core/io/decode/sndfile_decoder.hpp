#pragma once

#include "core/io/decode/decoder.hpp"
#include "core/io/descriptor.hpp"

namespace earshot {

/// Null unless the file holds PCM or a lossless format that libsndfile reads.
std::unique_ptr<Decoder> open_lossless(const Descriptor& file);

}  // namespace earshot
