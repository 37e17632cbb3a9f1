#pragma once

#include <memory>
#include <string_view>

#include "speaker/embedding/calibration.hpp"
#include "speaker/embedding/encoder.hpp"

namespace earshot::speaker {

/// As the program `speaker-calibration` measures it.
inline constexpr Calibration kCamPlusPlusCalibration{
    .chance_s = 1.30F, .verification = {0.432F, 20.1F}, .clustering = {0.730F, 15.7F}};

/// The encoder in campplus_cn_en_common.pt, of iic/speech_campplus_sv_zh_en_16k-common_advanced on
/// ModelScope. Throws if `bytes` have another SHA-256. Wang et al., "CAM++: A Fast and Efficient Network for
/// Speaker Verification Using Context-Aware Masking".
std::unique_ptr<Encoder> load_cam_plus_plus(std::string_view bytes);

}  // namespace earshot::speaker
