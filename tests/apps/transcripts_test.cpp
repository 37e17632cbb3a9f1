// The formats for people, each read back by another program, and --transcript.

#include "apps/shell.hpp"

namespace earshot {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Not;
using testing::StartsWith;

/// A formula, markup, quotes and separators, in a name and in what is said.
const std::string kName = "@Zoë \"<i>O'Neil</i>\", &amp; {\\b1}";
const std::string kWords = "=1+1, \"<b>x</b>\" --> &lt; {\\an8}";

std::string before_braces(const std::string& text) { return text.substr(0, text.find_first_of("\\{")); }

class Transcripts : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    write_audio("talk.wav", scenes::meeting(scenes::circular_array(8, 0.1),
                                            {{Talker::kReader, 60}, {Talker::kWoman, 200}},
                                            {{0, 3, "0"}, {3, 7, "1"}}, 8));
    const nlohmann::json words{{{"word", " Ready?"}, {"start", 1}, {"end", 2}},
                               {{"word", " " + kWords}, {"start", 4}, {"end", 6}}};
    write_file("talk.json",
               nlohmann::json{{"segments",
                               {{{"start", 1}, {"end", 6}, {"text", " Ready? " + kWords}, {"words", words}}}}}
                   .dump());
  }

  int diarize(const std::string& words) { return run("earshot-diarize --array ami " + words); }

  /// Writes `turns.EXT` and `said.EXT`, with the woman under `kName`, and keeps the turns as JSON has them.
  void write_both(const std::string& extension) {
    write_audio("her.wav", speech(Talker::kWoman));
    write_file("name", kName);
    for (const std::string& output : {"turns" + extension, "said" + extension + " --transcript talk.json",
                                      std::string("- --format json")})
      ASSERT_EQ(diarize("talk.wav --voice \"$(cat name)=her.wav\" -o " + output), 0) << err;
    turns = nlohmann::json::parse(out)["turns"];
    ASSERT_GE(turns.size(), 2U);
  }

  /// Expects `rows` of start, end and label to be the turns.
  void expect_turns(const nlohmann::json& rows, const std::string& name) {
    ASSERT_EQ(rows.size(), turns.size()) << rows;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      EXPECT_NEAR(rows[index][0], turns[index]["start"], 1e-6);
      EXPECT_NEAR(rows[index][1], turns[index]["end"], 1e-6);
      EXPECT_EQ(rows[index][2], turns[index]["speaker"] == "speaker1" ? "speaker1" : name);
    }
  }

  /// By Python's csv module. The first two columns are times.
  nlohmann::json table(const std::string& file, const std::string& dialect, int header_rows) {
    EXPECT_EQ(run("python3 -c 'import csv, json; rows = list(csv.reader(open(\"" + file +
                  "\", encoding=\"utf-8-sig\", newline=\"\"), " + dialect +
                  ")); print(json.dumps([[float(r[0]), float(r[1]), *r[2:]] for r in rows[" +
                  std::to_string(header_rows) + ":]]))'"),
              0)
        << err;
    return nlohmann::json::parse(out);
  }

  /// The times that ffprobe finds, and the text that ffmpeg shows, without invisible characters.
  nlohmann::json cues(const std::string& file) {
    EXPECT_EQ(run("ffprobe -v error -show_entries packet=pts,duration -of json " + file), 0) << err;
    const nlohmann::json packets = nlohmann::json::parse(out)["packets"];
    EXPECT_EQ(run("ffmpeg -v error -i " + file +
                  " -c:s text -f srt - | tr -d '\\r' | sed 's/\u2060//g' | awk 'NR % 4 == 3'"),
              0)
        << err;
    nlohmann::json rows = nlohmann::json::array();
    std::istringstream lines(out);
    for (const auto& packet : packets) {
      std::string line;
      std::getline(lines, line);
      const double start = packet["pts"];
      rows.push_back({start / 1000, (start + packet["duration"].get<double>()) / 1000, line});
    }
    return rows;
  }

  nlohmann::json turns;
};

TEST_F(Transcripts, FfmpegReadsSrtAndFindsNoMarkup) {
  write_both(".srt");
  const std::string name = "@Zoë \"<i>O'Neil</i>\", &amp; ｛\\b1｝";
  expect_turns(cues("turns.srt"), name);
  EXPECT_EQ(cues("said.srt"), (nlohmann::json{{1, 2, "speaker1: Ready?"}, {4, 6, name + ": " + kWords}}));
}

TEST_F(Transcripts, FfmpegReadsWebVttAndFindsNoMarkup) {
  write_both(".vtt");
  // FFmpeg's writer mangles the braces that its own reader has escaped.
  const auto shown = [&](const std::string& file) {
    nlohmann::json rows = cues(file);
    for (auto& row : rows) row[2] = before_braces(row[2]);
    return rows;
  };
  expect_turns(shown("turns.vtt"), before_braces(kName));
  EXPECT_EQ(shown("said.vtt"), (nlohmann::json{{1, 2, "Ready?"}, {4, 6, before_braces(kWords)}}));
  EXPECT_THAT(read_file("said.vtt"),
              HasSubstr("<v @Zoë \"&#60;i&#62;O'Neil&#60;/i&#62;\", &#38;amp; &#123;&#92;b1&#125;>=1+1"));
}

TEST_F(Transcripts, PythonReadsCsvAndNoCellIsAFormula) {
  write_both(".csv");
  expect_turns(table("turns.csv", "strict=True", 1), "'" + kName);
  EXPECT_EQ(table("said.csv", "strict=True", 1),
            (nlohmann::json{{1, 2, "speaker1", "Ready?"}, {4, 6, "'" + kName, "'" + kWords}}));
  EXPECT_THAT(read_file("said.csv"), StartsWith("\uFEFFstart,end,speaker,text\r\n"));
}

TEST_F(Transcripts, AudacitysLabelsHaveThreeFieldsBetweenTabs) {
  write_both(".txt");
  const std::string dialect = R"(delimiter="\t", quoting=csv.QUOTE_NONE)";
  expect_turns(table("turns.txt", dialect, 0), kName);
  EXPECT_EQ(table("said.txt", dialect, 0),
            (nlohmann::json{{1, 2, "speaker1: Ready?"}, {4, 6, kName + ": " + kWords}}));
}

TEST_F(Transcripts, PraatReadsTheTextGrid) {
  if (run("command -v praat_nogui") != 0) GTEST_SKIP() << "needs praat";
  write_both(".TextGrid");
  write_file("list.praat", R"(form List
  sentence file
endform
Read from file: file$
seconds = Get end time
appendInfoLine: seconds
tiers = Get number of tiers
for tier to tiers
  name$ = Get tier name: tier
  count = Get number of intervals: tier
  for number to count
    text$ = Get label of interval: tier, number
    t1 = Get start time of interval: tier, number
    t2 = Get end time of interval: tier, number
    if text$ <> ""
      appendInfoLine: t1, tab$, t2, tab$, name$, tab$, text$
    endif
  endfor
endfor
)");
  const auto intervals = [&](const std::string& file) {
    EXPECT_EQ(run("HOME=$PWD praat_nogui --utf8 --run list.praat " + file + " > listed"), 0) << err;
    EXPECT_THAT(read_file("listed"), StartsWith("8\n"));
    return table("listed", R"(delimiter="\t", quoting=csv.QUOTE_NONE)", 1);
  };
  nlohmann::json rows = intervals("turns.TextGrid");
  std::sort(rows.begin(), rows.end());
  expect_turns(rows, kName);
  rows = intervals("said.TextGrid");
  ASSERT_EQ(rows.size(), 7U) << rows;
  EXPECT_EQ(rows[1], (nlohmann::json{1, 2, "speaker1 - words", "Ready?"}));
  EXPECT_EQ(rows[2], (nlohmann::json{4, 6, kName, kWords}));

  // Cues of no length or within another, a length that only decoding tells, and nobody at all.
  write_file("odd.srt", "0:01,0 --> 0:01,0\na\n\n0:01,0 --> 0:02,5\nb\n\n0:01,5 --> 0:02,0\nc\n");
  ASSERT_EQ(diarize("talk.wav --transcript odd.srt -o odd.TextGrid"), 0) << err;
  EXPECT_EQ(intervals("odd.TextGrid"),
            (nlohmann::json{
                {1, 1.001, "speaker1", "a"}, {1.001, 1.5, "speaker1", "b"}, {1.5, 2.5, "speaker1", "c"}}));
  write_audio("silence.ogg", {{16000, 1}, std::vector<float>(8UL * 16000)});
  ASSERT_EQ(run("earshot-diarize silence.ogg -o silence.TextGrid"), 0) << err;
  EXPECT_EQ(intervals("silence.TextGrid").size(), 0U);
}

TEST_F(Transcripts, AnExtensionThatPicksNothingIsRefusedOrNamed) {
  for (const char* words : {"-o a.docx", "-o a.rttm --transcript talk.json", "-o a.srt --separate",
                            "-o a --format doc", "-o a.vtt --transcript none.json"})
    EXPECT_EQ(diarize(std::string("talk.wav ") + words), 2) << words;
  ASSERT_EQ(diarize("talk.wav -o tmp.x7Qa"), 0);
  EXPECT_THAT(err, HasSubstr(".x7Qa names no format, so the result is rttm"));
  EXPECT_THAT(read_file("tmp.x7Qa"), StartsWith("SPEAKER"));
  ASSERT_EQ(diarize("talk.wav -o a.tsv --format Audacity"), 0) << err;
  EXPECT_THAT(read_file("a.tsv") + err, testing::EndsWith("\tspeaker2\n"));
}

TEST_F(Transcripts, EitherTheRecordingOrTheTranscriptComesThroughAPipe) {
  ASSERT_EQ(diarize("talk.wav --transcript talk.json -o said.vtt"), 0) << err;
  for (const char* command : {"cat talk.wav | earshot-diarize - --transcript talk.json",
                              "cat talk.json | earshot-diarize talk.wav --transcript -",
                              "cat talk.wav | earshot-diarize - --online --transcript talk.json"}) {
    EXPECT_EQ(run(std::string(command) + " --array ami -o -"), 0) << err;
    EXPECT_EQ(out, read_file("said.vtt")) << command;
  }
  EXPECT_EQ(diarize("- --transcript - -o -"), 2);
}

TEST_F(Transcripts, OnlineWritesTheSameTurnsInEachFormat) {
  ASSERT_EQ(diarize("talk.wav --online --format json -o -"), 0) << err;
  turns = json_lines();
  std::sort(turns.begin(), turns.end(),
            [](const auto& first, const auto& second) { return first["start"] < second["start"]; });
  for (const std::string name : {"a.csv", "a.vtt"})
    ASSERT_EQ(diarize("talk.wav --online -o " + name), 0) << err;
  nlohmann::json rows = table("a.csv", "strict=True", 1);
  std::sort(rows.begin(), rows.end());
  expect_turns(rows, "speaker2");
  expect_turns(cues("a.vtt"), "speaker2");
}

TEST_F(Transcripts, ABatchPairsThemByName) {
  const auto cue = [](const std::string& text) {
    return "WEBVTT\n\n00:01.000 --> 00:02.000\n" + text + "\n";
  };
  for (const char* name : {"mon/a.wav", "tue/a.wav", "wed/a.wav", "deep/b.v2.wav", "c.wav"})
    write_file(fs::path("in") / name, read_file("talk.wav"));
  for (const char* name : {"mon/a.vtt", "tue/a.wav.VTT", "a.vtt", "b.v2.vtt", "c.srt"})
    write_file(fs::path("words") / name, cue(name));
  fs::copy("talk.json", "words/c.json");
  EXPECT_EQ(diarize("in --transcript words -o out"), 1);
  EXPECT_THAT(err, HasSubstr("in/wed/a.wav: there is no transcript named wed/a.json"));
  EXPECT_THAT(files_in("out"), ElementsAre("c.vtt", "deep/b.v2.vtt", "mon/a.vtt", "tue/a.vtt"));
  for (const auto& [result, text] : std::map<std::string, std::string>{
           {"c", "Ready?"}, {"deep/b.v2", "b.v2.vtt"}, {"mon/a", "mon/a.vtt"}, {"tue/a", "tue/a.wav.VTT"}})
    EXPECT_THAT(read_file("out/" + result + ".vtt"), HasSubstr("<v speaker1>" + text));

  write_file("list", "talk in/c.wav\nin/mon/a.wav\n");
  ASSERT_EQ(
      diarize("--list list --transcript talk.json --transcript words/a.vtt -o listed --json --threads 1"), 0)
      << err;
  EXPECT_EQ(json_lines().at(0)["transcript"], "talk.json");
  EXPECT_EQ(json_lines().at(1)["transcript"], "words/a.vtt");
}

TEST_F(Transcripts, NoResultReplacesATranscriptOrSomeonesNotes) {
  const std::string json = read_file("talk.json");
  for (const char* words : {"--transcript talk.json -o talk.json", "--transcript . --format json -o .",
                            "--transcript talk.json -o a.vtt --report ./talk.json"}) {
    EXPECT_EQ(diarize(std::string("talk.wav ") + words), 2) << words;
    EXPECT_THAT(err, HasSubstr("is an input"));
  }
  const std::map<std::string, std::string> theirs{{"talk.srt", "1\n00:00:01,000 --> 00:00:02,000\nReady?\n"},
                                                  {"talk.txt", "1.0\t2.0\tintro\n"},
                                                  {"talk.csv", "my,notes\n"}};
  for (const auto& [name, text] : theirs) write_file(name, text);
  for (const char* words :
       {"--transcript . -o talk.srt", "--transcript . -o talk.json", "--format json -o .",
        "--format srt -o . --skip-existing", "--format audacity -o .", "--format csv -o ."}) {
    EXPECT_EQ(diarize(std::string("talk.wav ") + words), 1) << words;
    EXPECT_THAT(err, HasSubstr("is in the way"));
  }
  for (const auto& [name, text] : theirs) EXPECT_EQ(read_file(name), text);
  EXPECT_EQ(read_file("talk.json"), json);

  // Its own results it replaces, and takes for no transcripts.
  fs::remove("talk.json");
  for (const char* words : {"--format json", "--transcript .", "--transcript ."})
    ASSERT_EQ(diarize(std::string("talk.wav -o . ") + words), 0) << words << err;
  EXPECT_THAT(read_file("talk.vtt"), testing::EndsWith("<v speaker1>Ready?\n\n"));
  EXPECT_EQ(run("sed -i s/speaker1/Ann/ talk.vtt && earshot-diarize talk.wav --transcript . -o ."), 1);
  EXPECT_EQ(diarize("talk.wav --transcript . -o . --skip-existing"), 0) << err;
  EXPECT_THAT(read_file("talk.vtt"), HasSubstr("<v Ann>"));
}

TEST_F(Transcripts, EachFormatIsReplacedOnARerunAndSkippedWithItsTracksAndReport) {
  write_audio("her.wav", speech(Talker::kWoman));
  for (const std::string format : {"json", "srt", "vtt", "csv", "audacity", "textgrid"}) {
    const std::string words = "talk.wav --transcript talk.json --voice '@Zoë Li=her.wav' --json -o " +
                              format + "/ --format " + format;
    for (const auto& [more, status] : std::vector<std::pair<std::string, std::string>>{
             {"", "done"}, {"", "done"}, {" --skip-existing --report page.html", "skipped"}}) {
      ASSERT_EQ(diarize(words + more), 0) << format << more << err;
      EXPECT_EQ(json_lines().at(0)["status"], status) << format << more;
    }
    EXPECT_THAT(read_file("page.html"),
                AllOf(HasSubstr("@Zoë_Li<small>0:04</small></th><td dir=\"auto\">=1+1, &#34;&#60;b&#62;x"),
                      Not(HasSubstr("<b>"))))
        << format;
    fs::remove_all(format);
    for (const char* status : {"done", "skipped"}) {
      ASSERT_EQ(diarize(words + " --separate --skip-existing"), 0) << format << err;
      EXPECT_EQ(json_lines().at(0)["status"], status) << format;
    }
    fs::remove(format + "/talk/@Zoë_Li.wav");
    ASSERT_EQ(diarize(words + " --separate --skip-existing"), 0) << format << err;
    EXPECT_THAT(files_in(format + "/talk"), ElementsAre(".earshot", "@Zoë_Li.wav", "speaker1.wav"));
  }
}

TEST_F(Transcripts, TheReportShowsWhoSaidWhatAndAMisfitIsNamed) {
  write_file("long.srt", "0:01,0 --> 0:02,0\nOne.\n\n0:02,0 --> 0:02,5\nTwo.\n\n9:00,0 --> 9:01,0\nThree.\n");
  ASSERT_EQ(diarize("talk.wav --transcript long.srt -o talk.rttm --report page.html"), 0) << err;
  EXPECT_THAT(err, HasSubstr("the transcript goes on to 540 s, and the recording ends at 8 s"));
  EXPECT_THAT(read_file("page.html"),
              AllOf(HasSubstr("speaker1<small>0:01</small></th><td dir=\"auto\">One. Two.</td>"),
                    HasSubstr("speaker2<small>9:00</small></th><td dir=\"auto\">Three.</td>")));
}

}  // namespace
}  // namespace earshot
