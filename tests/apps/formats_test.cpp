// Files as people save them, through every tool.

#include <numeric>

#include "apps/shell.hpp"
#include "earshot/core/timeline.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"

namespace earshot {
namespace {

struct Variant {
  std::string name;
  std::string ffmpeg_options;
};

class Formats : public Shell {
 protected:
  /// Runs the tools on the folder `in`, into folders named after them.
  void run_tools() {
    write_audio("voice.wav", excerpt(speech(Talker::kWoman), 2.6, 2.7));
    ASSERT_EQ(run("earshot-enhance in -o enhanced && earshot-extract in --enroll voice.wav -o extracted && "
                  "earshot-extract in -o tracks && earshot-diarize in -o turns"),
              0)
        << err;
  }

  /// Expects each tool's result on each variant of a sentence to be as good as on the clean file.
  void expect_like_clean(const std::vector<Variant>& variants) {
    write_audio("clean.wav", excerpt(speech(Talker::kWoman), 0, 2.6));
    fs::create_directory("in");
    std::string command = "ffmpeg -v error -i clean.wav";
    for (const Variant& variant : variants)
      command += " " + variant.ffmpeg_options + " 'in/" + variant.name + "'";
    ASSERT_EQ(run(command), 0) << err;
    ASSERT_NO_FATAL_FAILURE(run_tools());
    for (const Variant& variant : variants) expect_results(variant.name);
    EXPECT_EQ(run("earshot-score enhanced --reference in"), 0) << err;
  }

  static void expect_results(const fs::path& name) {
    SCOPED_TRACE(name);
    const Audio input = read_audio("in" / name);
    const std::vector<float> heard = channel_of(input, 0).samples;

    for (const fs::path& path :
         {"enhanced" / name, "extracted" / name, "tracks" / name.stem() / "speaker1.wav"}) {
      const Audio result = read_audio(path);
      EXPECT_EQ(result.format.sample_rate_hz, input.format.sample_rate_hz);
      ASSERT_EQ(result.frames(), input.frames()) << path;
      EXPECT_GT(eval::si_sdr_db(without_offset(channel_of(result, 0).samples), without_offset(heard)), 10)
          << path;
    }
    EXPECT_EQ(AudioReader("enhanced" / name).encoding().sndfile_format,
              AudioReader("in" / name).encoding().sndfile_format);
    const Timeline turns = read_rttm("turns" / fs::path(name).replace_extension(".rttm"))
                               .at(to_rttm_field(name.stem().string()));
    EXPECT_LT(eval::diarization_error({{0.1, 2.5, "her"}}, turns, {.collar_s = 0.3}).percent(), 5);
  }

  static std::vector<float> without_offset(std::vector<float> samples) {
    const float offset = std::reduce(samples.begin(), samples.end()) / static_cast<float>(samples.size());
    for (float& sample : samples) sample -= offset;
    return samples;
  }
};

TEST_F(Formats, Rates) {
  expect_like_clean({{"a.wav", "-ar 8000"},
                     {"b.wav", "-ar 11025"},
                     {"c.wav", "-ar 37801"},
                     {"d.wav", "-ar 44100 -ac 2"},
                     {"e.wav", "-ar 192000"}});
}

TEST_F(Formats, SampleFormats) {
  expect_like_clean({{"a.wav", "-af volume=2 -c:a pcm_u8"},
                     {"b.wav", "-c:a pcm_s24le"},
                     {"c.wav", "-c:a pcm_s32le"},
                     {"d.wav", "-af volume=30 -c:a pcm_f32le"},
                     {"e.wav", "-c:a pcm_f64le"},
                     {"f.wav", "-c:a pcm_mulaw"},
                     {"g.wav", "-c:a pcm_alaw"},
                     {"h.wav", "-rf64 always"}});
}

TEST_F(Formats, ContainersAndNames) {
  expect_like_clean({{"a.flac", ""},
                     {"b.ogg", "-c:a libvorbis"},
                     {"c.opus", "-ar 48000"},
                     {"d.mp3", "-ar 44100"},
                     {"e.aiff", ""},
                     {"Café Zoë 1.WAV", ""},
                     {"f.FLAC", ""}});
}

TEST_F(Formats, LevelsAndHeaders) {
  expect_like_clean({{"quiet.wav", "-af volume=-50dB -c:a pcm_s24le"},
                     {"offset.wav", "-af dcshift=0.2"},
                     {"silence.wav", "-af apad=pad_dur=40"},
                     {"piped.wav", "-seekable 0"}});
}

TEST_F(Formats, AFewSamplesOrNone) {
  for (const int frames : {0, 1, 9})
    write_audio("in/" + std::to_string(frames) + ".wav", {{44100, 2}, std::vector<float>(2 * frames, 0.1F)});
  ASSERT_NO_FATAL_FAILURE(run_tools());
  EXPECT_EQ(read_audio("enhanced/9.wav").frames(), 9);
  EXPECT_EQ(read_audio("extracted/0.wav").frames(), 0);
  EXPECT_THAT(files_in("tracks"), testing::ElementsAre("0.rttm", "1.rttm", "9.rttm"));
  EXPECT_EQ(read_file("turns/9.rttm"), "");
}

TEST_F(Formats, ClippingIsReportedAndNeverWraps) {
  write_audio("loud.wav", tone({}, 440, 1, 3));
  ASSERT_EQ(run("earshot-enhance loud.wav --max-attenuation 0 -o out.flac"), 0);
  EXPECT_THAT(err, HasSubstr("were clipped"));
  EXPECT_GT(eval::si_sdr_db(read_audio("out.flac").samples, read_audio("loud.wav").samples), 8);
}

}  // namespace
}  // namespace earshot
