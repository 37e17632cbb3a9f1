#include "apps/shell.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot {
namespace {

/// Runs the `sh` blocks of a page, among files with the names that the manual uses.
class Manual : public Shell, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    Shell::SetUp();
    const Timeline turns{{0.5, 7, "0"}, {6, 11, "1"}};
    const std::vector<Position> microphones = scenes::circular_array(8, 0.1);
    const Audio meeting =
        scenes::meeting(microphones, {{Talker::kReader, 40}, {Talker::kWoman, 170}}, turns, 11);
    write_audio("meeting.wav", meeting);
    for (int channel = 0; channel < 8; ++channel)
      write_audio("mics/" + std::to_string(channel + 1) + ".wav", channel_of(meeting, channel));
    write_audio("seat1.wav", excerpt(meeting, 0, 6));
    write_audio("seat2.wav", excerpt(meeting, 7.1, 3.9));
    for (const char* name : {"talk.wav", "talk.flac", "calls/1.wav", "calls/2.flac"})
      write_audio(name, channel_of(meeting, 0));
    write_file("talk.rttm", to_rttm(turns, "talk"));
    for (const char* name : {"words/1.srt", "words/2.flac.srt"})
      write_file(name, "1\n00:00:01,000 --> 00:00:05,000\nGood morning.\n");
    write_file("files.txt", "calls/1.wav\ncalls/2.flac\n");
    write_audio("voice.wav", speech(Talker::kWoman));
    for (int speaker = 0; speaker < 4; ++speaker) {
      Audio voice = excerpt(speech(static_cast<Talker>(speaker % 3)), 0, 20);
      voice.format.sample_rate_hz += 4000 * (speaker / 3);
      write_audio("speech/" + std::to_string(speaker) + "/a.wav", voice);
    }
  }
};

TEST_P(Manual, ItsCommandsRun) {
  const std::string page = read_file(fs::path(EARSHOT_ROOT) / GetParam());
  constexpr std::string_view kFence = "```sh\n";
  std::string script = "set -e -o pipefail\n";
  for (std::size_t at = page.find(kFence); at != std::string::npos; at = page.find(kFence, at)) {
    at += kFence.size();
    script += page.substr(at, page.find("```", at) - at);
  }
  ASSERT_THAT(script, HasSubstr("earshot-"));
  write_file("script", script);
  EXPECT_EQ(run("HOME=$PWD bash -x script"), 0) << err;
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual,
                         testing::Values("README.md", "docs/enhance.md", "docs/diarize.md", "docs/arrays.md",
                                         "docs/extract.md", "docs/voices.md", "docs/batch.md",
                                         "docs/evaluation.md", "docs/transcripts.md"),
                         [](const auto& test) { return fs::path(test.param).stem().string(); });

}  // namespace
}  // namespace earshot
