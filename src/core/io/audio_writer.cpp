#include <algorithm>

#include "core/io/containers.hpp"
#include "core/io/file_errors.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"

namespace earshot {
namespace {

constexpr std::int64_t kMax32BitBytes = 0xFFFF0000;

bool holds_floats(int format) {
  const int samples = format & SF_FORMAT_SUBMASK;
  return samples == SF_FORMAT_FLOAT || samples == SF_FORMAT_DOUBLE;
}

/// A WAV header whose lengths say "unknown". libsndfile writes no WAV to a pipe.
std::string streaming_wav_header(const SF_INFO& info) {
  const auto number = [](std::uint32_t value, int bytes) {
    std::string little_endian;
    for (; bytes > 0; --bytes, value >>= 8U) little_endian += static_cast<char>(value & 0xFFU);
    return little_endian;
  };
  const std::string unknown = number(0xFFFFFFFFU, 4);
  const int frame_bytes = sample_bytes(info.format) * info.channels;
  return "RIFF" + unknown + "WAVEfmt " + number(16, 4) + number(holds_floats(info.format) ? 3 : 1, 2) +
         number(info.channels, 2) + number(info.samplerate, 4) + number(info.samplerate * frame_bytes, 4) +
         number(frame_bytes, 2) + number(8 * sample_bytes(info.format), 2) + "data" + unknown;
}

}  // namespace

class AudioWriter::Impl {
 public:
  Impl(const std::filesystem::path& path, AudioFormat format, Encoding like,
       std::optional<std::int64_t> frames)
      : path_(path),
        file_(path),
        info_{
            .samplerate = format.sample_rate_hz, .channels = format.channels, .format = like.sndfile_format} {
    if (file_.is_stream()) {
      open_stream();
    } else {
      naming(path, [&] {
        info_.format = format_for_file(path, info_);
        const bool may_overflow = frames
                                      ? *frames * info_.channels * sample_bytes(info_.format) > kMax32BitBytes
                                      : (like.sndfile_format & SF_FORMAT_TYPEMASK) == SF_FORMAT_RAW;
        const bool grows = may_overflow && is_wav(info_.format) && sample_bytes(info_.format) > 0;
        if (grows) info_.format = SF_FORMAT_RF64 | (info_.format & SF_FORMAT_SUBMASK);
        sound_ = open_sndfile(file_.descriptor(), SFM_WRITE, info_);
        if (grows) sf_command(sound_.get(), SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
      });
    }
    sf_command(sound_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);  // it holds the time of day
    sf_command(sound_.get(), SFC_SET_CLIPPING, nullptr, SF_TRUE);         // scales by 2ⁿ, as reading does
  }

  void write(std::span<const float> samples) {
    if (!holds_floats(info_.format)) samples = clamp(samples);
    written_bytes_ += std::ssize(samples) * sample_bytes(info_.format);

    const bool has_32_bit_lengths = is_wav(info_.format) || container() == SF_FORMAT_AIFF;
    if (has_32_bit_lengths && written_bytes_ > kMax32BitBytes) {
      fail(path_.string(), ": the result passes the 4 GB that this format holds; write .rf64 or .flac");
    }
    if (sf_write_float(sound_.get(), samples.data(), std::ssize(samples)) != std::ssize(samples)) {
      fail(path_.string(),
           ": cannot write it: ", file_.is_stream() ? system_reason() : sf_strerror(sound_.get()));
    }
  }

  void commit() {
    // A FLAC file gets its header with its first samples.
    if (written_bytes_ == 0 && container() == SF_FORMAT_FLAC)
      sf_command(sound_.get(), SFC_UPDATE_HEADER_NOW, nullptr, 0);
    if (const int error = sf_close(sound_.release())) {
      fail(path_.string(), ": cannot write it: ", sf_error_number(error));
    }
    file_.commit();
  }

  std::int64_t clipped = 0;

 private:
  [[nodiscard]] int container() const { return info_.format & SF_FORMAT_TYPEMASK; }

  /// Headerless samples through virtual I/O, since libsndfile takes a descriptor's offset for an embedded
  /// file.
  void open_stream() {
    const bool headerless = container() == SF_FORMAT_RAW;
    info_.format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | samples_for_stream(info_.format);
    if (!headerless) file_.write(streaming_wav_header(info_));
    SF_VIRTUAL_IO io{.get_filelen = [](void*) -> sf_count_t { return 0; },
                     .seek = [](sf_count_t, int, void*) -> sf_count_t { return 0; },
                     .write = [](const void* bytes, sf_count_t count, void* file) -> sf_count_t {
                       try {
                         static_cast<PendingFile*>(file)->write(
                             {static_cast<const char*>(bytes), static_cast<std::size_t>(count)});
                         return count;
                       } catch (const Error&) {
                         return 0;
                       }
                     },
                     .tell = [](void*) -> sf_count_t { return 0; }};
    sound_.reset(sf_open_virtual(&io, SFM_WRITE, &info_, &file_));
  }

  /// libsndfile's own clipping does not cover µ-law and A-law.
  std::span<const float> clamp(std::span<const float> samples) {
    clamped_.resize(samples.size());
    clipped += std::ranges::count_if(samples, [](float sample) { return std::abs(sample) > 1; });
    std::ranges::transform(samples, clamped_.begin(),
                           [](float sample) { return std::clamp(sample, -1.F, 1.F); });
    return clamped_;
  }

  std::filesystem::path path_;
  PendingFile file_;
  SF_INFO info_;
  Sndfile sound_;
  std::vector<float> clamped_;
  std::int64_t written_bytes_ = 0;
};

AudioWriter::AudioWriter(const std::filesystem::path& path, AudioFormat format, Encoding like,
                         std::optional<std::int64_t> frames)
    : impl_(std::make_unique<Impl>(path, format.checked(), like, frames)) {}

AudioWriter::~AudioWriter() = default;

void AudioWriter::write(std::span<const float> interleaved) { impl_->write(interleaved); }

void AudioWriter::commit() { impl_->commit(); }

std::int64_t AudioWriter::clipped_samples() const { return impl_->clipped; }

void write_audio(const std::filesystem::path& path, const Audio& audio, Encoding like) {
  MemorySource source(audio);
  AudioWriter writer(path, audio.format, like, audio.frames());
  drain(source, [&](std::span<const float> block) { writer.write(block); });
  writer.commit();
}

}  // namespace earshot
