#include "earshot/extract/enrolment.hpp"

#include "earshot/core/audio_file.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/extract/extractor.hpp"
#include "support/support.hpp"

namespace earshot::extract {
namespace {

using EnrolmentFile = InScratchFolder;

TEST_F(EnrolmentFile, ARangeIsThatPartOfTheFile) {
  const Audio whole = speech(Talker::kReader);
  write_audio("a.wav", whole);
  EXPECT_EQ(
      max_difference(read_enrolments("a.wav", {3.5, 9}).at(0).samples, excerpt(whole, 3.5, 5.5).samples), 0);
  EXPECT_THAT([] { read_enrolments("a.wav", {100, 110}); }, FailsWith("the range starts at 100 s"));
  EXPECT_THAT([] { read_enrolments("a.wav", {5, 2}); }, FailsWith("must run forward"));
}

TEST_F(EnrolmentFile, AProfileGivesTheVoiceOfItsRecordings) {
  const std::vector recordings{excerpt(speech(Talker::kReader), 0, 4),
                               resample(excerpt(speech(Talker::kReader), 9, 3), 48000)};
  write_profile("voice", recordings);
  EXPECT_NEAR(Voice(read_enrolments("voice")).similarity(Voice(recordings)), 1, 1e-5);
  EXPECT_THAT([] { read_enrolments("voice", {0, 1}); }, FailsWith("no time range"));
  fs::resize_file("voice", 2000);
  EXPECT_THAT([] { read_enrolments("voice"); }, FailsWith("voice: it is cut short"));
}

}  // namespace
}  // namespace earshot::extract
