#include "apps/shell.hpp"

namespace earshot {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Batch : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    for (const char* name : {"in/a.wav", "in/deep/b é.FLAC", "in/deep/c.wav"})
      write_audio(name, scenes::fan_noise({}, 0.3));
    write_file("in/notes.txt", "not audio");
    write_file("in/._a.wav", "a resource fork");
  }
};

TEST_F(Batch, MirrorsAFolderWithTheSameResultsOnAnyNumberOfThreads) {
  EXPECT_EQ(run("earshot-enhance in -o one --threads 1 && earshot-enhance in -o two --threads 3 && diff -r "
                "one two"),
            0)
      << err;
  EXPECT_THAT(files_in("one"), ElementsAre("a.wav", "deep/b é.FLAC", "deep/c.wav"));
  EXPECT_EQ(out + err, "");
}

TEST_F(Batch, TheOutputIsAFileUnlessItIsPlainlyAFolder) {
  EXPECT_EQ(run("earshot-enhance in/a.wav -o o/x.flac && earshot-enhance in/a.wav -o o/y/ && earshot-enhance "
                "in/a.wav -o o --audio-format ogg"),
            0)
      << err;
  EXPECT_THAT(files_in("o"), ElementsAre("a.ogg", "x.flac", "y/a.wav"));
  EXPECT_THAT(read_file("o/x.flac"), testing::StartsWith("fLaC"));
}

TEST_F(Batch, GoesOnAfterBadFilesAndLeavesNothingOfThem) {
  fs::resize_file("in/a.wav", 5000);
  AudioWriter writer("in/nan.wav", {});
  writer.write(scenes::fan_noise({}, 1).samples);
  writer.write(std::vector{NAN});
  writer.commit();
  EXPECT_EQ(run("earshot-enhance in missing.wav -o out --json --threads 1"), 1);
  EXPECT_THAT(files_in("out"), ElementsAre("deep/b é.FLAC", "deep/c.wav"));
  EXPECT_THAT(err, HasSubstr("earshot-enhance: in/a.wav: it is cut short"));
  EXPECT_THAT(err, HasSubstr("earshot-enhance: in/nan.wav: the audio holds NaN"));
  EXPECT_THAT(err, HasSubstr("earshot-enhance: missing.wav: cannot read it"));
  const auto lines = json_lines();
  ASSERT_EQ(lines.size(), 5U);
  EXPECT_EQ(lines[0]["status"], "failed");
  EXPECT_EQ(lines[1]["output"], "out/deep/b é.FLAC");
  EXPECT_EQ(lines[1]["latency_ms"], 32);
}

TEST_F(Batch, NeverReplacesAnInputOrSharesAnOutput) {
  const std::string before = read_file("in/a.wav");
  fs::create_directory_symlink("in", "link");
  for (const char* words :
       {"in/a.wav -o in/./a.wav", "in -o in", "in/a.wav -o link/", "in/a.wav in/deep/c.wav -o in/deep"}) {
    EXPECT_EQ(run(std::string("earshot-enhance ") + words), 2) << words;
    EXPECT_THAT(err, HasSubstr("is an input"));
  }
  EXPECT_EQ(read_file("in/a.wav"), before);
  fs::copy("in/a.wav", "a.wav");
  EXPECT_EQ(run("earshot-enhance a.wav in/a.wav -o out"), 2);
  EXPECT_THAT(err, HasSubstr("would both be written"));
  EXPECT_THAT(files_in("out"), IsEmpty());
}

TEST_F(Batch, EarlierResultsInsideTheInputFolderAreNoInputs) {
  EXPECT_EQ(run("earshot-enhance in -o in/out && earshot-enhance in -o in/out"), 0) << err;
  EXPECT_EQ(files_in("in/out").size(), 3U);
}

TEST_F(Batch, AListHoldsPathsOrIdsButNoCommands) {
  write_file("list",
             "\xEF\xBB\xBFin/deep/b é.FLAC\r\n\r\n# why not\r\nutt1\tin/a.wav\r\nutt2 touch ran |\r\n../up "
             "in/a.wav\r\n");
  EXPECT_EQ(run("earshot-enhance --list list -o out"), 1);
  EXPECT_THAT(files_in("out"), ElementsAre("b é.FLAC", "utt1.wav"));
  EXPECT_THAT(err, HasSubstr("list:5: a list never runs a command"));
  EXPECT_FALSE(fs::exists("ran") || fs::exists("up.wav"));
}

TEST_F(Batch, ShardsCoverEachFileOnceAndExistingResultsCanBeSkipped) {
  EXPECT_EQ(run("earshot-enhance in -o out --shard 2/2"), 0);
  EXPECT_THAT(files_in("out"), ElementsAre("deep/b é.FLAC"));
  EXPECT_EQ(run("earshot-enhance in -o rest --shard 1/2"), 0);
  EXPECT_THAT(files_in("rest"), ElementsAre("a.wav", "deep/c.wav"));
  write_file("out/a.wav", "kept");
  EXPECT_EQ(run("earshot-enhance in -o out --skip-existing"), 0);
  EXPECT_EQ(read_file("out/a.wav"), "kept");
  EXPECT_EQ(files_in("out").size(), 3U);
}

TEST_F(Batch, PipesCarryWavOrRawSamples) {
  EXPECT_EQ(run("earshot-enhance in/a.wav -o file.wav --no-look-ahead && "
                "cat in/a.wav | earshot-enhance - -o - --max-attenuation 0 | earshot-enhance - -o - | cat > "
                "piped.wav"),
            0)
      << err;
  EXPECT_LT(max_difference(read_audio("piped.wav").samples, read_audio("file.wav").samples), 1e-4);
  EXPECT_EQ(run("head -c 4000 /dev/zero | earshot-enhance - -o - --raw 8000,2"), 0) << err;
  EXPECT_EQ(out, std::string(4000, '\0'));
  EXPECT_EQ(run("cat /dev/zero | earshot-enhance - -o x.wav"), 1);
  EXPECT_THAT(err, HasSubstr("A pipe carries WAV or raw PCM"));
  EXPECT_EQ(run("head -c 9000 in/a.wav | earshot-enhance - -o x.wav"), 1);
  EXPECT_THAT(err, HasSubstr("cut short"));
}

TEST_F(Batch, AfterAKillSkipExistingFinishesTheBatch) {
  ASSERT_EQ(run("earshot-enhance in -o whole && mv in/deep/c.wav c.wav && mkfifo in/deep/c.wav"), 0) << err;
  EXPECT_NE(run("earshot-enhance in -o out --threads 1 & exec 3> in/deep/c.wav; head -c 9000 c.wav >&3; "
                "until ls -A out/deep | grep -q part; do sleep 0.01; done; kill -9 $!; wait $!"),
            0);
  EXPECT_FALSE(fs::exists("out/deep/c.wav"));
  EXPECT_EQ(
      run("mv c.wav in/deep/c.wav && earshot-enhance in -o out --skip-existing && diff -r -x '.*' whole out"),
      0)
      << out << err;
}

TEST_F(Batch, AClosedPipeEndsTheRunWithAFailure) {
  EXPECT_EQ(run("{ cat /dev/zero | earshot-enhance - --raw 16000,1 -o -; echo $? > status; } | head -c 100"),
            0);
  EXPECT_NE(read_file("status"), "0\n");
}

TEST_F(Batch, AFileThatCannotBeWrittenWholeIsNotLeft) {
  EXPECT_EQ(run("trap '' XFSZ; ulimit -f 8; earshot-enhance in/a.wav -o out/a.wav"), 1);
  EXPECT_THAT(err, HasSubstr("cannot write it"));
  EXPECT_THAT(files_in("out"), IsEmpty());
}

TEST_F(Batch, ShardsCoverEachFileOnceUnderGnuParallel) {
  write_file("list", "x in/a.wav\ny in/a.wav\nz in/deep/c.wav\nin/deep/b é.FLAC\n");
  ASSERT_EQ(run("HOME=. parallel earshot-enhance --list list -o out --json --shard {}/3 ::: 1 2 3"), 0)
      << err;
  EXPECT_EQ(json_lines().size(), 4U);
  EXPECT_EQ(files_in("out").size(), 4U);
}

TEST_F(Batch, TheSlurmScriptGivesEachTaskItsShard) {
  write_file("list", "x in/a.wav\ny in/a.wav\nz in/deep/c.wav\n");
  ASSERT_EQ(run("export SLURM_ARRAY_TASK_MIN=0 SLURM_ARRAY_TASK_MAX=1; for task in 0 1; do "
                "SLURM_ARRAY_TASK_ID=$task "
                "bash '" EARSHOT_ROOT "/docs/earshot.sbatch' earshot-enhance --list list -o out; done"),
            0)
      << err;
  EXPECT_EQ(json_lines().size(), 3U);
  EXPECT_THAT(files_in("out"), ElementsAre("x.wav", "y.wav", "z.wav"));
}

TEST_F(Batch, AFullDiskIsReported) {
  EXPECT_EQ(run("earshot-enhance in/a.wav -o - > /dev/full"), 1);
  EXPECT_THAT(err, HasSubstr("No space left"));
}

TEST_F(Batch, BadUsageExitsWith2) {
  for (const char* words :
       {"", "-o out", "in -o -", "in/a.wav -o x.m4a", "in -o out --shard 3/2", "in -o out --raw 16000",
        "in -o out --hop 0", "in -o out --method best", "in/a.wav -o - --json", "--list none -o out"}) {
    EXPECT_EQ(run(std::string("earshot-enhance ") + words), 2) << words;
    EXPECT_NE(err, "");
  }
  EXPECT_EQ(run("earshot-enhance --version"), 0);
  EXPECT_THAT(out, testing::StartsWith("earshot-enhance 0."));
}

}  // namespace
}  // namespace earshot
