#include "apps/shell.hpp"

namespace earshot {
namespace {

class Report : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write_audio("<b>talk.wav", scenes::meeting(scenes::circular_array(8, 0.1),
                                               {{Talker::kReader, 60}, {Talker::kWoman, 200}},
                                               {{0, 4, "0"}, {4, 9, "1"}}, 9));
    write_audio("her.wav", speech(Talker::kWoman));
  }
};

TEST_F(Report, ShowsAndPlaysEverythingInABrowserAndNamesStayText) {
  ASSERT_EQ(run("earshot-diarize '<b>talk.wav' --array ami --separate --voice '<i>\"&amp;=her.wav' -o out "
                "--report page.html"),
            0)
      << err;
  const std::string page = read_file("page.html");
  EXPECT_THAT(page, testing::Not(testing::AnyOf(HasSubstr("<b>"), HasSubstr("<i>"), HasSubstr("<script"),
                                                HasSubstr("http:"))));
  if (run("command -v chromium") != 0) GTEST_SKIP() << "needs chromium";

  // The page forbids scripts, so the copy that reports on itself allows them.
  const std::size_t policy = page.find("default-src");
  write_file("probe.html",
             page.substr(0, policy) + "script-src 'unsafe-inline'; " + page.substr(policy) + R"(<script>
    const all = name => [...document.querySelectorAll(name)];
    onload = () => document.body.innerText = JSON.stringify({
      heights: all('img').map(image => image.naturalHeight), seconds: all('audio').map(audio => Math.round(audio.duration)),
      turns: all('.turns path').length, seats: all('.seats text').length, title: all('h2')[0].textContent.length,
      name: all('th').filter(cell => cell.firstChild.data == '<i>"&amp;').length});
  </script>)");
  ASSERT_EQ(run("HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu "
                "--user-data-dir=profile --disable-background-networking "
                "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom probe.html"),
            0)
      << err;
  EXPECT_THAT(
      out,
      HasSubstr(R"({"heights":[128,128,128],"seconds":[9,9,9],"turns":2,"seats":3,"title":7,"name":2})"));
}

TEST_F(Report, ALongRecordingStaysSmall) {
  write_audio("long.flac", scenes::track(Talker::kWoman, {{400, 500, "a"}}, "a", 600));
  ASSERT_EQ(run("earshot-enhance long.flac --method amplitude -o out.flac --report page.html"), 0) << err;
  EXPECT_LT(fs::file_size("page.html"), 4000000U);
  EXPECT_THAT(read_file("page.html"), HasSubstr("plays 6:"));
}

TEST_F(Report, NeverReplacesAnInputAndNeedsFiles) {
  EXPECT_EQ(run("earshot-enhance her.wav -o out.wav --report her.wav"), 2);
  EXPECT_EQ(run("earshot-enhance her.wav -o out.wav --report out.wav"), 2);
  EXPECT_EQ(run("earshot-enhance her.wav -o - --report page.html"), 2);
}

}  // namespace
}  // namespace earshot
