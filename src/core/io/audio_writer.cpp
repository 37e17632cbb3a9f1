#include <algorithm>

#include "core/io/encode/encoder.hpp"
#include "core/io/file_errors.hpp"
#include "core/io/formats/containers.hpp"
#include "core/io/formats/metadata.hpp"
#include "core/io/formats/wav_header.hpp"

namespace earshot {

class AudioWriter::Impl {
 public:
  Impl(const std::filesystem::path& path, AudioFormat format, const Encoding& like,
       std::optional<std::int64_t> frames)
      : file(path), path_(path) {
    naming(path, [&] { file.is_stream() ? open_stream(format, like) : open_file(format, like, frames); });
  }

  void write(std::span<const float> samples) {
    if (!encoder_) fail(path_.string(), ": it is finished, and takes no more samples");
    naming(path_, [&] { encoder_->write(holds_floats(format_) ? samples : clamp(samples)); });
  }

  void finish() {
    if (encoder_) naming(path_, [&] { encoder_->finish(); });
    encoder_.reset();
  }

  PendingFile file;
  std::int64_t clipped = 0;

 private:
  /// libsndfile writes no WAV to a pipe, so it gets only the samples.
  void open_stream(AudioFormat format, const Encoding& like) {
    format_ = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | samples_for_stream(like.sndfile_format);
    if (container_of(like.sndfile_format) != SF_FORMAT_RAW)
      file.write(streaming_wav_header(format, format_,
                                      format.channels > 2 ? channel_mask_for(like, format.channels) : 0));
    encoder_ = sndfile_encoder(file, format, format_, {}, false);
  }

  void open_file(AudioFormat format, const Encoding& like, std::optional<std::int64_t> frames) {
    format_ = format_for_file(path_, format, like);
    const bool may_pass_4_gb = frames ? *frames * format.channels * sample_bytes(format_) > kMax32BitBytes
                                      : !is_wav(like.sndfile_format);
    const bool is_lossy = container_of(format_) == SF_FORMAT_OGG || container_of(format_) == SF_FORMAT_MPEG;
    encoder_ = is_lossy ? ffmpeg_encoder(file, format, format_, like)
                        : sndfile_encoder(file, format, format_, like, may_pass_4_gb);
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
  int format_ = 0;
  std::unique_ptr<Encoder> encoder_;
  std::vector<float> clamped_;
};

AudioWriter::AudioWriter(const std::filesystem::path& path, AudioFormat format, const Encoding& like,
                         std::optional<std::int64_t> frames)
    : impl_(std::make_unique<Impl>(path, format.checked(), like, frames)) {}

AudioWriter::~AudioWriter() = default;

void AudioWriter::write(std::span<const float> interleaved) { impl_->write(interleaved); }

const std::filesystem::path& AudioWriter::finish() {
  impl_->finish();
  return impl_->file.hidden_path();
}

void AudioWriter::commit() {
  impl_->finish();
  impl_->file.commit();
}

std::int64_t AudioWriter::clipped_samples() const { return impl_->clipped; }

void write_audio(const std::filesystem::path& path, const Audio& audio, const Encoding& like) {
  MemorySource source(audio);
  AudioWriter writer(path, audio.format, like, audio.frames());
  drain(source, [&](std::span<const float> block) { writer.write(block); });
  writer.commit();
}

}  // namespace earshot
