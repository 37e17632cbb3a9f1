#include "train/data/codec.hpp"

#include <sndfile.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/arrays.hpp"
#include "core/io/file_errors.hpp"
#include "earshot/core/resample.hpp"

namespace earshot::train {
namespace {

constexpr std::array kNarrowCodecs{SF_FORMAT_WAV | SF_FORMAT_GSM610, SF_FORMAT_WAV | SF_FORMAT_ULAW,
                                   SF_FORMAT_WAV | SF_FORMAT_NMS_ADPCM_16, SF_FORMAT_OGG | SF_FORMAT_OPUS};
constexpr std::array kWideCodecs{SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM, SF_FORMAT_OGG | SF_FORMAT_VORBIS,
                                 SF_FORMAT_OGG | SF_FORMAT_OPUS};

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

SoundFile open_from_start(const File& file, int mode, SF_INFO info) {
  lseek(fileno(file.get()), 0, SEEK_SET);
  SoundFile sound(sf_open_fd(fileno(file.get()), mode, &info, SF_FALSE), sf_close);
  if (!sound) fail("a codec failed: ", sf_strerror(nullptr));
  return sound;
}

}  // namespace

void pass_through_codec(Samples& samples, bool narrow, Random& random) {
  const std::span<const int> codecs = narrow ? std::span<const int>(kNarrowCodecs) : kWideCodecs;
  const SF_INFO info{
      .samplerate = narrow ? 8000 : kRateHz, .channels = 1, .format = codecs[random.below(codecs.size())]};
  double compression = random.between(0.93, 1);  // Opus from 23 down to 6 kbit/s
  Audio audio = resample({{kRateHz, 1}, samples}, info.samplerate);
  const float gain = 0.7F / (as_array(audio.samples).abs().maxCoeff() + 1e-9F);
  as_array(audio.samples) *= gain;

  const File file(fdopen(memfd_create("codec", MFD_CLOEXEC), "r+b"));
  if (!file) fail("a codec failed: ", system_reason());
  SoundFile sound = open_from_start(file, SFM_WRITE, info);
  sf_command(sound.get(), SFC_SET_COMPRESSION_LEVEL, &compression, sizeof compression);
  sf_writef_float(sound.get(), audio.samples.data(), audio.frames());
  sound.reset();
  sound = open_from_start(file, SFM_READ, {});
  sf_readf_float(sound.get(), audio.samples.data(), audio.frames());

  audio = resample(audio, kRateHz);
  audio.samples.resize(samples.size());
  as_array(samples) = as_array(audio.samples) / gain;
}

}  // namespace earshot::train
