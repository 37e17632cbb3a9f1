#pragma once

#include "earshot/core/audio_file.hpp"
#include "support/support.hpp"
#include "train/train.hpp"

namespace earshot::train {

/// Eight speakers: three real voices, played at other speeds. The last two names are held out for validation.
class WithCorpus : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    int index = 0;
    for (const std::string name : {"s0", "s1", "s2", "s3", "s4", "s5", "s8", "s23"}) {
      Audio voice = excerpt(speech(static_cast<Talker>(index % 3)), 0, 12);
      voice.format.sample_rate_hz = 13000 + 1000 * index++;
      write_audio("speech/" + name + "/0.wav", voice);
    }
  }

  static DataOptions data() { return {.speech = {{"speech"}}}; }
};

}  // namespace earshot::train
