#pragma once

#include "core/io/decode/byte_stream.hpp"
#include "core/io/decode/decoder.hpp"
#include "core/io/formats/containers.hpp"
#include "core/io/formats/wav_header.hpp"

namespace earshot {

/// Reads little-endian PCM in order, so it needs no length and takes a pipe.
class PcmDecoder final : public Decoder {
 public:
  /// Headerless 16-bit samples.
  PcmDecoder(ByteStream bytes, AudioFormat format);
  /// The samples after `header`, where `bytes` stands.
  PcmDecoder(ByteStream bytes, WavHeader header);

  [[nodiscard]] bool is_live() const override { return start_ < 0; }
  std::span<float> read(std::span<float> buffer) override;
  void rewind() override;

 private:
  void open(int samples);
  sf_count_t read_padded(std::span<float> buffer, sf_count_t frames);

  ByteStream bytes_;
  WavHeader header_;
  std::int64_t start_ = -1;  ///< Of the samples in a file.
  Sndfile sound_;
  std::exception_ptr failure_;  ///< On its way through libsndfile.
  std::int64_t position_ = 0;
  bool has_ended_ = false;
  std::vector<int> padded_;
};

/// Whether a file that `pads_24_bits` has its samples in the low three bytes, as ALSA does. Other writers
/// put them in the high ones, or mean floats.
bool has_low_24_bits(const Descriptor& file, const WavHeader& header);

}  // namespace earshot
