#pragma once

#include "earshot/core/resample.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/room.hpp"
#include "support/support.hpp"

namespace earshot::speaker {

/// From 300 to 3,400 Hz, at 8 kHz.
inline Audio by_telephone(const Audio& audio) {
  Audio narrow = resample(audio, 8000);
  for (int order = 0; order < 4; ++order) {
    float bass = 0;
    for (float& sample : narrow.samples) sample -= bass += 0.15F * (sample - bass);
  }
  return narrow;
}

inline Audio from_afar(const Audio& audio) {
  const std::array microphone{Position{1.5, 1.2, 1}};
  return eval::convolve(audio.samples, eval::room_response({.size = {7, 5, 3}, .reverberation_s = 0.5},
                                                           {4.4, 3.1, 1.5}, microphone, 16000));
}

/// Seeded chords of a pentatonic scale, on a plucked instrument.
inline Audio music(double seconds) {
  constexpr std::array kSemitones{0, 3, 5, 7, 10, 12, 15, 17, 19, 22};
  std::mt19937 random(3);
  Audio piece{{}, std::vector<float>(std::lround(seconds * 16000))};
  for (std::size_t at = 0; at < piece.samples.size(); at += 2000 * (1 + random() % 3)) {
    const double pitch_hz = 147 * std::exp2(kSemitones.at(random() % kSemitones.size()) / 12.0);
    Audio note = tone({}, pitch_hz, 0.8);
    for (int harmonic = 2; harmonic < 8; ++harmonic)
      eval::mix_into(note.samples, tone({}, harmonic * pitch_hz, 0.8).samples,
                     1.F / static_cast<float>(harmonic));
    for (float envelope = 1; float& sample : note.samples) sample *= envelope *= 0.9996F;
    eval::mix_into(std::span(piece.samples).subspan(at), note.samples);
  }
  eval::set_rms(piece.samples, scenes::kSpeechRms);
  return piece;
}

}  // namespace earshot::speaker
