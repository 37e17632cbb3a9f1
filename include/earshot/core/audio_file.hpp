#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "earshot/core/audio_source.hpp"

namespace earshot {

/// How a file stores its samples, and what it says about them. Take it from a reader to write a result like
/// its input.
struct Encoding {
  int sndfile_format = 0;  ///< libsndfile's container and sample format; 0 asks for the most precise.
  int bit_rate = 0;        ///< Of a lossy file, in bits a second for each channel.
  /// The loudspeakers of the channels, as WAV's channel mask; 0 if they have none.
  std::uint32_t channel_mask = 0;
  /// By FFmpeg's names, such as "title". "time_reference" is the timecode of Broadcast WAV, in samples.
  std::map<std::string, std::string> tags;
};

/// Whether the extension of `path`, in any case, is that of a recording: .wav, .mp3, .m4a, .mp4 and so on.
bool has_audio_extension(const std::filesystem::path& path);

/// Whether it is also one that `AudioWriter` writes, as .m4a and .mp4 are not.
bool has_writable_extension(const std::filesystem::path& path);

/// Whether the extension of `path` is that of headerless samples: .raw or .pcm.
bool is_headerless(const std::filesystem::path& path);

/// The files under `folder`, at any depth and through links, that are not hidden and have an audio extension.
/// They are in sorted order.
std::vector<std::filesystem::path> audio_files_under(const std::filesystem::path& folder);

struct ReadOptions {
  /// The layout of headerless input, which holds 16-bit little-endian samples.
  std::optional<AudioFormat> raw;
  /// Copy a pipe to a temporary file first, so that `rewind` works on it.
  bool spool_pipe = false;
  /// Is asked while a pipe is read. Once it returns true, the recording ends with what has arrived.
  std::function<bool()> stop_pipe;
};

/// Reads a file, or standard input for "-". Throws on a file that is unreadable, cut short or holds NaN.
/// For lossy audio, and audio in video, it starts the programs `ffprobe` and `ffmpeg`.
class AudioReader final : public AudioSource {
 public:
  explicit AudioReader(const std::filesystem::path& path, const ReadOptions& options = {});
  ~AudioReader() override;

  [[nodiscard]] AudioFormat format() const override;
  [[nodiscard]] std::optional<std::int64_t> frames() const override;
  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override;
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
/// The extension picks the container. The sample format, the bit rate and the tags are those of `like` if the
/// container has them. MP3, Vorbis and Opus are written by the program `ffmpeg`. Standard output carries WAV,
/// or headerless samples if `like` is headerless.
class AudioWriter {
 public:
  /// A WAV file becomes RF64 if it passes 4 GB, provided that `frames`, its expected length, is that long, or
  /// is unknown for an input that is no WAV.
  AudioWriter(const std::filesystem::path& path, AudioFormat format, const Encoding& like = {},
              std::optional<std::int64_t> frames = 0);
  AudioWriter(const AudioWriter&) = delete;
  AudioWriter& operator=(const AudioWriter&) = delete;
  ~AudioWriter();

  void write(std::span<const float> interleaved);
  /// Ends the file under its hidden name, which it returns. Finish all files of a set before committing any.
  const std::filesystem::path& finish();
  void commit();
  /// How many samples were past full scale in a format that cannot hold them.
  [[nodiscard]] std::int64_t clipped_samples() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

Audio read_audio(const std::filesystem::path& path, const ReadOptions& options = {});
void write_audio(const std::filesystem::path& path, const Audio& audio, const Encoding& like = {});

}  // namespace earshot
