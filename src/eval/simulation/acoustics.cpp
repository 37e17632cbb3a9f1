#include "eval/simulation/acoustics.hpp"

#include <algorithm>

#include "core/parallel/parallel.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/room.hpp"

namespace earshot::eval {
namespace {

constexpr std::size_t kRooms = 96;
constexpr std::size_t kBabbles = 300;
constexpr std::size_t kPlacesInRoom = 5;

std::vector<Audio> simulate_room(Random random) {
  const Room room = draw_box(random);
  const std::array microphone{Position{room.size.x * random.between(0.3, 0.7),
                                       room.size.y * random.between(0.3, 0.7), random.between(0.7, 1.4)}};
  std::vector<Audio> places;
  while (places.size() < kPlacesInRoom) {
    const Position source = draw_mouth(room, microphone[0], random.between(0, 360), random);
    places.push_back(room_response(room, source, microphone, kRateHz));
  }
  return places;
}

}  // namespace

Samples coloured_noise(std::size_t length, Random& random) {
  Samples noise(length);
  const auto memory = static_cast<float>(1 - std::exp(random.between(-5, 0)));
  float last = 0;
  for (float& sample : noise) sample = last = memory * last + static_cast<float>(random.between(-1, 1));
  return noise;
}

const Recording& draw_sound(std::span<const Recording> sounds, Random& random) {
  const Recording* longest = &sounds[random.below(sounds.size())];
  for (int again = 0; again < 3; ++again) {
    if (const Recording& other = sounds[random.below(sounds.size())]; other.size() > longest->size())
      longest = &other;
  }
  return *longest;
}

Eigen::ArrayXf draw_equaliser(int bins, double spread_db, double tilt_db_per_octave, Random& random) {
  std::array<double, 10> knots_db{};
  for (std::size_t octave = 0; octave < knots_db.size(); ++octave)
    knots_db[octave] =
        random.between(-spread_db, spread_db) + tilt_db_per_octave * (static_cast<double>(octave) - 4);
  return Eigen::ArrayXf::NullaryExpr(bins, [&](Eigen::Index bin) {
    const double octave = std::log2(std::max(256.0 * static_cast<double>(bin) / (bins - 1), 1.0));
    const auto knot = static_cast<std::size_t>(octave);
    return gain_from_db(
        std::lerp(knots_db.at(knot), knots_db.at(knot + 1), octave - static_cast<double>(knot)));
  });
}

void reverberate(Samples& speech, const Audio& response) {
  const float level = rms(speech);
  speech = convolve(speech, response).samples;
  set_rms(speech, level);
}

Room draw_box(Random& random) {
  return {.size = {random.between(3.5, 9), random.between(3, 7), random.between(2.4, 3.6)},
          .reverberation_s = random.between(0.15, 0.7)};
}

Position draw_mouth(const Room& room, const Position& microphone, double azimuth_deg, Random& random) {
  constexpr double kFromWallM = 0.2;
  const double elevation_deg = random.between(0, 25);
  for (double distance_m = 0.4 * std::exp(random.between(0, 2));; distance_m *= 0.8) {
    const Position step = toward(azimuth_deg, elevation_deg, distance_m);
    const Position mouth{microphone.x + step.x, microphone.y + step.y, microphone.z + step.z};
    if (std::min({mouth.x, mouth.y, room.size.x - mouth.x, room.size.y - mouth.y, room.size.z - mouth.z}) >
        kFromWallM)
      return mouth;
  }
}

Samples speak_turns(const Recording& speaker, std::size_t start, const Timeline& turns,
                    const std::string& name, std::size_t length, int speed_percent) {
  const auto samples_in = [&](double seconds) {
    return std::min<std::size_t>(std::lround(seconds * kRateHz), length);
  };
  Samples track(length);
  for (const Turn& turn : turns) {
    if (turn.speaker != name || samples_in(turn.end_s) < samples_in(turn.start_s) + 2) continue;
    Samples speech = speaker.excerpt(start, samples_in(turn.end_s) - samples_in(turn.start_s), speed_percent);
    keep_between(speech, 1, speech.size() - 1);
    mix_into(std::span(track).subspan(samples_in(turn.start_s)), speech);
    start += speech.size() * speed_percent / 100;
  }
  return track;
}

Timeline window_of(Timeline turns, double from_s, double seconds) {
  for (Turn& turn : turns) {
    turn.start_s = std::max(turn.start_s - from_s, 0.0);
    turn.end_s = std::min(turn.end_s - from_s, seconds);
  }
  std::erase_if(turns, [](const Turn& turn) { return turn.end_s - turn.start_s < 0.05; });
  return turns;
}

Acoustics::Acoustics(const Corpus& corpus)
    : corpus_(&corpus),
      rooms_(std::clamp<std::size_t>(corpus.speakers().size() / 4, 1, kRooms)),
      babbles_(std::min(kBabbles, corpus.speakers().size())) {
  in_parallel(rooms_.size(), [&](std::size_t room) { rooms_[room] = simulate_room(Random(room)); });
  in_parallel(babbles_.size(), [&](std::size_t index) {
    Random random(1, index);
    Samples babble(12UL * kRateHz);
    for (std::size_t talkers = 4 + random.below(random.chance(0.5) ? 8 : 40); talkers > 0; --talkers) {
      const Recording& speaker = corpus.speakers()[corpus.draw(random)];
      const float gain = gain_from_db(random.between(-6, 0));
      mix_into(babble, speaker.excerpt(random, babble.size()), gain);
    }
    for (int times = 0; times < 2; ++times) reverberate(babble, draw_room(random), random);
    babbles_[index] = Recording(std::move(babble));
  });
}

void Acoustics::reverberate(Samples& speech, std::size_t room, Random& random) const {
  eval::reverberate(speech, rooms_[room][random.below(kPlacesInRoom)]);
}

Samples Acoustics::draw_noise(std::size_t length, int speed_percent, Random& random) const {
  const std::span<const Recording> noises = corpus_->noises();
  if (noises.empty() || random.chance(0.15)) return coloured_noise(length, random);
  return draw_sound(noises, random).excerpt(random, length, speed_percent);
}

Samples Acoustics::draw_babble(std::size_t length, Random& random) const {
  const Recording& babble = babbles_[random.below(babbles_.size())];
  return babble.excerpt(random, length);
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

}  // namespace earshot::eval
