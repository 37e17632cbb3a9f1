#include "core/io/decode/sndfile_decoder.hpp"

#include <unistd.h>

#include "core/io/formats/containers.hpp"
#include "core/io/formats/metadata.hpp"

namespace earshot {
namespace {

class SndfileDecoder final : public Decoder {
 public:
  SndfileDecoder(Sndfile sound, const SF_INFO& info) : sound_(std::move(sound)) {
    format_ = AudioFormat{info.samplerate, info.channels}.checked();
    if (info.frames != SF_COUNT_MAX) frames_ = info.frames;
    encoding_ = encoding_of(sound_.get(), info);
  }

  std::span<float> read(std::span<float> buffer) override {
    const sf_count_t wanted = std::ssize(buffer) / format_.channels;
    const sf_count_t count = sf_readf_float(sound_.get(), buffer.data(), wanted);
    position_ += count;
    if (count < wanted) check_all_read(position_);
    if (sf_error(sound_.get()) != 0) fail("it is damaged: ", sf_strerror(sound_.get()));
    return buffer.first(count * format_.channels);
  }

  void rewind() override {
    if (position_ > 0 && sf_seek(sound_.get(), 0, SEEK_SET) != 0) fail("it cannot be read a second time");
    position_ = 0;
  }

 private:
  Sndfile sound_;
  std::int64_t position_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> open_lossless(const Descriptor& file) {
  lseek(file.get(), 0, SEEK_SET);
  SF_INFO info{};
  Sndfile sound;
  try {
    sound = open_sndfile(file, info);
  } catch (const Error&) {
    return nullptr;
  }
  return is_lossless(info.format) ? std::make_unique<SndfileDecoder>(std::move(sound), info) : nullptr;
}

}  // namespace earshot
