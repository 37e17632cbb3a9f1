#include "train/acoustics.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "earshot/core/resample.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/room.hpp"
#include "extract/features.hpp"

namespace earshot::train {
namespace {

using extract::kRateHz;

constexpr std::size_t kRooms = 96;
constexpr std::size_t kPlacesInRoom = 5;

std::vector<Audio> simulate_room(Random random) {
  const eval::Room room{.size = {random.between(3.5, 9), random.between(3, 7), random.between(2.4, 3.6)},
                        .reverberation_s = random.between(0.15, 0.6)};
  const std::array microphone{Position{room.size.x * random.between(0.3, 0.7),
                                       room.size.y * random.between(0.3, 0.7), random.between(0.7, 1.4)}};
  std::vector<Audio> places;
  while (places.size() < kPlacesInRoom) {
    const Position step =
        toward(random.between(0, 360), random.between(0, 25), 0.3 * std::exp(random.between(0, 2)));
    const Position source{std::clamp(microphone[0].x + step.x, 0.2, room.size.x - 0.2),
                          std::clamp(microphone[0].y + step.y, 0.2, room.size.y - 0.2),
                          microphone[0].z + step.z};
    places.push_back(eval::room_response(room, source, microphone, kRateHz));
  }
  return places;
}

/// Between white and brown.
Samples coloured_noise(std::size_t length, Random& random) {
  Samples noise(length);
  const auto memory = static_cast<float>(1 - std::exp(random.between(-5, 0)));
  float last = 0;
  for (float& sample : noise) sample = last = memory * last + static_cast<float>(random.between(-1, 1));
  return noise;
}

}  // namespace

Acoustics::Acoustics(const Corpus& corpus)
    : corpus_(&corpus), rooms_(std::min(kRooms, corpus.speakers().size() / 4)) {
  tbb::parallel_for(std::size_t{0}, rooms_.size(),
                    [&](std::size_t room) { rooms_[room] = simulate_room(Random(room)); });
}

void Acoustics::reverberate(Samples& speech, std::size_t room, Random& random) const {
  const float level = eval::rms(speech);
  speech = eval::convolve(speech, rooms_[room][random.below(kPlacesInRoom)]).samples;
  eval::set_rms(speech, level);
}

void Acoustics::add_noise(Samples& samples, double min_snr_db, double max_snr_db, Random& random) const {
  const std::span<const Recording> noises = corpus_->noises();
  Samples noise;
  if (noises.empty() || random.chance(0.15)) {
    noise = coloured_noise(samples.size(), random);
  } else {
    // Long ambiences come up more often than short events.
    const Recording* recording = &noises[random.below(noises.size())];
    for (int again = 0; again < 3; ++again) {
      if (const Recording& other = noises[random.below(noises.size())]; other.size() > recording->size())
        recording = &other;
    }
    noise = recording->excerpt(random.below(recording->size()), samples.size());
  }
  eval::set_rms(noise, kSpeechLevel * eval::gain_from_db(-random.between(min_snr_db, max_snr_db)));
  eval::mix_into(samples, noise);
}

void Acoustics::degrade(Samples& speech, double harshness, Random& random) const {
  if (random.chance(0.3 * harshness)) reverberate(speech, draw_room(random), random);
  if (random.chance(0.5 * harshness)) Colour(random).apply(speech);
  if (random.chance(0.4 * harshness)) add_noise(speech, 8, 35, random);
  if (random.chance(0.08 * harshness)) narrow_band(speech);
}

Colour::Colour(Random& random) {
  for (float& coefficient : coefficients_) coefficient = static_cast<float>(random.between(-0.375, 0.375));
}

void Colour::apply(Samples& samples) const {
  const float level = eval::rms(samples);
  const auto [zero1, zero2, pole1, pole2] = coefficients_;
  float last = 0;
  float before = 0;
  for (float& sample : samples) {
    const float state = sample - pole2 * before - pole1 * last;
    sample = state + zero1 * last + zero2 * before;
    before = last;
    last = state;
  }
  eval::set_rms(samples, level);
}

void narrow_band(Samples& samples) {
  const std::size_t length = samples.size();
  samples = resample(resample({{kRateHz, 1}, std::move(samples)}, 8000), kRateHz).samples;
  samples.resize(length);
}

void keep_between(Samples& samples, std::size_t start, std::size_t end) {
  constexpr std::size_t kFade = kRateHz / 100;
  std::fill_n(samples.begin(), start, 0.F);
  std::ranges::fill(std::span(samples).subspan(end), 0.F);
  for (std::size_t i = 0; i < std::min(kFade, end - start); ++i) {
    const float gain = static_cast<float>(i) / kFade;
    if (start > 0) samples[start + i] *= gain;
    if (end < samples.size()) samples[end - 1 - i] *= gain;
  }
}

}  // namespace earshot::train
