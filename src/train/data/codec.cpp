#include <sndfile.h>

#include "core/io/scratch_file.hpp"

#include "earshot/core/audio_file.hpp"
#include "earshot/core/resample.hpp"
#include "extract/features.hpp"
#include "train/data/data.hpp"

namespace earshot::train {

void pass_through_codec(Samples& samples, Random& random) {
  struct Codec {
    int format;
    int rate_hz;
  };
  constexpr std::array<Codec, 4> kCodecs{{{SF_FORMAT_WAV | SF_FORMAT_GSM610, 8000},
                                          {SF_FORMAT_WAV | SF_FORMAT_ULAW, 8000},
                                          {SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM, 16000},
                                          {SF_FORMAT_OGG | SF_FORMAT_VORBIS, 16000}}};
  const Codec codec = kCodecs.at(random.below(kCodecs.size()));
  // A name without an extension is written in just the encoding that is asked for.
  const ScratchFile file;
  write_audio(file.path(), resample({{extract::kRateHz, 1}, samples}, codec.rate_hz), {codec.format});
  Samples decoded = to_mono(read_audio(file.path()), extract::kRateHz);

  decoded.resize(samples.size());
  samples = std::move(decoded);
}

}  // namespace earshot::train
