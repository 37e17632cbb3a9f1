#include "earshot/core/files.hpp"
#include "earshot/core/timeline.hpp"
#include "support/support.hpp"

namespace earshot {
namespace {

using Rttm = InScratchFolder;

TEST_F(Rttm, ComesBackAsWritten) {
  const Timeline timeline{{0.5, 2, "ann"}, {1.25, 3600.5, "bø"}};
  write_file("a.rttm", to_rttm(timeline, "call"));
  EXPECT_EQ(read_rttm("a.rttm").at("call"), timeline);
  EXPECT_THAT(speakers_of(timeline), testing::ElementsAre("ann", "bø"));
}

TEST_F(Rttm, NamesWithWhiteSpaceKeepTheTenFields) {
  EXPECT_EQ(to_rttm({{1, 2.5, "a\nb"}}, "my call"),
            "SPEAKER my_call 1 1.000 1.500 <NA> <NA> a_b <NA> <NA>\n");
}

TEST_F(Rttm, ReadsAsEditorsSaveIt) {
  write_file("a.rttm",
             "\xEF\xBB\xBF;; a comment\r\n\r\nSPKR-INFO f 1 <NA> <NA> <NA> unknown x <NA>\r\n"
             "  SPEAKER\tf 1\t1.5  2 <NA> <NA> x <NA>\rSPEAKER g 1 0 1e0 <NA> <NA> y");
  const auto recordings = read_rttm("a.rttm");
  EXPECT_EQ(recordings.at("f"), (Timeline{{1.5, 3.5, "x"}}));
  EXPECT_EQ(recordings.at("g"), (Timeline{{0, 1, "y"}}));
}

TEST_F(Rttm, AFaultIsNamedWithItsLine) {
  const auto read = [](const std::string& text) {
    return [=] { write_file("a.rttm", text), read_rttm("a.rttm"); };
  };
  EXPECT_THAT(read("\nSPEAKER f 1 1,5 2 <NA> <NA> x\n"), FailsWith("a.rttm:2: \"1,5\" is not a number"));
  EXPECT_THAT(read("SPEAKER f 1 1 -2 <NA> <NA> x\n"), FailsWith("negative"));
  EXPECT_THAT(read("SPEAKER f 1 1 2\n"), FailsWith("a.rttm:1: expected"));
  EXPECT_THAT(read(std::string("\xFF\xFES\0P\0", 6)), FailsWith("UTF-8"));
}

}  // namespace
}  // namespace earshot
