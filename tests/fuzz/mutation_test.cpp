#include <cstdlib>

#include "diarize/meetings.hpp"
#include "earshot/core/files.hpp"
#include "earshot/extract/enrolment.hpp"
#include "earshot/pipeline/annotation.hpp"
#include "enhance/denoiser_network.hpp"
#include "extract/networks/networks.hpp"
#include "extract/networks/refiner_network.hpp"
#include "fuzz/parsers.hpp"
#include "nn/eigen_backend.hpp"
#include "speaker/embedding/calibration.hpp"
#include "speaker/embedding/speaker_encoder.hpp"
#include "speaker/embedding/trunk.hpp"

namespace earshot {
namespace {

/// Fills a file with the tensors that a network asks for.
struct FillingBackend : nn::EigenBackend {
  static Matrix parameter(Parameters& file, const std::string& name, int rows, int columns,
                          nn::Init /*unused*/) {
    return file.tensors[name] = Matrix::Constant(rows, columns, 0.1F);
  }
};

/// Without its checksum, so that a change reaches the code behind that.
std::string unchecked(std::string bytes) { return bytes.replace(bytes.find("crc32"), 5, "crc00"); }

std::multimap<std::string, std::string> seeds() {
  const Audio meeting = diarize::meeting(scenes::circular_array(2, 0.1));
  MemorySource source(meeting);
  diarize::learn_dictionary(source, {.speakers = 1}).write("dictionary");
  extract::write_profile("profile", std::array{excerpt(speech(Talker::kWoman), 0.5, 0.7)});

  nn::WeightFile denoiser;
  const enhance::DenoiserShape small{.channels = 2, .blocks = 1};
  small.write(denoiser);
  const enhance::DenoiserNetwork<FillingBackend> network(denoiser, small);

  nn::WeightFile extractor;
  const speaker::EncoderShape encoder_shape{1, 1, 1};
  const extract::ExtractorShape shape{.channels = 1, .hidden = 1, .stacks = 2, .blocks = 1};
  extractor.set_format(extract::kExtractorFormat, 1);
  encoder_shape.write(extractor);
  shape.write(extractor);
  const speaker::SpeakerEncoder<FillingBackend> encoder(extractor, encoder_shape);
  const extract::SpectralNetwork<FillingBackend> stacks(extractor, shape, 1);
  const extract::RefinerShape refiner_shape{1, 1, 1, 1};
  refiner_shape.write(extractor);
  const extract::RefinerNetwork<FillingBackend> refiner(extractor, refiner_shape);

  nn::WeightFile voices;
  const speaker::TrunkShape trunk_shape{.channels = nn::kHeadWidth, .layers = 0};
  voices.set_format(speaker::kSpeakerModelFormat, 1);
  trunk_shape.write(voices);
  encoder_shape.write(voices);
  speaker::Calibration().write(voices);
  const speaker::Trunk<FillingBackend> trunk(voices, trunk_shape);
  const speaker::SpeakerEncoder<FillingBackend> head(voices, encoder_shape, trunk_shape.outputs());
  const pipeline::Annotation stored{.timeline = {{0, 2.5, "a"}},
                                    .transcript = {{{0, 1, "\"Hi\"", {}, "=a"}}}};
  return {
      {"srt",
       "1\n00:00:01,000 --> 00:00:02,500\n{\\an8}<i>Hi</i>,\nyou.\n\n2\n00:00:03,000 --> 00:00:04,000\n42\n"},
      {"vtt",
       "WEBVTT\n\nNOTE a\n\nid\n00:01.000 --> 00:02.500 line:0\n<v A&amp;B>Hi<00:02.000><c> &#233;</c> "
       "<ruby>漢<rt>かん</ruby>\n"},
      {"whisper", R"({"segments": [{"start": 0.5, "end": 3, "text": " Hi, \u00e9 ?", "p": NaN, "words": [)"
                  R"({"word": " Hi,", "start": 0.5, "end": 1}, [2.6, 3, " é"]]}], "words": []})"},
      {"whisper-cpp",
       R"({"transcription": [{"offsets": {"from": 2000, "to": 4000}, "text": "「は」。い", "tokens": [)"
       "{\"text\": \"「\xE3\x81\", \"offsets\": {\"from\": 0, \"to\": 500}, \"t_dtw\": 40},"
       R"({"text": "い", "offsets": {"from": 900, "to": 2000}}]}]})"},
      {"stored", to_text(stored, pipeline::Format::kJson)},
      {"stored", to_text(stored, pipeline::Format::kCsv)},
      {"stored", to_text(stored, pipeline::Format::kAudacity)},
      {"stored", to_text(stored, pipeline::Format::kTextGrid)},
      {"rttm", to_rttm({{0, 2.5, "a"}, {1, 4, "b"}}, "talk")},
      {"uem", "talk 1 0.0 12.5\n"},
      {"list", "a.wav\nid profile\n\"b c.flac\"\nid sox x |\n"},
      {"array", "0.1 0 0\n-\n0 0.1 0 # left\n"},
      {"dictionary", unchecked(read_file("dictionary"))},
      {"profile", unchecked(read_file("profile"))},
      {"denoiser", unchecked(denoiser.serialize(nn::Precision::kHalf))},
      {"speaker", unchecked(voices.serialize(nn::Precision::kHalf))},
      {"extractor", unchecked(extractor.serialize(nn::Precision::kHalf))}};
}

using Parsers = InScratchFolder;

TEST_F(Parsers, ReadOrRefuseEveryMutationOfAGoodFile) {
  constexpr std::string_view kLetters = "0123456789-.e \n\",[]{}";
  std::mt19937 random(1);
  for (const auto& [name, seed] : seeds()) {
    if (const char* folder = std::getenv("EARSHOT_SEEDS"))
      write_file(fs::path(folder) / name / ("seed" + std::to_string(seed.size())), seed);
    write_file("file", seed);
    ASSERT_NO_THROW(parsers().at(name)("file")) << name;
    int refused = 0;
    for (int trial = 0; trial < 200; ++trial) {
      std::string bytes = seed;
      for (int change = 0; change <= trial % 3; ++change)
        bytes[random() % std::min<std::size_t>(bytes.size(), 1500)] =
            trial % 4 == 0 ? static_cast<char>(random()) : kLetters[random() % kLetters.size()];
      write_file("file", bytes);
      try {
        parsers().at(name)("file");
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_TRUE(refused > 0 || name == "list") << name;
  }
}

}  // namespace
}  // namespace earshot
