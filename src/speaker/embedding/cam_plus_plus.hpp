#pragma once

#include <memory>
#include <string_view>

#include "speaker/embedding/encoder.hpp"

namespace earshot::speaker {

/// Of campplus_cn_en_common.pt, in iic/speech_campplus_sv_zh_en_16k-common_advanced on ModelScope.
inline constexpr std::string_view kCamPlusPlusSha256 =
    "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199";

/// The encoder in the bytes of that file. Wang et al., "CAM++: A Fast and Efficient Network for Speaker
/// Verification Using Context-Aware Masking".
std::unique_ptr<Encoder> load_cam_plus_plus(std::string_view bytes);

}  // namespace earshot::speaker
