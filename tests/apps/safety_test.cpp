// What a run must never destroy, and what it must not pass over.

#include "apps/shell.hpp"
#include "earshot/core/timeline.hpp"

namespace earshot {
namespace {

using testing::AllOf;
using testing::ElementsAre;

class Safety : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write_audio("talk.wav", excerpt(speech(Talker::kReader), 0, 4));
    write_file("two.rttm", to_rttm({{0, 2, "ann"}, {2, 4, "bob"}}, "talk"));
    write_file("one.rttm", to_rttm({{0, 4, "ann"}}, "talk"));
  }

  static bool is_talk(const fs::path& path) { return read_file(path) == read_file("talk.wav"); }
  static void place_talk(const fs::path& path) { write_file(path, read_file("talk.wav")); }
};

TEST_F(Safety, SomeoneElsesTracksAndTimelineAreNamedAndKept) {
  place_talk("talk/host.wav");
  const std::string theirs = to_rttm({{0.5, 3, "host"}}, "talk");
  write_file("talk.rttm", theirs);
  for (const char* command : {"earshot-extract talk.wav -o .", "earshot-diarize talk.wav --separate -o ."}) {
    EXPECT_EQ(run(command), 1);
    EXPECT_THAT(err, AllOf(HasSubstr("talk.rttm"), HasSubstr("talk/host.wav")));
  }
  EXPECT_EQ(read_file("talk.rttm"), theirs);

  fs::remove("talk.rttm");
  place_talk("talk/speaker1.wav");
  EXPECT_EQ(run("earshot-extract talk.wav -o ."), 1);
  EXPECT_THAT(err, HasSubstr("talk/speaker1.wav"));
  EXPECT_TRUE(is_talk("talk/speaker1.wav"));
  EXPECT_EQ(run("earshot-extract talk.wav --rttm one.rttm -o ."), 0) << err;
  EXPECT_TRUE(is_talk("talk/host.wav") && is_talk("talk/speaker1.wav"));
}

TEST_F(Safety, ARerunRemovesItsStaleTracksButNoneThatWereEditedOrRenamed) {
  ASSERT_EQ(run("earshot-extract talk.wav --rttm two.rttm -o out && cp out/talk/bob.wav out/talk/kept.wav && "
                "earshot-extract talk.wav --rttm one.rttm -o out --audio-format flac"),
            0)
      << err;
  EXPECT_THAT(files_in("out/talk"), ElementsAre(".earshot", "ann.flac", "kept.wav"));
  ASSERT_EQ(run("earshot-diarize talk.wav --separate --format json -o out"), 0) << err;
  EXPECT_THAT(files_in("out/talk"), ElementsAre(".earshot", "kept.wav", "speaker1.wav"));
  ASSERT_EQ(run("earshot-diarize talk.wav -o out && earshot-extract talk.wav -o out"), 0) << err;

  place_talk("out/talk/speaker1.wav");
  EXPECT_EQ(run("earshot-extract talk.wav -o out"), 1);
  EXPECT_TRUE(is_talk("out/talk/speaker1.wav"));
}

TEST_F(Safety, TracksWithoutChecksumsAreKnownByATimelineOfDefaultNames) {
  const std::map<std::string, std::string> timelines{
      {"a/talk.rttm", to_rttm({{0, 1, "speaker1"}, {1, 2, "speaker2"}}, "talk")},
      {"b/talk.json", R"({"speakers": [], "turns": [{"speaker": "speaker1", "start": 0, "end": 1},
                                                    {"speaker": "speaker2", "start": 1, "end": 2}]})"}};
  for (const auto& [name, text] : timelines) {
    const fs::path folder = fs::path(name).parent_path();
    write_file(name, text);
    for (const char* track : {"speaker1.wav", "speaker2.wav", "speaker3.wav"})
      place_talk(folder / "talk" / track);
    ASSERT_EQ(run("earshot-extract talk.wav --speakers 1 -o " + folder.string()), 0) << err;
    EXPECT_THAT(files_in(folder / "talk"), ElementsAre(".earshot", "speaker1.wav", "speaker3.wav"));
  }
}

TEST_F(Safety, WhatIsNoAudioNeverGetsARecordingsName) {
  for (const char* name : {"a.wav", "take1", "memo.m4a"}) place_talk(name);
  fs::create_symlink("a.wav", "link.html");
  for (const std::string name : {"a.wav", "take1", "memo.m4a", "link.html", "new.FLAC"}) {
    for (const char* words :
         {"earshot-enhance talk.wav -o out/ --report ", "earshot-diarize talk.wav --format rttm -o ",
          "earshot-extract --enroll talk.wav --save-profile ", "earshot-calibrate 0=talk.wav -o "}) {
      EXPECT_EQ(run(words + name), 2) << words << name;
      EXPECT_THAT(err, HasSubstr("is the name of a recording"));
    }
  }
  EXPECT_TRUE(is_talk("a.wav") && is_talk("take1") && is_talk("memo.m4a"));
}

TEST_F(Safety, AResultThatLacksItsLastBytesLeavesTheGoodOne) {
  for (const std::string name : {"a.wav", "a.flac", "a.mp3", "a.ogg", "a.opus"}) {
    const std::string command = "earshot-enhance talk.wav -o out/" + name;
    ASSERT_EQ(run(command), 0) << err;
    const std::string good = read_file("out/" + name);
    EXPECT_EQ(run("prlimit --fsize=" + std::to_string(good.size() - 8) + " " + command), 1) << name;
    EXPECT_THAT(err, HasSubstr("cannot write it: "));
    EXPECT_TRUE(read_file("out/" + name) == good) << name;
  }
  EXPECT_EQ(files_in("out").size(), 5U);
}

TEST_F(Safety, AnInterruptedCaptureIsFinishedAndKept) {
  // The pipe stays open. Once the writer is through, all but a pipe's worth has been read.
  const auto capture = [&](const std::string& command, const std::string& signal) {
    return run("rm -f mic; mkfifo mic; " + command +
               " < mic & exec 3> mic; head -c 200000 talk.wav >&3; kill -" + signal + " $!; wait $!");
  };
  const std::int64_t frames =
      (200000 - static_cast<std::int64_t>(read_file("talk.wav").find("data")) - 8) / 4;
  for (const std::string signal : {"INT", "TERM", "HUP"}) {
    EXPECT_EQ(capture("earshot-enhance - -o out/" + signal + ".ogg", signal), 1);
    EXPECT_THAT(err, HasSubstr("holds what had arrived"));
    EXPECT_EQ(read_audio("out/" + signal + ".ogg").frames(), frames);
  }
  EXPECT_EQ(capture("earshot-extract - -o tracks", "INT"), 1);
  EXPECT_EQ(read_audio("tracks/stdin/speaker1.wav").frames(), frames);
  EXPECT_EQ(files_in("out").size(), 3U);
}

TEST_F(Safety, AnInterruptedFileLeavesNothing) {
  write_file("long.raw", "");
  fs::resize_file("long.raw", 1UL << 32U);
  for (const std::string signal : {"INT", "TERM", "HUP"}) {
    EXPECT_EQ(run("earshot-enhance long.raw --raw 16000,1 -o out/a.flac & "
                  "until [ -n \"$(ls -A out 2>/dev/null)\" ]; do sleep 0.01; done; kill -" +
                  signal + " $!; wait $!"),
              1);
    EXPECT_THAT(files_in("out"), ElementsAre()) << signal;
  }
}

TEST_F(Safety, AReplacedFileKeepsItsPermissionsAndANewProfileIsPrivate) {
  const std::string commands =
      "umask 022; earshot-extract talk.wav -o out && earshot-enhance talk.wav -o out/a.mp3";
  ASSERT_EQ(run(commands + " && chmod 600 out/talk.rttm out/a.mp3 && chmod 440 out/talk/speaker1.wav && " +
                commands +
                " && earshot-extract --enroll talk.wav --save-profile voice && "
                "stat -c %a out/talk.rttm out/a.mp3 out/talk/speaker1.wav voice"),
            0)
      << err;
  EXPECT_EQ(out, "600\n600\n440\n600\n");
}

TEST_F(Safety, SkippingNeedsTheWholeResultAndTheReportShowsWhatWasSkipped) {
  place_talk("in/first.wav");
  ASSERT_EQ(run("earshot-diarize in -o out && earshot-extract in -o out --skip-existing --json"), 0) << err;
  EXPECT_EQ(json_lines().at(0)["status"], "done");
  place_talk("in/second.wav");
  ASSERT_EQ(run("earshot-extract in -o out --skip-existing --json --threads 1 --report resumed.html"), 0)
      << err;
  EXPECT_EQ(json_lines().at(0)["status"], "skipped");
  ASSERT_EQ(run("earshot-extract in -o fresh --report fresh.html"), 0) << err;
  EXPECT_THAT(read_file("resumed.html"), AllOf(HasSubstr("<h2>first"), HasSubstr("<h2>second")));
  EXPECT_NEAR(static_cast<double>(fs::file_size("resumed.html")),
              static_cast<double>(fs::file_size("fresh.html")), 10);
}

TEST_F(Safety, LinkedFoldersAreSearchedOnceAndLoopsAreNot) {
  for (const char* name : {"calls/z/a.wav", "elsewhere/b.wav"}) place_talk(name);
  fs::create_directory("out");
  for (const auto& [link, target] : std::map<std::string, std::string>{{"calls/day2", "../elsewhere"},
                                                                       {"calls/loop", "."},
                                                                       {"calls/up", ".."},
                                                                       {"calls/latest", "z"},
                                                                       {"calls/results", "../out"},
                                                                       {"elsewhere/back", "../calls"}})
    fs::create_directory_symlink(target, link);
  ASSERT_EQ(run("earshot-enhance calls -o out && earshot-enhance calls -o out"), 0) << err;
  EXPECT_THAT(files_in("out"), ElementsAre("day2/b.wav", "z/a.wav"));
}

TEST_F(Safety, RecordingsOfOneNameGetIdsOfTheirOwn) {
  for (const char* name : {"in/mon/a.wav", "in/tue/a.wav", "in/mon_a.wav", "in/b c.wav", "in/b_c.wav"})
    place_talk(name);
  write_audio("in/wed/a.wav", {});
  write_audio("in/thu/a.wav", {});
  ASSERT_EQ(
      run("for i in 1 2; do earshot-diarize in -o out --shard $i/2; done && earshot-score out -r out --json"),
      0)
      << err;
  std::vector<std::string> ids;
  for (const auto& row : json_lines()) ids.push_back(row["name"]);
  EXPECT_THAT(ids, ElementsAre("b_c", "b_c-2", "mon_a", "mon_a-2", "thu_a", "tue_a", "wed_a", "total"));

  write_file("given.rttm", to_rttm({{0, 4, "ann"}}, "mon_a-2") + to_rttm({{0, 4, "bob"}}, "tue_a"));
  run("earshot-extract in --rttm given.rttm -o tracks");
  EXPECT_THAT(files_in("tracks/mon/a"), ElementsAre(".earshot", "ann.wav"));
  EXPECT_THAT(files_in("tracks/tue/a"), ElementsAre(".earshot", "bob.wav"));
}

TEST_F(Safety, AFormatThatIsOnlyReadGivesWayToItsNamesake) {
  place_talk("in/talk.wav");
  ASSERT_EQ(
      run("ffmpeg -v error -i talk.wav in/talk.m4a in/memo.m4a && earshot-enhance in -o out && "
          "earshot-diarize in -o turns && earshot-score out -r in && earshot-enhance in/talk.m4a -o in"),
      0)
      << err;
  EXPECT_THAT(files_in("out"), ElementsAre("memo.wav", "talk-m4a.wav", "talk.wav"));
  EXPECT_THAT(files_in("turns"), ElementsAre("memo.rttm", "talk-m4a.rttm", "talk.rttm"));
  EXPECT_TRUE(is_talk("in/talk.wav") && fs::exists("in/talk-m4a.wav"));
}

TEST_F(Safety, BracketsArePartOfAName) {
  place_talk("[a,b]/c.wav");
  EXPECT_EQ(run("earshot-enhance '[a,b]' -o '[2024]'"), 0) << err;
  EXPECT_THAT(files_in("[2024]"), ElementsAre("c.wav"));
}

#if defined(__AVX2__) && !defined(EARSHOT_SANITIZED)
TEST_F(Safety, ABuildForThisProcessorSaysSoOnAnOlderOne) {
  if (run("command -v qemu-x86_64") != 0) GTEST_SKIP() << "needs qemu-user";
  EXPECT_EQ(run("qemu-x86_64 -cpu Nehalem '" EARSHOT_BIN "/earshot-enhance' talk.wav -o out.wav"), 1);
  EXPECT_THAT(err, HasSubstr("--preset portable"));
}
#endif

}  // namespace
}  // namespace earshot
