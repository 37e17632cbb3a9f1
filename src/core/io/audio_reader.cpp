#include <fcntl.h>
#include <unistd.h>

#include "core/io/decode/ffmpeg_decoder.hpp"
#include "core/io/decode/pcm_decoder.hpp"
#include "core/io/decode/sndfile_decoder.hpp"
#include "core/io/file_errors.hpp"
#include "core/io/formats/declared_length.hpp"
#include "core/io/formats/signatures.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<Decoder> open_samples(Descriptor file, WavHeader header) {
  lseek(file.get(), std::ssize(header.bytes), SEEK_SET);
  return std::make_unique<PcmDecoder>(ByteStream(std::move(file)), std::move(header));
}

/// `path` is empty for a file that has no name.
std::unique_ptr<Decoder> open_file(Descriptor file, const fs::path& path) {
  if (file.size() == 0) fail("cannot read it as audio: it is empty");
  check_declared_length(file);
  WavHeader header = read_wav_header(file);
  if (header.data_bytes)
    check_wav_end(header, file.read_at(std::ssize(header.bytes) + *header.data_bytes, kWavEndBytes));
  header.pads_24_bits = header.pads_24_bits && has_low_24_bits(file, header);
  if (header.is_whole && header.is_pcm && (header.pads_24_bits || !header.data_bytes))
    return open_samples(std::move(file), std::move(header));
  if (header.is_whole ? header.is_pcm : !has_lossy_signature(header.bytes)) {
    if (std::unique_ptr<Decoder> decoder = open_lossless(file)) return decoder;
  }
  if (is_headerless(path) && !has_audio_signature(header.bytes))
    fail("it has no header, so its rate and channels must be given, as with --raw 16000,1");
  return open_with_ffmpeg(std::move(file), path, Ending::kAsDeclared);
}

std::unique_ptr<Decoder> open_pipe(ByteStream bytes, const ReadOptions& options) {
  if (options.raw)
    return std::make_unique<PcmDecoder>(options.spool_pipe ? ByteStream(bytes.spool("")) : std::move(bytes),
                                        *options.raw);
  WavHeader header = read_wav_header([&](std::size_t count) { return bytes.read(count); });
  const bool is_pcm = header.is_whole && header.is_pcm;
  if (is_pcm && !options.spool_pipe) return std::make_unique<PcmDecoder>(std::move(bytes), std::move(header));
  if (!has_audio_signature(header.bytes))
    fail(
        "cannot read it as audio: it starts with no known header. A pipe carries WAV or raw PCM, or a whole "
        "file.");
  Descriptor copy = bytes.spool(header.bytes);
  if (!bytes.was_stopped()) return open_file(std::move(copy), {});
  if (!is_pcm) return open_with_ffmpeg(std::move(copy), {}, Ending::kAnywhere);
  header.data_bytes.reset();
  return open_samples(std::move(copy), std::move(header));
}

std::unique_ptr<Decoder> open_decoder(const fs::path& path, const ReadOptions& options) {
  Descriptor source(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (source.get() < 0) fail("cannot read it: ", system_reason());
  std::error_code unknown;
  if (path != "-" && fs::is_directory(path, unknown)) fail("it is a folder");
  if (!source.is_file()) return open_pipe(ByteStream(std::move(source), options.stop_pipe), options);
  if (options.raw) return std::make_unique<PcmDecoder>(ByteStream(std::move(source)), *options.raw);
  if (lseek(source.get(), 0, SEEK_CUR) != 0) return open_pipe(ByteStream(std::move(source)), options);
  // A name such as /dev/fd/3 would mean another file to FFmpeg.
  return open_file(std::move(source), path == "-" ? fs::path() : fs::canonical(path, unknown));
}

}  // namespace

class AudioReader::Impl {
 public:
  fs::path path;
  std::unique_ptr<Decoder> decoder;
};

AudioReader::AudioReader(const fs::path& path, const ReadOptions& options)
    : impl_(std::make_unique<Impl>(Impl{path, naming(path, [&] { return open_decoder(path, options); })})) {}

AudioReader::~AudioReader() = default;

AudioFormat AudioReader::format() const { return impl_->decoder->format(); }

std::optional<std::int64_t> AudioReader::frames() const { return impl_->decoder->frames(); }

std::optional<std::int64_t> AudioReader::expected_frames() const { return impl_->decoder->expected_frames(); }

bool AudioReader::is_live() const { return impl_->decoder->is_live(); }

Encoding AudioReader::encoding() const { return impl_->decoder->encoding(); }

std::span<float> AudioReader::read(std::span<float> buffer) {
  return naming(impl_->path, [&] {
    const std::span<float> samples = impl_->decoder->read(buffer);
    check_samples(samples);
    return samples;
  });
}

void AudioReader::rewind() {
  naming(impl_->path, [&] { impl_->decoder->rewind(); });
}

Audio read_audio(const fs::path& path, const ReadOptions& options) {
  AudioReader reader(path, options);
  Audio audio{.format = reader.format()};
  drain(reader, append_to(audio.samples));
  return audio;
}

}  // namespace earshot
