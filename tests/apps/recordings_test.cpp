// Recordings as phones, recorders and other programs leave them, through the library's reader and writer.

#include "apps/shell.hpp"
#include "core/io/formats/bytes.hpp"
#include "earshot/eval/metrics.hpp"

namespace earshot {
namespace {

using testing::ElementsAre;

class Recordings : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write_audio("float.wav", excerpt(speech(Talker::kReader), 0, 4));
    ffmpeg("-i float.wav talk.wav");
    talk = read_audio("talk.wav");
  }

  void ffmpeg(const std::string& words) { ASSERT_EQ(run("ffmpeg -v error -y " + words), 0) << err; }

  /// What ffprobe says.
  std::string probed(const std::string& entries, const std::string& file) {
    EXPECT_EQ(run("ffprobe -v error -of default=nw=1:nk=1 -show_entries " + entries + " " + file), 0) << err;
    return out;
  }

  void copy(const std::string& words) {
    ASSERT_EQ(run("earshot-enhance --max-attenuation 0 " + words), 0) << err;
  }

  Audio talk;
};

TEST_F(Recordings, OfPhonesAndCallsAreReadWhole) {
  ffmpeg(
      "-i talk.wav -f lavfi -i color=s=64x64:d=4 -map 0 a.m4a -map 1 -map 0 -c:v mpeg4 b.mp4 -map 0 -c:a "
      "libvorbis c.mka "
      "-map 0 -c:a alac d.m4a -map 0 -write_id3v1 1 -metadata title=x e.mp3 -map 0 -c:a adpcm_ms f.wav");
  for (const char* name : {"a.m4a", "b.mp4", "c.mka", "d.m4a", "e.mp3", "f.wav"}) {
    const Audio audio = read_audio(name);
    EXPECT_NEAR(audio.seconds(), 4, 0.15) << name;
    EXPECT_GT(eval::si_sdr_db(excerpt(audio, 0, 3.9).samples, excerpt(talk, 0, 3.9).samples), 12) << name;
  }
  ffmpeg("-i talk.wav g.webm -ar 8000 -c:a libgsm_ms h.wav");
  for (const char* name : {"g.webm", "h.wav"}) EXPECT_NEAR(read_audio(name).seconds(), 4, 0.05) << name;
}

TEST_F(Recordings, ALongOneIsReadAgainAlike) {
  ffmpeg("-stream_loop 11 -i talk.wav -ar 48000 -ac 2 -c:a alac long.m4a");
  AudioReader reader("long.m4a");
  EXPECT_EQ(reader.expected_frames(), 48 * 48000);
  std::array<std::vector<float>, 2> passes;
  for (std::vector<float>& pass : passes) {
    EXPECT_EQ(drain(reader, append_to(pass)), 48 * 48000);
    reader.rewind();
  }
  EXPECT_EQ(max_difference(passes[0], passes[1]), 0);
}

TEST_F(Recordings, JoinedOnesAreReadToTheEndOrRefused) {
  ffmpeg("-i talk.wav a.mp3 a.ogg a.opus -t 1 -ar 48000 b.mp3 -t 1 b.ogg -t 1 b.opus");
  for (const std::string extension : {".mp3", ".ogg", ".opus"}) {
    write_file("joined" + extension, read_file("b" + extension) + read_file("a" + extension));
    EXPECT_NEAR(read_audio("joined" + extension).seconds(), 5, 0.2) << extension;
  }
  write_file("joined.wav", read_file("talk.wav") + read_file("talk.wav"));
  EXPECT_THAT([] { read_audio("joined.wav"); }, FailsWith("a second WAV file follows"));
}

TEST_F(Recordings, CutOnesAreRefused) {
  ffmpeg(
      "-i talk.wav a.mp3 a.ogg a.opus a.webm -movflags faststart a.m4a -c:a adpcm_ms a.wav -live 1 b.webm");
  for (const char* name : {"a.mp3", "a.ogg", "a.opus", "a.webm", "a.m4a", "a.wav", "b.webm"}) {
    fs::resize_file(name, fs::file_size(name) * 2 / 3);
    EXPECT_THAT([&] { read_audio(name); }, FailsWith("it is cut short")) << name;
  }
}

TEST_F(Recordings, SoundKeepsItsPlaceInAVideoThatItJoinsLateAndDropsOutOf) {
  ffmpeg(
      "-f lavfi -i color=s=64x64:d=7 -i talk.wav -c:v mpeg4 -c:a pcm_s16le -af "
      "'asetpts=PTS+(1+gte(T\\,2))/TB' a.mkv");
  const Audio audio = read_audio("a.mkv");
  EXPECT_NEAR(audio.seconds(), 6, 0.01);
  EXPECT_EQ(max_difference(excerpt(audio, 1, 1.5).samples, excerpt(talk, 0, 1.5).samples), 0);
}

TEST_F(Recordings, SoundMayEndBeforeThePicture) {
  ffmpeg("-i talk.wav -f lavfi -i color=s=64x64:d=7 -c:v mpeg4 a.mp4 -c:v mpeg4 a.mkv a.wmv a.avi a.ts");
  for (const char* name : {"a.mp4", "a.mkv", "a.wmv", "a.avi", "a.ts"})
    EXPECT_NEAR(read_audio(name).seconds(), 4, 0.2) << name;
}

TEST_F(Recordings, FfmpegReadsOnlyTheFileNamed) {
  ffmpeg("-i talk.wav other.mp3");
  write_file("list.mp4", "ffconcat version 1.0\nfile other.mp3\n");
  write_file("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.mp3\n#EXT-X-ENDLIST\n");
  for (const char* name : {"list.mp4", "list.m3u8"})
    EXPECT_THAT([&] { read_audio(name); }, FailsWith("playlist"));
  for (const char* name : {"concat:other.mp3|other.mp3", "-i $(touch ran) %d.mp3"}) {
    fs::copy("other.mp3", name);
    EXPECT_EQ(read_audio(name).frames(), talk.frames()) << name;
  }
  EXPECT_FALSE(fs::exists("ran"));
}

TEST_F(Recordings, OnlyLossyOnesNeedFfmpeg) {
  ffmpeg("-i talk.wav a.mp3");
  EXPECT_EQ(run("PATH='" EARSHOT_BIN "' earshot-enhance talk.wav -o out.flac"), 0) << err;
  for (const std::string words : {"a.mp3 -o out.wav", "talk.wav -o out.ogg"}) {
    EXPECT_EQ(run("PATH='" EARSHOT_BIN "' earshot-enhance " + words), 1);
    EXPECT_THAT(err, HasSubstr("apt install ffmpeg"));
  }
}

TEST_F(Recordings, ADecoderPrintsNothing) {
  ffmpeg("-i talk.wav a.mp3");
  write_file("a.mp3", read_file("a.mp3") + std::string(3000, 'x') + read_file("a.mp3"));
  EXPECT_EQ(run("earshot-enhance a.mp3 -o out.mp3 --quiet"), 0);
  EXPECT_EQ(out + err, "");
}

TEST_F(Recordings, APipeCarriesRf64OrAWholeFile) {
  ffmpeg(
      "-i talk.wav -af 'pan=3.0|c0=c0|c1=0.5*c0' -c:a pcm_s24le -rf64 always three.wav talk.flac talk.mp3");
  for (const std::string source :
       {"cat three.wav", "ffmpeg -v error -i three.wav -c copy -rf64 always -f wav -"}) {
    ASSERT_EQ(run(source + " | earshot-enhance - -o out.wav --max-attenuation 0"), 0) << err;
    EXPECT_LT(max_difference(read_audio("out.wav").samples, read_audio("three.wav").samples), 1e-6) << source;
    ASSERT_EQ(run(source + " | earshot-diarize - -o -"), 0) << err;
    EXPECT_THAT(out, HasSubstr("speaker1")) << source;
  }
  for (const std::string source : {"cat talk.flac |", "cat talk.mp3 |", "< talk.mp3"}) {
    ASSERT_EQ(run(source + " earshot-enhance - -o out.wav"), 0) << err;
    EXPECT_EQ(read_audio("out.wav").frames(), talk.frames()) << source;
  }
}

TEST_F(Recordings, PaddedSamplesOf24BitsKeepTheirLevel) {
  const auto write = [&](int shift, std::uint32_t mask) {
    std::string data;
    for (const float sample : talk.samples)
      data += little_endian(static_cast<std::uint32_t>(std::lround(sample * 0x1p23F) << shift) & mask, 4);
    write_file("a.wav", "RIFF" + little_endian(36 + data.size(), 4) + "WAVEfmt " + little_endian(16, 4) +
                            little_endian(0x10001, 4) + little_endian(16000, 4) + little_endian(64000, 4) +
                            little_endian(4, 2) + little_endian(24, 2) + "data" +
                            little_endian(data.size(), 4) + data);
  };
  // ALSA's drivers fill the top byte with zeros or with the sign.
  for (const std::uint32_t mask : {0xFFFFFFU, 0xFFFFFFFFU}) {
    write(0, mask);
    EXPECT_EQ(max_difference(read_audio("a.wav").samples, talk.samples), 0);
    ASSERT_EQ(run("cat a.wav | earshot-enhance - -o out.wav --max-attenuation 0"), 0) << err;
    EXPECT_LT(max_difference(read_audio("out.wav").samples, talk.samples), 1e-6);
  }
  write(8, 0xFFFFFFFFU);
  EXPECT_EQ(max_difference(read_audio("a.wav").samples, talk.samples), 0);
}

TEST_F(Recordings, TagsAndTimecodeAreKept) {
  ffmpeg(
      "-i talk.wav -write_bext 1 -metadata time_reference=5000000000 -metadata originator=deck -metadata "
      "'title=Zoë; a=b' take.wav");
  for (const char* name : {"out.wav", "out.mp3", "out.ogg", "out.flac"}) {
    copy(std::string("take.wav -o ") + name);
    EXPECT_THAT(probed("format_tags:stream_tags", name), HasSubstr("Zoë; a=b\n")) << name;
  }
  copy("out.mp3 -o back.wav");
  ASSERT_EQ(run("cat take.wav | earshot-enhance - -o piped.wav && earshot-extract take.wav -o tracks"), 0)
      << err;
  for (const char* name : {"out.wav", "back.wav", "piped.wav", "tracks/take/speaker1.wav"})
    EXPECT_EQ(probed("format_tags=time_reference,encoded_by", name), "deck\n5000000000\n") << name;

  write_audio("old.flac", talk, {.tags = {{"title", "Zo\xEB"}}});
  EXPECT_EQ(AudioReader("old.flac").encoding().tags.at("title"), "Zoë");
}

TEST_F(Recordings, EachLoudspeakerKeepsItsChannel) {
  ffmpeg("-i talk.wav -af 'pan=5.1(side)|FC=c0' -c:a pcm_s24le film.wav -af 'pan=2.1|FL=c0' small.wav");
  for (const std::string name : {"out.wav", "out.flac", "out.ogg", "out.opus"}) {
    copy("film.wav -o " + name);
    ffmpeg("-i " + name + " -af 'pan=mono|c0=FC' -ar 16000 centre.wav");
    EXPECT_GT(eval::si_sdr_db(read_audio("centre.wav").samples, talk.samples), 10) << name;
    EXPECT_GT(eval::si_sdr_db(channel_of(read_audio(name), 2).samples, talk.samples), 10) << name;
  }
  EXPECT_EQ(probed("stream=channel_layout", "out.wav"), "5.1(side)\n");
  copy("out.ogg -o back.wav");
  EXPECT_EQ(probed("stream=channel_layout", "back.wav"), "5.1\n");
  copy("small.wav -o - > piped.wav");
  EXPECT_EQ(probed("stream=channel_layout", "piped.wav"), "2.1\n");
}

TEST_F(Recordings, ALossyResultHasAboutItsInputsBitRate) {
  for (const std::string name : {"320k a.mp3", "64k b.mp3", "192k c.ogg", "64k d.ogg", "32k e.opus"}) {
    const std::string file = name.substr(name.find(' ') + 1);
    ffmpeg("-i talk.wav -ar 48000 -ac 2 -b:a " + name);
    copy(file + " -o out/");
    EXPECT_NEAR(static_cast<double>(fs::file_size("out/" + file)) / static_cast<double>(fs::file_size(file)),
                1, 0.25)
        << name;
  }
}

TEST_F(Recordings, WhatACodecCannotHoldIsRefused) {
  EXPECT_THAT([] { write_audio("out/a.mp3", tone({48000, 3}, 440, 1)); }, FailsWith("up to 2 channels"));
  EXPECT_THAT([] { write_audio("out/a.mp3", tone({96000, 1}, 440, 1)); }, FailsWith("this has 96000"));
  EXPECT_THAT([] { write_audio("out/a.opus", tone({44100, 1}, 440, 1)); }, FailsWith("this has 44100"));
  EXPECT_THAT([&] { write_audio("out/a.m4a", talk, AudioReader("talk.wav").encoding()); },
              FailsWith("such as .wav"));
  EXPECT_THAT(files_in("out"), ElementsAre());
}

TEST_F(Recordings, AMinuteOfVorbisIsWrittenInOneCall) {
  const Audio minute = tone({48000, 1}, 440, 60);
  AudioWriter writer("a.ogg", minute.format);
  writer.write(minute.samples);
  writer.commit();
  EXPECT_EQ(read_audio("a.ogg").frames(), minute.frames());
}

}  // namespace
}  // namespace earshot
