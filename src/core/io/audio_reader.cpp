#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include <cstring>

#include "core/io/containers.hpp"
#include "core/io/declared_length.hpp"
#include "core/io/file_errors.hpp"
#include "core/text/text.hpp"
#include "earshot/core/audio_file.hpp"

namespace earshot {
namespace {

File spool(std::FILE* pipe) {
  std::string name = (std::filesystem::temp_directory_path() / "earshot-XXXXXX").string();
  File copy(fdopen(mkstemp(name.data()), "w+b"));
  if (!copy) fail("cannot make a temporary file for the pipe: ", system_reason());
  unlink(name.c_str());
  std::vector<char> block(1 << 16);
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), pipe)) {
    if (std::fwrite(block.data(), 1, count, copy.get()) != count) break;
  }
  if (std::ferror(pipe) != 0 || std::ferror(copy.get()) != 0 || std::fflush(copy.get()) != 0) {
    fail("cannot copy the pipe to a temporary file: ", system_reason());
  }
  lseek(fileno(copy.get()), 0, SEEK_SET);
  return copy;
}

std::string converting_advice(const std::filesystem::path& path) {
  // The prefix keeps a colon or a leading dash in a name from meaning something to ffmpeg.
  const auto argument = [](const std::filesystem::path& file) {
    return shell_quoted("file:" + file.string());
  };
  const std::string converted =
      path.stem().string() + (has_audio_extension(path) ? "-converted.wav" : ".wav");
  return " To convert it: ffmpeg -i " + argument(path) + " " + argument(path.parent_path() / converted);
}

}  // namespace

class AudioReader::Impl {
 public:
  Impl(const std::filesystem::path& file_path, const ReadOptions& options)
      : path(file_path),
        file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb")) {
    struct stat status{};
    if (!file_ || fstat(fileno(file_.get()), &status) != 0) fail("cannot read it: ", system_reason());
    if (S_ISDIR(status.st_mode)) fail("it is a folder");
    const bool is_stream = is_pipe_ = !S_ISREG(status.st_mode);
    if (is_pipe_ && options.spool_pipe) {
      file_ = spool(file_.get());
      is_pipe_ = false;
    }
    if (options.raw) {
      info.samplerate = options.raw->checked().sample_rate_hz;
      info.channels = options.raw->channels;
      info.format = SF_FORMAT_RAW | SF_FORMAT_PCM_16 | SF_ENDIAN_LITTLE;
    }
    try {
      sound_ = open_sndfile(fileno(file_.get()), SFM_READ, info);
    } catch (const Error& error) {
      fail("cannot read it as audio: ", error.what(),
           is_stream ? " A pipe carries WAV or raw PCM." : converting_advice(path));
    }
    format = AudioFormat{info.samplerate, info.channels}.checked();
    declared = declared_frames(sound_.get(), info, is_pipe_);
    if (!is_pipe_ && declared > info.frames) fail_cut_short(info.frames);
    if (is_wav(info.format) && info.frames == 0 && samples_follow()) {
      fail("its header declares no data, though samples follow; the recorder did not finish the file");
    }
  }

  std::span<float> read(std::span<float> buffer) {
    const sf_count_t wanted = std::ssize(buffer) / info.channels;
    const sf_count_t count = sf_readf_float(sound_.get(), buffer.data(), wanted);
    position_ += count;
    if (count < wanted && position_ < declared) fail_cut_short(position_);
    if (sf_error(sound_.get()) != 0) fail("it is damaged: ", sf_strerror(sound_.get()));
    if (count < wanted && container() == SF_FORMAT_MPEG && mp3_frame_follows()) {
      fail("it is a variable-rate MP3 without a Xing header, whose end cannot be reached.",
           converting_advice(path));
    }
    const bool fills_header = position_ * info.channels * sample_bytes(info.format) >= kLeastUnknownBytes;
    if (count < wanted && is_wav(info.format) && !declared && fills_header && samples_follow()) {
      fail("it goes on past the 2 or 4 GB that its WAV header can declare; use RF64, or headerless samples");
    }
    const std::span<float> samples = buffer.first(count * info.channels);
    check_samples(samples);
    return samples;
  }

  void rewind() {
    if (position_ > 0 && sf_seek(sound_.get(), 0, SEEK_SET) != 0) fail("it cannot be read a second time");
    position_ = 0;
  }

  [[nodiscard]] bool is_pipe() const { return is_pipe_; }

  std::filesystem::path path;
  SF_INFO info{};
  AudioFormat format;
  std::optional<std::int64_t> declared;

 private:
  [[nodiscard]] int container() const { return info.format & SF_FORMAT_TYPEMASK; }
  [[noreturn]] void fail_cut_short(std::int64_t frames) const {
    fail("it is cut short: it holds ", frames, " of the ", declared.value_or(0),
         " frames that its header declares");
  }

  /// What libsndfile has not read yet, up to the four bytes of a tag.
  [[nodiscard]] std::string next_bytes() const {
    std::string bytes(4, '\0');
    bytes.resize(std::max<ssize_t>(::read(fileno(file_.get()), bytes.data(), bytes.size()), 0));
    return bytes;
  }

  [[nodiscard]] bool samples_follow() const {
    const std::string next = next_bytes();
    return !next.empty() && next != "LIST" && next != "id3 " && next != "ID3 ";
  }

  [[nodiscard]] bool mp3_frame_follows() const { return next_bytes().starts_with('\xFF'); }

  File file_;
  Sndfile sound_;
  bool is_pipe_ = false;
  std::int64_t position_ = 0;
};

AudioReader::AudioReader(const std::filesystem::path& path, const ReadOptions& options)
    : impl_(naming(path, [&] { return std::make_unique<Impl>(path, options); })) {}

AudioReader::~AudioReader() = default;

AudioFormat AudioReader::format() const { return impl_->format; }

std::optional<std::int64_t> AudioReader::frames() const { return impl_->declared; }

bool AudioReader::is_live() const { return impl_->is_pipe(); }

Encoding AudioReader::encoding() const { return {impl_->info.format}; }

std::span<float> AudioReader::read(std::span<float> buffer) {
  return naming(impl_->path, [&] { return impl_->read(buffer); });
}

void AudioReader::rewind() {
  naming(impl_->path, [&] { impl_->rewind(); });
}

Audio read_audio(const std::filesystem::path& path, const ReadOptions& options) {
  AudioReader reader(path, options);
  Audio audio{.format = reader.format()};
  drain(reader, append_to(audio.samples));
  return audio;
}

}  // namespace earshot
