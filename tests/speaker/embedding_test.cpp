#include "earshot/speaker/embedding.hpp"

#include <cstdlib>
#include <numeric>

#include "earshot/core/files.hpp"
#include "speaker/features/mel.hpp"
#include "speaker/model.hpp"
#include "speaker/scenes.hpp"

namespace earshot::speaker {
namespace {

constexpr std::array kTalkers{Talker::kReader, Talker::kCardPlayer, Talker::kWoman};

float cosine(const Embedding& first, const Embedding& second) {
  return std::inner_product(first.values.begin(), first.values.end(), second.values.begin(), 0.F);
}

/// Each talker's first seconds against the next ones of each, through each channel. The two men sound alike
/// to the built-in model, which only ranks them rightly.
void expect_right_decisions(const Model& model, bool rejects_the_other_man) {
  const EmbeddingOptions options{.model = model, .fast = true};
  std::map<Talker, Embedding> enrolled;
  for (const Talker talker : kTalkers) enrolled[talker] = embed(excerpt(speech(talker), 0, 4.5), options);
  for (const Talker talker : kTalkers) {
    const Audio later = excerpt(speech(talker), 4.5, 4.5);
    for (int channel = 0; const Audio& heard : {later, by_telephone(later), from_afar(later)}) {
      const Embedding tried = embed(heard, options);
      SCOPED_TRACE(testing::Message() << "talker " << static_cast<int>(talker) << ", channel " << channel++);
      const double own = same_speaker_probability(enrolled.at(talker), tried, model);
      EXPECT_GT(own, 0.5);
      for (const auto& [person, known] : enrolled) {
        if (person == talker) continue;
        const bool both_are_men = person != Talker::kWoman && talker != Talker::kWoman;
        EXPECT_LT(same_speaker_probability(known, tried, model),
                  both_are_men && !rejects_the_other_man ? own : 0.5);
      }
    }
  }
}

TEST(LogMel, IsWhispers) {
  const Matrix found = whisper_log_mel(excerpt(speech(Talker::kReader), 1, 1).samples);
  ASSERT_EQ(found.rows(), 100);
  // From librosa's mel spectrogram, with Whisper's floor and scale.
  const std::vector<std::tuple<int, int, float>> expected{
      {10, 0, 0.453F}, {10, 20, 0.533F}, {40, 45, -0.489F}, {70, 60, 0.08F}, {90, 79, -0.861F}};
  for (const auto& [frame, band, value] : expected) EXPECT_NEAR(found(frame, band), value, 2e-3);
}

TEST(Verification, KnowsAPersonByTelephoneAndFromAfar) { expect_right_decisions({}, false); }

TEST(Verification, LittleSpeechIsLessSureAndNoneIsNobody) {
  Embedding first = embed(excerpt(speech(Talker::kReader), 0, 3));
  const Embedding second = embed(excerpt(speech(Talker::kReader), 10, 3));
  EXPECT_GT(same_speaker_probability(first, second), 0.9);
  const Calibration& calibration = Model().impl().calibration;
  EXPECT_GT(calibration.verification_log_odds(0, 1, 1), calibration.verification_log_odds(0, 20, 20));
  first.speech_s = 0;
  EXPECT_EQ(same_speaker_probability(first, second), 0);
  first.values.pop_back();
  EXPECT_THAT([&] { same_speaker_probability(first, second); }, FailsWith("values, and the model's have"));
}

TEST(Embedding, IsOfTheSpeechAloneAtAnyLevelAndRate) {
  const Audio alone = excerpt(speech(Talker::kReader), 0, 7);
  Audio padded = music(8);
  append_to(padded.samples)(alone.samples);
  padded.samples.resize(20UL * 16000);
  for (float& sample : padded.samples) sample *= 0.1F;
  const Embedding found = embed(resample(padded, 48000), {.threads = 2});
  EXPECT_NEAR(cosine(found, found), 1, 1e-5);
  EXPECT_NEAR(found.speech_s, 6.6, 0.7);
  EXPECT_GT(cosine(found, embed(alone)), 0.95);
  EXPECT_EQ(found.values, embed(resample(padded, 48000)).values);
}

TEST(Embedding, WithoutSpeechIsOfAllThereIs) {
  const Embedding noise = embed(scenes::fan_noise({}, 4));
  for (const Audio& audio :
       {tone({}, 300, 4), Audio{{}, std::vector<float>(50000)}, Audio{{}, {0.1F}}, Audio()}) {
    const Embedding found = embed(audio);
    EXPECT_EQ(found.speech_s, 0);
    EXPECT_NEAR(cosine(found, found), 1, 1e-5);
    EXPECT_LT(cosine(found, noise), 0.99);
  }
}

using SpeakerModelFile = InScratchFolder;

TEST_F(SpeakerModelFile, CarriesItsCalibration) {
  nn::WeightFile file = nn::WeightFile::read(EARSHOT_ROOT "/data/speaker.safetensors");
  Calibration strict = Calibration::read(file);
  strict.verification.threshold = 2;
  strict.write(file);
  write_file("strict", file.serialize(nn::Precision::kHalf));
  const Model model("strict");
  const Embedding voice = embed(excerpt(speech(Talker::kReader), 0, 6), {.model = model});
  EXPECT_LT(same_speaker_probability(voice, voice, model), 0.01);
  EXPECT_GT(same_speaker_probability(voice, voice), 0.99);
  EXPECT_TRUE(model == Model("strict"));
  EXPECT_FALSE(model == Model());
}

TEST_F(SpeakerModelFile, AnythingElseIsRefusedWithTheCause) {
  write_file("other.pt", "PK\3\4 and a pickle");
  EXPECT_THAT([] { Model("other.pt"); },
              FailsWith("other.pt: the only PyTorch file that Earshot reads is CAM++"));
  EXPECT_THAT([] { Model(EARSHOT_ROOT "/data/denoiser.safetensors"); },
              FailsWith("not an earshot-speaker-model file"));
}

TEST(CamPlusPlus, KnowsAPersonByTelephoneAndFromAfar) {
  const char* path = std::getenv("EARSHOT_CAMPPLUS");
  if (path == nullptr) GTEST_SKIP() << "EARSHOT_CAMPPLUS does not name the file";
  expect_right_decisions(Model(path), true);
}

}  // namespace
}  // namespace earshot::speaker
