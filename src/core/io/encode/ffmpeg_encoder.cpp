#include <fcntl.h>

#include <algorithm>
#include <array>

#include "core/io/encode/encoder.hpp"
#include "core/io/ffmpeg_process.hpp"
#include "core/io/formats/containers.hpp"
#include "core/io/formats/lame_tag.hpp"
#include "core/io/formats/metadata.hpp"
#include "core/io/formats/wav_header.hpp"
#include "core/io/scratch_file.hpp"
#include "core/text/text.hpp"

namespace earshot {
namespace {

using Words = std::vector<std::string>;

void check_rate(const char* codec, int rate_hz, std::initializer_list<int> rates_hz) {
  if (std::ranges::count(rates_hz, rate_hz) > 0) return;
  std::string listed;
  for (const int allowed : rates_hz) listed += (listed.empty() ? "" : ", ") + std::to_string(allowed);
  fail(codec, " holds only ", listed, " Hz, and this has ", rate_hz, "; write .ogg, .flac or .wav");
}

// In these, `bit_rate` is for each channel, and 0 asks for a high quality.

Words mp3_options(AudioFormat format, int bit_rate) {
  check_rate("MP3", format.sample_rate_hz, {8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000});
  if (format.channels > 2)
    fail("MP3 holds up to 2 channels, and this has ", format.channels, "; write .ogg, .flac or .wav");
  if (bit_rate == 0) return {"-c:a", "libmp3lame", "-q:a", "2", "-f", "mp3"};
  return {"-c:a", "libmp3lame", "-b:a", std::to_string(std::clamp(bit_rate, 8000, 320000) * format.channels),
          "-f",   "mp3"};
}

Words vorbis_options(AudioFormat format, int bit_rate) {
  struct Range {
    int below_hz;
    int least;
    int most;
  };
  // libvorbis takes no other bit rates, and none above 50 kHz.
  constexpr std::array<Range, 5> kRanges{{{9001, 8000, 32000},
                                          {15001, 12000, 44000},
                                          {26001, 16000, 86000},
                                          {40001, 30000, 190000},
                                          {50001, 32000, 240000}}};
  const auto* range = std::ranges::upper_bound(kRanges, format.sample_rate_hz, {}, &Range::below_hz);
  if (bit_rate == 0 || range == kRanges.end()) return {"-c:a", "libvorbis", "-q:a", "4", "-f", "ogg"};
  return {"-c:a", "libvorbis",
          "-b:a", std::to_string(std::clamp(bit_rate, range->least, range->most) * format.channels),
          "-f",   "ogg"};
}

Words opus_options(AudioFormat format, int bit_rate) {
  check_rate("Opus", format.sample_rate_hz, {8000, 12000, 16000, 24000, 48000});
  const int each = bit_rate == 0 ? 64000 : std::clamp(bit_rate, 6000, 256000);
  return {"-c:a",
          "libopus",
          "-b:a",
          std::to_string(each * format.channels),
          "-mapping_family",
          standard_channel_mask(format.channels) == 0 ? "255" : "-1",
          "-f",
          "ogg"};
}

/// The tags as an ffmetadata file, which has room for any text and keeps it off the command line.
std::string to_ffmetadata(const Encoding& like) {
  const auto escaped = [](const std::string& text) {
    std::string result;
    for (const char letter : as_utf8(text)) {
      if (std::string_view("=;#\\\n\r[").find(letter) != std::string_view::npos) result += '\\';
      result += letter;
    }
    return result;
  };
  std::string text = ";FFMETADATA1\n";
  for (const auto& [name, value] : like.tags) text += escaped(name) + "=" + escaped(value) + "\n";
  return text;
}

class FfmpegEncoder final : public Encoder {
 public:
  FfmpegEncoder(const PendingFile& file, AudioFormat format, const Words& codec, const Encoding& like)
      : file_(file), format_(format), is_mp3_(codec.back() == "mp3") {
    write_file(tags_.path(), to_ffmetadata(like));
    Words command{"ffmpeg",
                  "-nostdin",
                  "-v",
                  "error",
                  "-y",
                  "-f",
                  "wav",
                  "-ignore_length",
                  "1",
                  "-i",
                  "pipe:0",
                  "-f",
                  "ffmetadata",
                  "-i",
                  "file:" + tags_.path().string(),
                  "-map_metadata",
                  "1",
                  "-fflags",
                  "+bitexact"};
    std::ranges::copy(codec, std::back_inserter(command));
    command.push_back("file:" + file.hidden_path().string());
    process_.emplace(command);
    send(streaming_wav_header(format, SF_FORMAT_FLOAT, standard_channel_mask(format.channels)));
  }

  void write(std::span<const float> samples) override {
    send({reinterpret_cast<const char*>(samples.data()), samples.size_bytes()});
    samples_ += std::ssize(samples);
  }

  void finish() override {
    // Some errors in closing a file are only printed.
    if (!process_->wait() || !process_->messages().empty()) fail("cannot write it: ", process_->reason());
    if (is_mp3_)
      set_mp3_length(Descriptor(fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0)), samples_ / format_.channels,
                     format_.sample_rate_hz);
  }

 private:
  void send(std::string_view bytes) {
    if (process_->send(bytes)) return;
    process_->wait();
    fail("cannot write it: ", process_->reason());
  }

  const PendingFile& file_;
  AudioFormat format_;
  bool is_mp3_;
  std::int64_t samples_ = 0;
  ScratchFile tags_;
  std::optional<FfmpegProcess> process_;
};

}  // namespace

std::unique_ptr<Encoder> ffmpeg_encoder(PendingFile& file, AudioFormat format, int sndfile_format,
                                        const Encoding& like) {
  // A bit rate says little about the quality of another codec.
  const int bit_rate = samples_of(like.sndfile_format) == samples_of(sndfile_format) ? like.bit_rate : 0;
  const auto options = container_of(sndfile_format) == SF_FORMAT_MPEG ? mp3_options
                       : samples_of(sndfile_format) == SF_FORMAT_OPUS ? opus_options
                                                                      : vorbis_options;
  return std::make_unique<FfmpegEncoder>(file, format, options(format, bit_rate), like);
}

}  // namespace earshot
