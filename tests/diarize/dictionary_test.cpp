#include "diarize/meetings.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"
#include "nn/weight_file.hpp"

namespace earshot::diarize {
namespace {

using testing::ElementsAre;

TEST(Blind, FindsTheSpeakersWithTwoTo32Microphones) {
  for (const int microphones : {2, 4, 32}) {
    const Diarization result = blind(meeting(scenes::circular_array(microphones, 0.1), {20, 100, 200}));
    EXPECT_EQ(result.speakers.size(), 3U) << microphones;
    EXPECT_LT(der(result.timeline), 22) << microphones;
    EXPECT_FALSE(result.speakers.at(0).azimuth_deg);
  }
}

TEST(Blind, WorksWithAMicrophoneForEachGuest) {
  const Diarization result =
      blind(meeting({toward(33, 18, 0.9), toward(141, 18, 0.9), toward(262, 18, 0.9)}));
  EXPECT_EQ(result.speakers.size(), 3U);
  EXPECT_LT(der(result.timeline), 15);
}

TEST(Blind, TakesACountAndFindsNobodyInNoise) {
  EXPECT_EQ(blind(meeting(), 2).speakers.size(), 2U);
  const AudioFormat format{16000, 4};
  for (const Audio& audio : {scenes::fan_noise(format, 8), Audio{format, std::vector<float>(60000)},
                             Audio{format, std::vector<float>(12, 0.1F)}, Audio{format}})
    EXPECT_THAT(blind(audio).speakers, testing::IsEmpty());
  EXPECT_THAT([] { blind(scenes::fan_noise({8000, 33}, 0.1)); }, FailsWith("number of microphones is 33"));
}

class Calibration : public InScratchFolder {
 protected:
  /// Gains within 6 dB, and delays of up to 4 samples.
  static Audio through_faulty_microphones(Audio audio) {
    constexpr std::array kGains{1.F, 0.5F, 1.6F, 0.7F, 2.F, 1.2F};
    constexpr std::array kDelays{0U, 3U, 1U, 4U, 0U, 2U};
    for (std::size_t at = audio.samples.size(); at-- > 30;)
      audio.samples[at] = kGains.at(at % 6) * audio.samples[at - 6UL * kDelays.at(at % 6)];
    return audio;
  }

  static CalibrationRecording from(double azimuth_deg, decltype(CalibrationRecording::label) label) {
    const std::string file = std::to_string(azimuth_deg) + ".wav";
    write_audio(file, through_faulty_microphones(
                          scenes::meeting(circle(), {{Talker::kReader, azimuth_deg}}, {{0.7, 5, "0"}}, 5)));
    return {std::move(label), [file] { return std::make_unique<AudioReader>(file); }, file};
  }
};

TEST_F(Calibration, BeatsGeometryWhenGainsAndDelaysAreOff) {
  std::vector<CalibrationRecording> recordings;
  for (const double azimuth_deg : {30, 85, 140, 200, 260, 320})
    recordings.push_back(from(azimuth_deg, azimuth_deg));
  calibrate(recordings).write("dictionary");
  const Audio recording = through_faulty_microphones(meeting());
  const Diarization result = diarize(recording, Dictionary::read("dictionary"));
  EXPECT_THAT(azimuths(result.speakers), Near(33, 141, 262));
  EXPECT_LT(der(result.timeline), 20);
  EXPECT_GT(der(diarize(recording, array_of(circle())).timeline), der(result.timeline) + 20);
}

TEST_F(Calibration, KnownPeopleKeepTheirNamesAtAnyRateAndOnline) {
  calibrate({from(262, "Cy"), from(33, "Al"), from(200, "Absent"), from(141, "Bo")}).write("dictionary");
  const Dictionary dictionary = Dictionary::read("dictionary");
  const Audio recording = resample(through_faulty_microphones(meeting()), 44100);
  EXPECT_THAT(speakers_of(diarize(recording, dictionary).timeline), ElementsAre("Al", "Bo", "Cy"));
  EXPECT_THAT(speakers_of(online(recording, dictionary).timeline), ElementsAre("Al", "Bo", "Cy"));
  EXPECT_THAT([&] { diarize(recording, dictionary, {.seats_deg = {0}}); }, FailsWith("no directions"));
  EXPECT_THAT([&] { diarize(tone({}, 440, 1), dictionary); }, FailsWith("the dictionary has 6"));
}

TEST_F(Calibration, ADictionaryWhoseWhiteningWouldOverflowIsRefused) {
  calibrate({from(10, 10.0)}).write("dictionary");
  nn::WeightFile file = nn::WeightFile::read("dictionary");
  file.tensors.at("whitening.real")(0, 0) = 1e37F;
  write_file("dictionary", file.serialize(nn::Precision::kSingle));
  EXPECT_THAT([] { Dictionary::read("dictionary"); }, FailsWith("a whitening factor"));
}

TEST_F(Calibration, RefusesWhatItCannotUse) {
  EXPECT_THAT([] { calibrate({from(10, 10.0), from(90, "Al")}); }, FailsWith("all azimuths or all names"));
  write_audio("noise.wav", scenes::fan_noise({16000, 6}, 5));
  EXPECT_THAT(
      [] { calibrate({{0.0, [] { return std::make_unique<AudioReader>("noise.wav"); }, "noise.wav"}}); },
      FailsWith("noise.wav: no sound from one place"));
  write_file("text", "0 0 0");
  EXPECT_THAT([] { Dictionary::read("text"); }, FailsWith("text: it is not a safetensors file"));
}

}  // namespace
}  // namespace earshot::diarize
