#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "earshot/core/audio_source.hpp"

namespace earshot {

/// How a file stores its samples. Take it from a reader to write a result like its input.
struct Encoding {
  int sndfile_format = 0;  ///< libsndfile's container and sample format; 0 asks for the most precise.
};

/// Whether the extension of `path`, in any case, is that of an audio file: .wav, .flac, .mp3 and so on.
bool has_audio_extension(const std::filesystem::path& path);

/// The files under `folder`, at any depth, that are not hidden and have such an extension, or that of a
/// format which needs converting first, such as .m4a. They are in sorted order.
std::vector<std::filesystem::path> audio_files_under(const std::filesystem::path& folder);

struct ReadOptions {
  /// The layout of headerless input, which holds 16-bit little-endian samples.
  std::optional<AudioFormat> raw;
  /// Copy a pipe to a temporary file first, so that `rewind` works on it.
  bool spool_pipe = false;
};

/// Reads a file, or standard input for "-". Throws on a file that is unreadable, cut short or holds NaN.
class AudioReader final : public AudioSource {
 public:
  explicit AudioReader(const std::filesystem::path& path, const ReadOptions& options = {});
  ~AudioReader() override;

  [[nodiscard]] AudioFormat format() const override;
  [[nodiscard]] std::optional<std::int64_t> frames() const override;
  [[nodiscard]] bool is_live() const override;
  [[nodiscard]] Encoding encoding() const;
  std::span<float> read(std::span<float> buffer) override;
  void rewind() override;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Writes a file that appears only on `commit`, or streams to standard output for "-".
///
/// The extension picks the container. The sample format is that of `like` if the container has it.
/// Standard output carries WAV, or headerless samples if `like` is headerless.
class AudioWriter {
 public:
  /// A WAV file becomes RF64 if it passes 4 GB, provided that `frames`, its expected length, is that long, or
  /// is unknown for a headerless input.
  AudioWriter(const std::filesystem::path& path, AudioFormat format, Encoding like = {},
              std::optional<std::int64_t> frames = 0);
  AudioWriter(const AudioWriter&) = delete;
  AudioWriter& operator=(const AudioWriter&) = delete;
  ~AudioWriter();

  void write(std::span<const float> interleaved);
  void commit();
  /// How many samples were past full scale in a format that cannot hold them.
  [[nodiscard]] std::int64_t clipped_samples() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

Audio read_audio(const std::filesystem::path& path, const ReadOptions& options = {});
void write_audio(const std::filesystem::path& path, const Audio& audio, Encoding like = {});

}  // namespace earshot
