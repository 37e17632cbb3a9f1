#include "earshot/eval/simulator.hpp"

#include <algorithm>
#include <numeric>

#include "core/arrays.hpp"
#include "core/check.hpp"
#include "earshot/eval/mixing.hpp"
#include "eval/simulation/acoustics.hpp"

namespace earshot::eval {
namespace {

constexpr double kMinSeatSpacingDeg = 25;
constexpr int kNoiseSources = 8;

/// Turns of 6 to 12 s, or less in a short scene. Everyone speaks before anyone speaks twice.
Timeline alternating_turns(const SceneOptions& options, Random& random) {
  const double mean_s = std::min(9.0, options.seconds / (options.speakers + 1));
  Timeline turns;
  std::size_t speaker = 0;
  for (double start_s = 0.05 * mean_s; start_s < options.seconds - 0.3 * mean_s;) {
    const double end_s = start_s + mean_s * random.between(2.0 / 3, 4.0 / 3);
    turns.push_back({start_s, std::min(end_s, options.seconds), std::to_string(speaker)});
    start_s = end_s - mean_s * options.overlap / (1 + options.overlap) * random.between(0.85, 1.15);
    speaker = std::ssize(turns) < options.speakers
                  ? turns.size()
                  : (speaker + 1 + random.below(options.speakers - 1)) % options.speakers;
  }
  return turns;
}

Timeline real_turns(const SceneOptions& options, Random& random) {
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const Timeline& meeting = options.meetings[random.below(options.meetings.size())];
    if (meeting.empty()) continue;
    Timeline turns = window_of(meeting, meeting[random.below(meeting.size())].start_s - 0.5, options.seconds);
    std::vector<std::string> names = speakers_of(turns);
    if (std::ssize(names) < options.speakers) continue;
    names.resize(options.speakers);
    std::erase_if(turns, [&](const Turn& turn) { return std::ranges::count(names, turn.speaker) == 0; });
    return turns;
  }
  fail("the meetings have no ", options.seconds, " s in which ", options.speakers, " people speak");
}

Timeline draw_turns(const SceneOptions& options, Random& random) {
  if (!options.meetings.empty()) return real_turns(options, random);
  if (options.speakers == 1)
    return {
        {0.1 * std::min(options.seconds, 5.0), options.seconds - 0.1 * std::min(options.seconds, 5.0), "0"}};
  if (options.overlap != 1) {
    in_range("the share of overlap, unless it is 1,", options.overlap, 0, 0.4);
    return alternating_turns(options, random);
  }
  Timeline turns;
  while (std::ssize(turns) < options.speakers)
    turns.push_back({0, options.seconds, std::to_string(turns.size())});
  return turns;
}

/// The room and microphones of one scene, if it has them.
class Stage {
 public:
  Stage(const SceneOptions& options, Random& random)
      : room_(draw_box(random)),
        table_{room_.size.x / 2 + random.between(-0.3, 0.3), room_.size.y / 2 + random.between(-0.3, 0.3),
               1.05} {
    for (const Position& at :
         options.microphones.empty() && options.room ? std::vector<Position>(1) : options.microphones) {
      in_range("a microphone's distance from the origin in metres", distance({}, at), 0, 1);
      microphones_.push_back({table_.x + at.x, table_.y + at.y, table_.z + at.z});
    }
  }

  [[nodiscard]] AudioFormat format() const {
    return AudioFormat{kRateHz, std::max(static_cast<int>(microphones_.size()), 1)}.checked();
  }

  /// At the level that it has. Without an azimuth it is diffuse: only its late echoes arrive.
  Audio hear(const Samples& sound, std::optional<double> azimuth_deg, Random& random) const {
    if (microphones_.empty()) return {format(), sound};
    const Position source =
        azimuth_deg ? draw_mouth(room_, table_, *azimuth_deg, random)
                    : Position{room_.size.x * random.between(0.05, 0.95),
                               room_.size.y * random.between(0.05, 0.95), random.between(1.5, 2.3)};
    Audio response = room_response(room_, source, microphones_, kRateHz);
    if (!azimuth_deg)
      std::fill_n(response.samples.begin(),
                  std::min<std::size_t>(microphones_.size() * kRateHz / 25, response.samples.size() / 2),
                  0.F);
    Audio heard = convolve(sound, response);
    set_rms(heard.samples, rms(sound));
    return heard;
  }

 private:
  Room room_;
  Position table_;
  std::vector<Position> microphones_;
};

std::vector<double> draw_seats(std::size_t count, Random& random) {
  std::vector<double> seats(count);
  const double first_deg = random.between(0, 360);
  const double spare_deg = 360 - kMinSeatSpacingDeg * static_cast<double>(count);
  for (double& seat : seats) seat = random.between(0, spare_deg);
  std::ranges::sort(seats);
  for (std::size_t index = 0; index < count; ++index)
    seats[index] = std::fmod(first_deg + seats[index] + kMinSeatSpacingDeg * static_cast<double>(index), 360);
  std::ranges::shuffle(seats, random.engine());
  return seats;
}

}  // namespace

struct Simulator::Impl {
  explicit Impl(const CorpusFolders& folders) : corpus(folders), acoustics(corpus) {}

  Corpus corpus;
  Acoustics acoustics;
};

Simulator::Simulator(const CorpusFolders& folders) : impl_(std::make_shared<const Impl>(folders)) {}

Scene Simulator::simulate(const SceneOptions& options, std::uint64_t seed) const {
  const Corpus& corpus = impl_->corpus;
  Random random(seed);
  const Stage stage(options, random);
  const AudioFormat format = stage.format();
  const std::size_t length = std::lround(
      kRateHz * in_range("a scene's length in seconds", options.seconds, 0.5, 3600.0 / format.channels));
  in_range("the number of speakers", options.speakers, 1,
           static_cast<int>(std::min<std::size_t>(corpus.speakers().size(), 12)));
  Scene scene{.mixture = {format, Samples(length * format.channels)},
              .timeline = draw_turns(options, random)};

  std::vector<std::size_t> cast(corpus.speakers().size());
  std::iota(cast.begin(), cast.end(), 0);
  std::ranges::shuffle(cast, random.engine());
  const std::vector<std::string> roles = speakers_of(scene.timeline);
  const std::vector<double> seats = draw_seats(roles.size(), random);
  std::map<std::string, std::string> names;
  for (std::size_t role = 0; role < roles.size(); ++role) {
    const Recording& whole = corpus.speakers()[cast[role]];
    const std::size_t enrolled = std::min<std::size_t>(8UL * kRateHz, whole.size() / 2);
    const Recording rest(whole.excerpt(enrolled, std::min(whole.size() - enrolled, length + 60UL * kRateHz)));
    Samples dry = speak_turns(rest, random.below(rest.size()), scene.timeline, roles[role], length);
    as_array(dry) *= gain_from_db(random.between(-2.5, 2.5));
    const Audio heard = stage.hear(dry, seats[role], random);
    mix_into(scene.mixture.samples, heard.samples);
    as_array(dry) = Eigen::Map<const Matrix>(heard.samples.data(), heard.frames(), format.channels).col(0);
    std::string name = to_rttm_field(corpus.name(cast[role]));
    if (std::ranges::count(scene.speakers, name, &Scene::Speaker::name) > 0)
      name += "-" + std::to_string(role);
    scene.speakers.push_back({names[roles[role]] = name,
                              {{}, std::move(dry)},
                              {{}, whole.excerpt(0, enrolled)},
                              options.microphones.empty() ? std::nullopt : std::optional(seats[role])});
  }
  rename_speakers(scene.timeline, names);

  if (!options.snr_db) return scene;
  const int sources = format.channels == 1 ? 1 : kNoiseSources;
  const float level = kSpeechLevel * gain_from_db(-in_range("the SNR in dB", *options.snr_db, -30, 100)) /
                      std::sqrt(static_cast<float>(sources));
  for (int source = 0; source < sources; ++source) {
    Samples noise = options.babble ? impl_->acoustics.draw_babble(length, random)
                                   : impl_->acoustics.draw_noise(length, 100, random);
    set_rms(noise, level);
    mix_into(scene.mixture.samples, stage.hear(noise, {}, random).samples);
  }
  return scene;
}

}  // namespace earshot::eval
