#include "apps/shell.hpp"
#include "earshot/core/timeline.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"

namespace earshot {
namespace {

class Evaluation : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write_audio("speech/reader/a.flac", speech(Talker::kReader));
    write_audio("speech/card player/a.flac", excerpt(speech(Talker::kCardPlayer), 0, 18));
    write_audio("speech/woman/a.flac", excerpt(speech(Talker::kWoman), 0, 16));
  }

  /// Of the last row of `earshot-score --json`.
  [[nodiscard]] double overall(const char* key) const { return json_lines().back().at(key); }
};

TEST_F(Evaluation, ASeedGivesTheSameScenesAtTheAskedSnr) {
  ASSERT_EQ(run("for o in a b; do earshot-simulate noisy --speech speech --snr 7 --count 3 -o $o; done && "
                "diff -r a b && "
                "earshot-simulate noisy --speech speech --snr 7 --count 3 --seed 2 -o c && ! cmp -s "
                "a/mixtures/00000.wav c/mixtures/00000.wav && "
                "earshot-score a/mixtures --reference a/clean --json"),
            0)
      << err;
  EXPECT_EQ(json_lines().size(), 4U);
  EXPECT_NEAR(overall("si_sdr"), 6, 2);
  EXPECT_EQ(run("earshot-simulate noisy --speech speech -o a"), 2);
  EXPECT_EQ(run("earshot-simulate pairs --speech speech --speakers 4 -o d"), 2);
}

TEST_F(Evaluation, ConversationsAddUpAndHaveTheirShareOfOverlap) {
  ASSERT_EQ(run("earshot-simulate conversations --speech speech --count 1 -o set"), 0) << err;
  EXPECT_LT(
      max_difference(read_audio("set/mixtures/00000.wav").samples, read_audio("set/clean/00000.wav").samples),
      1e-6);
  double alone_s = 0;
  for (const Turn& turn : overlap_free(read_rttm("set/timelines/00000.rttm").at("00000")))
    alone_s += turn.end_s - turn.start_s;
  EXPECT_NEAR(alone_s / 180, 0.7, 0.05);
  EXPECT_THAT(files_in("set/enrolments/00000"),
              testing::ElementsAre("card_player.wav", "reader.wav", "woman.wav"));
}

TEST_F(Evaluation, AMeetingsTruthFitsWhatTheToolsFind) {
  ASSERT_EQ(run("earshot-simulate meetings --speech speech --speakers 3 --seconds 30 --count 1 --array "
                "respeaker-usb -o set && "
                "earshot-diarize set/mixtures --array respeaker-usb --separate -o out && earshot-score out "
                "--reference set/timelines --json"),
            0)
      << err;
  EXPECT_LT(overall("der"), 25);
  ASSERT_EQ(run("earshot-score out --reference set/tracks --match --mixture set/mixtures --baseline "
                "set/tracks --json"),
            0)
      << err;
  EXPECT_GT(overall("si_sdr_gain"), 6);
  EXPECT_NEAR(overall("si_sdr_reduction"), 120 - overall("si_sdr"), 1e-6);
}

TEST_F(Evaluation, TimelinesAreScoredWithCollarAndRegions) {
  write_file("truth.rttm", to_rttm({{0, 10, "a"}, {8, 14, "b"}}, "talk"));
  write_file("guess.rttm", to_rttm({{0, 11, "y"}, {11, 16, "x"}}, "talk"));
  write_file("part.uem", "\xEF\xBB\xBF;; regions\r\ntalk\t1 0 8\r\n\r\n");
  ASSERT_EQ(run("earshot-score guess.rttm -r truth.rttm"), 0) << err;
  EXPECT_THAT(out, HasSubstr("31.250  total"));
  ASSERT_EQ(run("earshot-score guess.rttm -r truth.rttm --collar 0.5 --skip-overlap --json"), 0) << err;
  EXPECT_DOUBLE_EQ(overall("der"), 20);
  ASSERT_EQ(run("earshot-score guess.rttm -r truth.rttm --uem part.uem --json"), 0) << err;
  EXPECT_EQ(overall("scored_s"), 8);
}

// The figures of the next two tests are those of md-eval in SCTK 2.4.10.

TEST_F(Evaluation, NoScoreAndNonLexicalRecordsAreLeftOut) {
  write_file("truth.rttm", to_rttm({{0, 10, "a"}, {10, 20, "b"}}, "talk") +
                               "NOSCORE talk 1 2 3 <NA> <NA> <NA> <NA>\n"
                               "NON-LEX talk 1 9 0.8 <NA> laugh a <NA>\n"
                               "LEXEME talk 1 14 0.9 yes lex b <NA>\n"
                               "NON-LEX talk 1 15 1 <NA> cough b <NA>\n");
  write_file("guess.rttm", to_rttm({{0, 8, "x"}, {8, 20, "y"}}, "talk"));
  ASSERT_EQ(run("earshot-score guess.rttm -r truth.rttm --json"), 0) << err;
  EXPECT_NEAR(overall("scored_s"), 13.9, 1e-6);
  EXPECT_NEAR(overall("confused_s"), 0.5, 1e-6);
}

TEST_F(Evaluation, ChannelsAreScoredApartAndAMissingRecordingIsMissed) {
  write_file("truth.rttm",
             "SPEAKER call 1 0 10 <NA> <NA> a <NA>\nSPEAKER call 2 5 10 <NA> <NA> b <NA>\n"
             "SPEAKER lost 1 0 4 <NA> <NA> a <NA>\n");
  write_file("guess.rttm", "SPEAKER call 1 0 10 <NA> <NA> x <NA>\nSPEAKER call 2 5 10 <NA> <NA> x <NA>\n");
  write_file("parts.uem", "audio/call.sph 1 0 8\naudio/call.sph 2 0 20\n");
  ASSERT_EQ(run("earshot-score guess.rttm -r truth.rttm --uem parts.uem --json"), 0) << err;
  EXPECT_EQ(overall("scored_s"), 22);
  EXPECT_EQ(overall("missed_s"), 4);
  EXPECT_EQ(overall("confused_s"), 0);
  EXPECT_THAT(err, HasSubstr("lost: it has no estimate"));
}

TEST_F(Evaluation, AMissingOrUnlikeEstimateIsNamed) {
  write_audio("guess/reader/a.wav", tone({}, 440, 1));
  fs::copy("speech/woman", "guess/woman");
  EXPECT_EQ(run("earshot-score guess --reference speech"), 1);
  EXPECT_THAT(err, HasSubstr("card player/a: it has no estimate"));
  EXPECT_THAT(err, HasSubstr("reader/a: the estimate has 16000 samples"));
  EXPECT_THAT(out, HasSubstr("1.000  woman/a"));
}

}  // namespace
}  // namespace earshot
