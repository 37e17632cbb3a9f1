#include "demo/scenes.hpp"

#include <filesystem>
#include <numeric>
#include <random>

#include "earshot/core/audio_file.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/room.hpp"

namespace earshot::scenes {
namespace {

std::size_t samples_in(double seconds, AudioFormat format = {}) {
  return std::lround(seconds * format.sample_rate_hz) * format.channels;
}

std::vector<Audio> sentences_of(Talker talker) {
  const std::filesystem::path root = EARSHOT_SAMPLES_ROOT;
  if (talker == Talker::kWoman) {
    static const Audio prompt = read_audio(root / "asterisk/sounds/en_US_f_Allison/demo-congrats.g722");
    return {prompt};
  }
  std::vector<Audio> sentences;
  for (const auto& file : audio_files_under(root / "pocketsphinx/test/data" /
                                            (talker == Talker::kReader ? "librivox" : "cards"))) {
    sentences.push_back(read_audio(file));
  }
  return sentences;
}

}  // namespace

Audio speech(Talker talker) {
  Audio all;
  for (Audio& sentence : sentences_of(talker)) {
    const float offset =
        std::reduce(sentence.samples.begin(), sentence.samples.end()) / static_cast<float>(sentence.frames());
    for (float& sample : sentence.samples) sample -= offset;
    eval::set_rms(sentence.samples, kSpeechRms);
    append_to(all.samples)(sentence.samples);
  }
  return all;
}

Audio excerpt(const Audio& audio, double start_s, double seconds) {
  Audio part{audio.format, std::vector<float>(samples_in(seconds, audio.format))};
  std::size_t position = samples_in(start_s, audio.format);
  for (float& sample : part.samples) sample = audio.samples[position++ % audio.samples.size()];
  return part;
}

Audio fan_noise(AudioFormat format, double seconds, unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<float> normal;
  Audio noise{format, std::vector<float>(samples_in(seconds, format))};
  const std::size_t channels = format.channels;
  for (std::size_t i = 0; i < noise.samples.size(); ++i) {
    noise.samples[i] = normal(engine) + (i < channels ? 0 : 0.8F * noise.samples[i - channels]);
  }
  eval::set_rms(noise.samples, kSpeechRms);
  return noise;
}

std::vector<Position> circular_array(int microphones, double radius_m) {
  std::vector<Position> positions;
  positions.reserve(microphones);
  for (int i = 0; i < microphones; ++i) positions.push_back(toward(360.0 * i / microphones, 0, radius_m));
  return positions;
}

Audio track(Talker talker, const Timeline& turns, const std::string& speaker, double seconds) {
  const Audio voice = speech(talker);
  Audio spoken{{}, std::vector<float>(samples_in(seconds))};
  double spoken_s = 0;
  for (const Turn& turn : turns) {
    if (turn.speaker != speaker) continue;
    eval::mix_into(std::span(spoken.samples).subspan(samples_in(turn.start_s)),
                   excerpt(voice, spoken_s, turn.end_s - turn.start_s).samples);
    spoken_s += turn.end_s - turn.start_s;
  }
  return spoken;
}

Audio heard_from(const Seat& seat, const std::vector<Position>& microphones, const Audio& sound) {
  const eval::Room room{.size = {6.5, 5.2, 2.9}, .reverberation_s = 0.3};
  const auto in_room = [](const Position& from_table) {
    return Position{3.1 + from_table.x, 2.5 + from_table.y, 0.8 + from_table.z};
  };
  std::vector<Position> placed = microphones;
  for (Position& microphone : placed) microphone = in_room(microphone);
  const Position mouth = in_room(toward(seat.azimuth_deg, seat.elevation_deg, 1.1));
  return eval::convolve(sound.samples, eval::room_response(room, mouth, placed, kRateHz));
}

Audio meeting(const std::vector<Position>& microphones, const std::vector<Seat>& seats, const Timeline& turns,
              double seconds) {
  Audio heard = fan_noise({kRateHz, static_cast<int>(microphones.size())}, seconds);
  eval::set_rms(heard.samples, kSpeechRms * eval::gain_from_db(-20));
  for (std::size_t index = 0; index < seats.size(); ++index) {
    const Seat& seat = seats[index];
    eval::mix_into(
        heard.samples,
        heard_from(seat, microphones, track(seat.talker, turns, std::to_string(index), seconds)).samples);
  }
  return heard;
}

}  // namespace earshot::scenes
