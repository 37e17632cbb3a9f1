#include "earshot/core/audio_file.hpp"

#include <sndfile.h>

#include <cmath>

#include "earshot/core/files.hpp"
#include "earshot/core/merged_source.hpp"
#include "support/support.hpp"

namespace earshot {
namespace {

using AudioFile = InScratchFolder;
const Encoding kPcm16{SF_FORMAT_WAV | SF_FORMAT_PCM_16};

/// Writes a second of 16-bit WAV whose header gives this length for its data.
void write_with_data_length(const fs::path& path, const std::string& four_bytes) {
  write_audio(path, tone({}, 440, 1), kPcm16);
  std::string bytes = read_file(path);
  write_file(path, bytes.replace(bytes.find("data") + 4, 4, four_bytes));
}

TEST_F(AudioFile, LosslessFormatsComeBackExactlyAndKeepTheirEncoding) {
  const std::vector<std::pair<std::string, int>> cases{
      {"a.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_U8},   {"a.WAV", SF_FORMAT_WAV | SF_FORMAT_PCM_16},
      {"a.wav", SF_FORMAT_WAVEX | SF_FORMAT_PCM_24}, {"a.wav", SF_FORMAT_RF64 | SF_FORMAT_PCM_32},
      {"a.wav", SF_FORMAT_WAV | SF_FORMAT_ULAW},     {"a.wav", SF_FORMAT_WAV | SF_FORMAT_FLOAT},
      {"a.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16}, {"a.aiff", SF_FORMAT_AIFF | SF_FORMAT_PCM_24}};
  const Audio original = scenes::fan_noise({44100, 2}, 0.2);
  for (const auto& [name, format] : cases) {
    SCOPED_TRACE(format);
    write_audio(name, original, {format});
    EXPECT_EQ(AudioReader(name).encoding().sndfile_format, format);
    const Audio once = read_audio(name);
    EXPECT_EQ(once.format, original.format);
    EXPECT_LT(max_difference(once.samples, original.samples), 0.01);
    write_audio(name, once, {format});
    EXPECT_EQ(max_difference(read_audio(name).samples, once.samples), 0);
  }
}

TEST_F(AudioFile, IntegersAreRoundedToTheNearest) {
  for (const auto& [format, step] :
       {std::pair{SF_FORMAT_PCM_U8, 0x1p-7F}, {SF_FORMAT_PCM_16, 0x1p-15F}, {SF_FORMAT_PCM_24, 0x1p-23F}}) {
    write_audio("a.wav", {{}, {0.4F * step, 0.6F * step, -0.4F * step, -0.6F * step}},
                {SF_FORMAT_WAV | format});
    EXPECT_THAT(read_audio("a.wav").samples, testing::ElementsAre(0, step, 0, -step));
  }
}

TEST_F(AudioFile, LossyFormatsKeepRateLengthAndAlignment) {
  // The second is shorter than an Ogg page, and its padding in MP3 spans two frames.
  for (const Audio& original : {tone({48000, 1}, 300, 1.5), tone({16000, 2}, 300, 0.361)}) {
    for (const char* name : {"a.ogg", "a.opus", "a.mp3"}) {
      write_audio(name, original, kPcm16);
      AudioReader reader(name);
      EXPECT_EQ(reader.format(), original.format) << name;
      EXPECT_EQ(reader.frames(), original.frames()) << name;
      EXPECT_LT(max_difference(read_audio(name).samples, original.samples), 0.2) << name;
    }
  }
}

TEST_F(AudioFile, NoSamplesAreOrdinary) {
  for (const char* name : {"a.wav", "a.flac", "a.aiff", "a.ogg", "a.opus"}) {
    write_audio(name, {});
    EXPECT_EQ(read_audio(name).frames(), 0) << name;
  }
}

TEST_F(AudioFile, AFileCutShortIsRefused) {
  for (const std::string name : {"a.wav", "a.flac", "a.aiff", "a.rf64", "a.w64", "a.au", "a.sph", "a.caf"}) {
    write_audio(name, scenes::fan_noise({}, 2), kPcm16);
    fs::resize_file(name, fs::file_size(name) / 2);
    EXPECT_THAT([&] { read_audio(name); }, FailsWith(name + ": it is cut short"));
  }
}

TEST_F(AudioFile, AHeaderOfUnknownLengthIsReadToTheEnd) {
  write_with_data_length("a.wav", "\xFF\xFF\xFF\xFF");
  EXPECT_EQ(read_audio("a.wav").frames(), 16000);
}

TEST_F(AudioFile, AHeaderThatDeclaresTooLittleIsRefused) {
  write_with_data_length("a.wav", std::string(4, '\0'));
  EXPECT_THAT([] { read_audio("a.wav"); }, FailsWith("declares no data"));
  write_with_data_length("a.wav", std::string("\0\x10\0\0", 4));
  EXPECT_THAT([] { read_audio("a.wav"); }, FailsWith("goes on past"));
}

TEST_F(AudioFile, AVariableRateMp3WithoutItsXingHeaderIsNotReadShort) {
  // Dense frames first, so that a length guessed from them is too short.
  Audio audio = scenes::fan_noise({44100, 1}, 1);
  audio.samples.resize(audio.samples.size() * 6);
  write_audio("a.mp3", audio);
  const std::string bytes = read_file("a.mp3");
  ASSERT_NE(bytes.find("Xing"), std::string::npos);
  write_file("b.mp3", bytes.substr(bytes.find("\xFF\xFB", bytes.find("Xing") + 200)));
  EXPECT_NEAR(read_audio("b.mp3").seconds(), 6, 0.1);
}

TEST_F(AudioFile, NanIsRefused) {
  AudioWriter writer("a.wav", {});
  writer.write(std::vector<float>{0, NAN, 0});
  writer.commit();
  EXPECT_THAT([] { read_audio("a.wav"); }, FailsWith("a.wav: the audio holds NaN"));
}

TEST_F(AudioFile, WhatIsNoAudioIsRefused) {
  write_file("a.wav", "This is a shopping list, and much longer than any header.");
  EXPECT_THAT([] { read_audio("a.wav"); }, FailsWith("a.wav: cannot read it as audio"));
  write_file("a.mp3", "");
  EXPECT_THAT([] { read_audio("a.mp3"); }, FailsWith("it is empty"));
  EXPECT_THAT([] { read_audio("missing.wav"); }, FailsWith("No such file"));
}

TEST_F(AudioFile, IntegerAndCompandedSamplesClipAndAreCounted) {
  for (const int samples : {SF_FORMAT_PCM_16, SF_FORMAT_ULAW, SF_FORMAT_ALAW}) {
    AudioWriter writer("a.wav", {}, {SF_FORMAT_WAV | samples});
    writer.write(std::vector<float>{3, -3, 1, 0.5});
    writer.commit();
    EXPECT_EQ(writer.clipped_samples(), 2);
    EXPECT_LT(max_difference(read_audio("a.wav").samples, std::vector<float>{1, -1, 1, 0.5}), 0.03)
        << samples;
  }
}

TEST_F(AudioFile, FloatsPassFullScaleAndCarryNoTimeStamp) {
  write_audio("a.wav", {{}, {3, -3}});
  EXPECT_THAT(read_audio("a.wav").samples, testing::ElementsAre(3, -3));
  EXPECT_THAT(read_file("a.wav"), testing::Not(HasSubstr("PEAK")));
}

TEST_F(AudioFile, AnUncommittedFileLeavesTheOldOneAndNothingElse) {
  write_file("a.wav", "old");
  AudioWriter("a.wav", {}).write(tone({}, 440, 1).samples);
  EXPECT_THAT(files_in("."), testing::ElementsAre("a.wav"));
  EXPECT_EQ(read_file("a.wav"), "old");
}

TEST_F(AudioFile, AWavThatMayPass4GigabytesCanGrowAndOtherwiseStaysAWav) {
  AudioWriter writer("a.wav", {}, kPcm16, std::int64_t{1} << 32);
  writer.write(tone({}, 440, 1).samples);
  writer.commit();
  EXPECT_THAT(read_file("a.wav"),
              testing::AllOf(testing::StartsWith("RIFF"), HasSubstr("JUNK")));  // room for RF64's lengths
  EXPECT_EQ(read_audio("a.wav").frames(), 16000);
}

TEST_F(AudioFile, MergedFilesAreOneRecordingAsLongAsTheLongest) {
  write_audio("a.wav", {{16000, 2}, {1, 2, 3, 4}});
  write_audio("b.wav", {{}, {5, 6, 7}});
  MergedSource merged({"a.wav", "b.wav"});
  std::vector<float> samples;
  EXPECT_EQ(drain(merged, append_to(samples)), merged.frames());
  EXPECT_THAT(samples, testing::ElementsAre(1, 2, 5, 3, 4, 6, 0, 0, 7));
  write_audio("c.wav", {{8000, 1}});
  EXPECT_THAT([] { MergedSource({"a.wav", "c.wav"}); }, FailsWith("c.wav has 8000 Hz"));
}

TEST_F(AudioFile, RewindingReadsTheSameAgain) {
  write_audio("a.flac", scenes::fan_noise({8000, 3}, 1));
  AudioReader reader("a.flac");
  std::vector<float> first;
  std::vector<float> second;
  EXPECT_EQ(drain(reader, append_to(first)), 8000);
  reader.rewind();
  drain(reader, append_to(second));
  EXPECT_EQ(max_difference(first, second), 0);
}

TEST_F(AudioFile, FormatsPastTheLimitsAreRefused) {
  EXPECT_THAT([] { write_audio("a.wav", {{4000, 1}}); }, FailsWith("sample rate in Hz is 4000"));
  EXPECT_THAT([] { write_audio("a.wav", {{16000, 65}}); }, FailsWith("channels is 65"));
}

}  // namespace
}  // namespace earshot
