#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "core/io/encode/encoder.hpp"
#include "core/io/file_errors.hpp"
#include "core/io/formats/containers.hpp"
#include "core/io/formats/metadata.hpp"

namespace earshot {
namespace {

/// The steps from zero to full scale, or 0 for a format that is no linear integer.
float steps_of(int format) {
  const bool is_companded = samples_of(format) == SF_FORMAT_ULAW || samples_of(format) == SF_FORMAT_ALAW;
  if (is_companded || holds_floats(format) || sample_bytes(format) == 0) return 0;
  return std::ldexp(1.F, 8 * sample_bytes(format) - 1);
}

/// It does libsndfile's I/O itself, since libsndfile passes over errors in headers and in FLAC.
class SndfileEncoder final : public Encoder {
 public:
  SndfileEncoder(PendingFile& file, AudioFormat format, int sndfile_format, const Encoding& like,
                 bool may_pass_4_gb)
      : file_(file),
        info_{.samplerate = format.sample_rate_hz, .channels = format.channels, .format = sndfile_format} {
    const bool grows = may_pass_4_gb && is_wav(info_.format) && sample_bytes(info_.format) > 0;
    if (grows) info_.format = SF_FORMAT_RF64 | samples_of(info_.format);
    SF_VIRTUAL_IO io{.get_filelen = length, .seek = seek, .read = get, .write = put, .tell = [](void* self) {
                       return seek(0, SEEK_CUR, self);
                     }};
    sound_ = open_sndfile(io, this, SFM_WRITE, info_);
    if (grows) sf_command(sound_.get(), SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
    sf_command(sound_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);  // it holds the time of day
    sf_command(sound_.get(), SFC_SET_CLIPPING, nullptr, SF_TRUE);         // scales by 2ⁿ, as reading does
    write_metadata(sound_.get(), info_, like);
  }

  void write(std::span<const float> samples) override {
    written_bytes_ += std::ssize(samples) * sample_bytes(info_.format);
    const bool has_32_bit_lengths = is_wav(info_.format) || container_of(info_.format) == SF_FORMAT_AIFF;
    if (has_32_bit_lengths && written_bytes_ > kMax32BitBytes)
      fail("the result passes the 4 GB that this format holds; write .rf64 or .flac");
    // libsndfile rounds down when it clips.
    if (const float steps = steps_of(info_.format); steps > 0) {
      rounded_.resize(samples.size());
      std::ranges::transform(samples, rounded_.begin(), [steps, step = 1 / steps](float sample) {
        return std::nearbyint(sample * steps) * step;
      });
      samples = rounded_;
    }
    const bool took_all =
        sf_write_float(sound_.get(), samples.data(), std::ssize(samples)) == std::ssize(samples);
    check(took_all ? nullptr : sf_strerror(sound_.get()));
  }

  void finish() override {
    // A FLAC file gets its header with its first samples.
    if (written_bytes_ == 0 && container_of(info_.format) == SF_FORMAT_FLAC)
      sf_command(sound_.get(), SFC_UPDATE_HEADER_NOW, nullptr, 0);
    const int error = sf_close(sound_.release());
    check(error == 0 ? nullptr : sf_error_number(error));
  }

 private:
  void check(const char* sndfile_error) const {
    if (error_ != 0) fail("cannot write it: ", std::generic_category().message(error_));
    if (sndfile_error != nullptr) fail("cannot write it: ", sndfile_error);
  }

  static PendingFile& file_of(void* self) { return static_cast<SndfileEncoder*>(self)->file_; }
  static sf_count_t length(void* self) {
    struct stat status{};
    return file_of(self).is_stream() || fstat(file_of(self).descriptor(), &status) != 0 ? 0 : status.st_size;
  }
  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    return file_of(self).is_stream() ? 0 : lseek(file_of(self).descriptor(), offset, whence);
  }
  static sf_count_t get(void* bytes, sf_count_t count, void* self) {
    return std::max<sf_count_t>(::read(file_of(self).descriptor(), bytes, count), 0);
  }
  static sf_count_t put(const void* bytes, sf_count_t count, void* self) {
    if (write_all(file_of(self).descriptor(),
                  {static_cast<const char*>(bytes), static_cast<std::size_t>(count)}))
      return count;
    static_cast<SndfileEncoder*>(self)->error_ = errno;
    return 0;
  }

  PendingFile& file_;
  SF_INFO info_;
  int error_ = 0;
  std::int64_t written_bytes_ = 0;
  std::vector<float> rounded_;
  Sndfile sound_;
};

}  // namespace

std::unique_ptr<Encoder> sndfile_encoder(PendingFile& file, AudioFormat format, int sndfile_format,
                                         const Encoding& like, bool may_pass_4_gb) {
  return std::make_unique<SndfileEncoder>(file, format, sndfile_format, like, may_pass_4_gb);
}

}  // namespace earshot
