#include "core/io/decode/ffmpeg_decoder.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/io/decode/ffmpeg_probe.hpp"
#include "core/io/decode/pcm_decoder.hpp"
#include "core/io/ffmpeg_process.hpp"
#include "core/io/formats/ogg_pages.hpp"
#include "core/text/text.hpp"

namespace earshot {
namespace {

/// A recording up to this size is decoded once, when it is opened. So its length is known, and a further pass
/// does not start FFmpeg again.
constexpr std::size_t kMaxKeptSamples = 4 << 20;
/// A declared length may count the codec's delay and padding, which take 0.22 s in MP3 at 8 kHz.
constexpr double kLengthToleranceS = 0.3;
/// FFmpeg fills a longer gap between timestamps with silence.
constexpr double kLeastGapS = 0.1;

class FfmpegDecoder final : public Decoder {
 public:
  FfmpegDecoder(Descriptor file, const std::filesystem::path& path, Ending ending)
      : file_(std::move(file)), is_whole_(ending == Ending::kAsDeclared), ogg_(summarize_ogg(file_)) {
    if (is_whole_ && ogg_ && ogg_->is_cut_short) fail("it is cut short: its last Ogg page is not whole");
    if (ogg_ && ogg_->format && ogg_->end_seconds == 0) {  // FFmpeg opens no file without audio
      format_ = ogg_->format->checked();
      frames_ = 0;
      return;
    }
    probe_ = probe(file_, path);
    encoding_ = probe_.encoding;
    command_ = command_for(path);
    start();
    format_ = samples_->format();
    encoding_.channel_mask = format_.channels > 2 ? samples_->encoding().channel_mask : 0;
    std::vector<float> block(4096UL * format_.channels);
    while (process_ && kept_.size() < kMaxKeptSamples) append_to(kept_)(decode(block));
    if (!process_) frames_ = decoded_;
  }

  [[nodiscard]] std::optional<std::int64_t> expected_frames() const override {
    return frames_ ? *frames_ : std::llround(probe_.seconds * format_.sample_rate_hz);
  }

  std::span<float> read(std::span<float> buffer) override {
    buffer = buffer.first(buffer.size() - buffer.size() % format_.channels);
    const std::size_t count = std::min(buffer.size(), kept_.size() - position_);
    std::copy_n(kept_.begin() + static_cast<std::ptrdiff_t>(position_), count, buffer.begin());
    position_ += count;
    return buffer.first(count + (count < buffer.size() ? decode(buffer.subspan(count)).size() : 0));
  }

  void rewind() override {
    position_ = 0;
    if (std::cmp_equal(decoded_ * format_.channels, kept_.size())) return;
    kept_ = std::vector<float>();
    start();
  }

 private:
  /// Whether the container places each packet in time, as one for video does.
  [[nodiscard]] bool has_timestamps() const {
    return std::ranges::any_of(std::array{"asf", "avi", "flv", "matroska", "mov", "mpeg", "mxf"},
                               [&](const char* name) { return probe_.container.starts_with(name); });
  }

  [[nodiscard]] std::vector<std::string> command_for(const std::filesystem::path& path) const {
    std::vector<std::string> command{"ffmpeg", "-nostdin", "-v", "error"};
    const auto add = [&](const std::vector<std::string>& words) {
      std::ranges::copy(words, std::back_inserter(command));
    };
    // Other formats are joined end to end, or tapped midway, so that not all in them is audio. Damage to them
    // shows in their length.
    if (is_whole_ && has_timestamps() && !probe_.container.starts_with("mpeg")) add({"-xerror"});
    add(ffmpeg_input(path));
    add({"-map", "0:" + std::to_string(probe_.stream), "-map_metadata", "-1"});
    // Times stay those of the picture where a call dropped out, or the sound starts late.
    if (has_timestamps())
      add({"-af", std::string("aresample=async=1") + (probe_.start_s > kLeastGapS ? ":first_pts=0" : "")});
    if (ogg_ && ogg_->format) add({"-ar", std::to_string(ogg_->format->checked().sample_rate_hz)});
    add({"-c:a", "pcm_f32le", "-f", "wav", "pipe:1"});
    return command;
  }

  void start() {
    process_.emplace(command_, &file_);
    decoded_ = 0;
    ByteStream bytes(process_->output().duplicate());
    WavHeader header = read_wav_header([&](std::size_t count) { return bytes.read(count); });
    if (!header.is_whole) {
      process_->wait();
      fail("cannot read it as audio: ", process_->reason());
    }
    samples_.emplace(std::move(bytes), std::move(header));
  }

  std::span<float> decode(std::span<float> buffer) {
    if (!process_) return {};
    const std::int64_t count = std::ssize(samples_->read(buffer)) / format_.channels;
    // FFmpeg leaves the padding on Vorbis that has a single page of audio.
    const double end =
        ogg_ && ogg_->end_seconds ? std::round(*ogg_->end_seconds * format_.sample_rate_hz) : INFINITY;
    const auto frames =
        static_cast<std::int64_t>(std::min(static_cast<double>(count), end - static_cast<double>(decoded_)));
    decoded_ += frames;
    if (count < std::ssize(buffer) / format_.channels) finish();
    return buffer.first(frames * format_.channels);
  }

  void finish() {
    const bool succeeded = process_->wait();
    if (is_whole_) check_length();
    if (!succeeded) fail("it is damaged: ", process_->reason());
    process_.reset();
  }

  void check_length() const {
    const double seconds = static_cast<double>(decoded_) / format_.sample_rate_hz;
    const double declared_s = ogg_ ? ogg_->least_seconds : probe_.declares_seconds ? probe_.seconds : 0;
    if (seconds < declared_s - kLengthToleranceS) {
      fail("it is cut short or damaged: it holds ", fixed(seconds, 1), " of the ", fixed(declared_s, 1),
           " s that it declares");
    }
    if (process_->messages().find("File ended prematurely") != std::string::npos) fail("it is cut short");
  }

  Descriptor file_;
  bool is_whole_;
  std::optional<OggSummary> ogg_;
  Probe probe_;
  std::vector<std::string> command_;
  std::optional<FfmpegProcess> process_;  ///< Empty after the last sample.
  std::optional<PcmDecoder> samples_;
  std::int64_t decoded_ = 0;  ///< In frames.
  std::vector<float> kept_;   ///< The first samples.
  std::size_t position_ = 0;  ///< In `kept_`.
};

}  // namespace

std::unique_ptr<Decoder> open_with_ffmpeg(Descriptor file, const std::filesystem::path& path, Ending ending) {
  return std::make_unique<FfmpegDecoder>(std::move(file), path, ending);
}

}  // namespace earshot
