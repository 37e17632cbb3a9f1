#include "core/io/decode/pcm_decoder.hpp"

#include <unistd.h>

#include "core/io/formats/metadata.hpp"

namespace earshot {

PcmDecoder::PcmDecoder(ByteStream bytes, AudioFormat format) : bytes_(std::move(bytes)) {
  format_ = format.checked();
  encoding_.sndfile_format = SF_FORMAT_RAW | SF_FORMAT_PCM_16 | SF_ENDIAN_LITTLE;
  open(SF_FORMAT_PCM_16);
}

PcmDecoder::PcmDecoder(ByteStream bytes, WavHeader header)
    : bytes_(std::move(bytes)), header_(std::move(header)) {
  SF_INFO info{};
  const Sndfile described = open_sndfile(memory_file(header_.bytes), info);
  format_ = AudioFormat{info.samplerate, info.channels}.checked();
  encoding_ = encoding_of(described.get(), info);
  if (header_.pads_24_bits) encoding_.sndfile_format = container_of(info.format) | SF_FORMAT_PCM_24;
  open(header_.pads_24_bits ? SF_FORMAT_PCM_32 : samples_of(info.format));
}

void PcmDecoder::open(int samples) {
  if (sample_bytes(samples) == 0) fail("its samples are no PCM");
  const Descriptor& source = bytes_.descriptor();
  start_ = source.is_file() ? lseek(source.get(), 0, SEEK_CUR) : -1;
  const std::int64_t frame_bytes = std::int64_t{sample_bytes(samples)} * format_.channels;
  if (header_.data_bytes) {
    frames_ = *header_.data_bytes / frame_bytes;
  } else if (!is_live()) {
    frames_ = (source.size() - start_) / frame_bytes;
  }
  SF_VIRTUAL_IO io{.get_filelen = [](void*) -> sf_count_t { return SF_COUNT_MAX / 2; },
                   .seek = [](sf_count_t, int, void*) -> sf_count_t { return 0; },
                   .read = [](void* bytes, sf_count_t count, void* self) -> sf_count_t {
                     auto& decoder = *static_cast<PcmDecoder*>(self);
                     try {
                       return static_cast<sf_count_t>(
                           decoder.bytes_.read({static_cast<char*>(bytes), static_cast<std::size_t>(count)}));
                     } catch (...) {
                       decoder.failure_ = std::current_exception();
                       return 0;
                     }
                   },
                   .tell = [](void*) -> sf_count_t { return 0; }};
  SF_INFO info{.samplerate = format_.sample_rate_hz,
               .channels = format_.channels,
               .format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | samples};
  sound_ = open_sndfile(io, this, SFM_READ, info);
}

sf_count_t PcmDecoder::read_padded(std::span<float> buffer, sf_count_t frames) {
  padded_.resize(buffer.size());
  const sf_count_t count = sf_readf_int(sound_.get(), padded_.data(), frames);
  for (std::size_t at = 0; std::cmp_less(at, count * format_.channels); ++at)
    buffer[at] = static_cast<float>(padded_[at] << 8) * 0x1p-31F;
  return count;
}

std::span<float> PcmDecoder::read(std::span<float> buffer) {
  if (has_ended_) return {};
  const sf_count_t room = std::ssize(buffer) / format_.channels;
  const sf_count_t wanted = frames_ ? std::min(room, *frames_ - position_) : room;
  const sf_count_t count = header_.pads_24_bits ? read_padded(buffer, wanted)
                                                : sf_readf_float(sound_.get(), buffer.data(), wanted);
  if (failure_) std::rethrow_exception(failure_);
  position_ += count;
  has_ended_ = count < wanted || (count == 0 && room > 0);
  if (has_ended_ && bytes_.was_stopped() && position_ == 0) throw Cancelled();
  if (has_ended_ && !bytes_.was_stopped()) {
    check_all_read(position_);
    if (header_.data_bytes && is_live()) check_wav_end(header_, bytes_.read(kWavEndBytes));
  }
  return buffer.first(count * format_.channels);
}

void PcmDecoder::rewind() {
  if (position_ == 0) return;
  if (is_live() || lseek(bytes_.descriptor().get(), start_, SEEK_SET) < 0)
    fail("it cannot be read a second time");
  position_ = 0;
  has_ended_ = false;
}

bool has_low_24_bits(const Descriptor& file, const WavHeader& header) {
  constexpr std::int64_t kBlockBytes = 1 << 16;
  const std::int64_t start = std::ssize(header.bytes);
  const std::int64_t end = header.data_bytes ? start + *header.data_bytes : file.size();
  for (std::int64_t offset = start; offset < end; offset += kBlockBytes) {
    const std::string block = file.read_at(offset, std::min(kBlockBytes, end - offset));
    bool uses_low_byte = false;
    for (std::size_t at = 0; at + 4 <= block.size(); at += 4) {
      if (block[at + 3] != '\0' && block[at + 3] != '\xFF') return false;
      uses_low_byte = uses_low_byte || block[at] != '\0';
    }
    if (uses_low_byte) break;
  }
  return true;
}

}  // namespace earshot
