#include "earshot/pipeline/transcript.hpp"

#include <iostream>

#include "core/text/text.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "earshot/pipeline/annotation.hpp"
#include "earshot/pipeline/diarize.hpp"
#include "support/support.hpp"

namespace earshot::pipeline {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const Timeline kTurns{{0, 2, "ann"}, {2, 4, "bob"}};

std::vector<std::string> said(const Transcript& transcript, const Timeline& timeline = kTurns) {
  std::vector<std::string> lines;
  for (const Segment& segment : assign_speakers(transcript, timeline))
    lines.push_back(segment.speaker + ": " + segment.text);
  return lines;
}

std::vector<std::string> said_in(std::string_view file, const Timeline& timeline = kTurns) {
  return said(parse_transcript(file), timeline);
}

/// One segment, whose text is its words.
Transcript spoken(std::vector<Word> words) {
  return {{words.front().start_s, words.back().end_s, "", words}};
}

/// A token or a segment of whisper.cpp's.
std::string timed(int from_ms, int to_ms, const std::string& text, const std::string& more = "") {
  return R"({"offsets": {"from": )" + std::to_string(from_ms) + R"(, "to": )" + std::to_string(to_ms) +
         R"(}, "text": ")" + text + '"' + more + "}";
}

std::string list_of(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += (list.empty() ? "[" : ", ") + item;
  return list + "]";
}

std::string whisper_cpp(int from_ms, int to_ms, const std::string& text,
                        const std::vector<std::string>& tokens) {
  return R"({"transcription": [)" + timed(from_ms, to_ms, text, R"(, "tokens": )" + list_of(tokens)) + "]}";
}

TEST(Subtitles, ReadAsPeopleSaveThem) {
  const Transcript expected{{1, 2.5, "Hi,\nyou."}, {3, 3604, "42"}};
  for (const char* file :
       {"1\n00:00:01,000 --> 00:00:02,500\nHi,\nyou.\n\n2\n00:00:03,000 --> 01:00:04,000\n42\n\n",
        "\xEF\xBB\xBF\r\n1 \r\n0:0:1.0-->0:0:2.5 X1:4\r\n Hi,\r\n\r\nyou.\r\n2\r\n00:00:03 –> "
        "1:00:04,000\r\n42",
        "00:01,000 --> 00:02,500\r{\\an8}<I>Hi,</I>\r<font color=\"red\">you.</font>\r\r00:03,000 --> "
        "60:04,000\r42",
        "1\r\r\n00:00:01,000 --> 00:00:02,500\r\r\nHi,\r\r\nyou.\r\r\n\r\r\n2\r\r\n00:00:03,000 --> "
        "01:00:04,000\r\r\n42",
        "WEBVTT - talk\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE two\nlines\n\nintro\n"
        "00:01.000 --> 00:02.500 line:0\n<c.loud>Hi</c>,\n&#121;o&#x75;.\n\n00:02.500 --> 00:03.000\n\n"
        "NOTE\n\n00:03.000 --> 01:00:04.000\n42\n"})
    EXPECT_EQ(parse_transcript(file), expected) << file;
  EXPECT_THAT(parse_transcript(""), IsEmpty());
  EXPECT_THAT(parse_transcript("WEBVTT\n\n"), IsEmpty());
}

TEST(Subtitles, WhatOnlyLooksLikeMarkupIsKept) {
  EXPECT_THAT(
      said_in("WEBVTT\n\n00:00.000 --> 00:01.000\n<v Zed>R&D; <unk> 1 < 2 &lt;i&gt; caf&eacute; &yuml;\n"
              "NOTE this, a --> b <ruby>漢<rt>かん</ruby>"),
      ElementsAre("ann: R&D; <unk> 1 < 2 <i> café ÿ\nNOTE this, a --> b 漢(かん)"));
  EXPECT_THAT(said_in("00:00,000 --> 00:01,000\n{sighs} &amp; <v>\n12:30"),
              ElementsAre("ann: {sighs} &amp; <v>\n12:30"));
}

TEST(Subtitles, TimesWithinACueSplitIt) {
  EXPECT_THAT(
      said_in("WEBVTT\n\n00:00.000 --> 00:04.000\nare you<00:01.000><c> there</c><00:02.000><c> I am</c>"),
      ElementsAre("ann: are you there", "bob: I am"));
}

TEST(ParseTranscript, AFaultIsNamedWithItsPlace) {
  const std::string cue = "1\n00:00:01,000 --> 00:00:02,000\nHi\n\n";
  for (const auto& [file, message] : std::map<std::string, std::string>{
           {"Good morning.", "t:1: expected a cue's times"},
           {"[00:00.000 --> 00:02.000]  Hi", "t:1: expected a cue's times"},
           {cue + "2\n00:00:0x,000 --> 00:00:04,000\nHo", "t:6: expected a cue's times"},
           {cue + "2\n00:00:03:12 --> 00:00:04:00\nHo", "t:6: expected a cue's times"},
           {cue + "2\n00:00:03,000 --> 999:00:04,000\nHo", "t:6: a time must be"},
           {cue + "2\n00:00:03,000 --> 00:00:04,000\ncaf\xE9", "t:6: it is not UTF-8"},
           {std::string("\xFF\xFE\x31\0", 4), "t: it is not UTF-8"},
           {R"({"text": "Hi"})", "it has no \"segments\""},
           {R"({"segments": [{"start": 0, "end": 1, "text": "a"}, {"text": "b"}]})",
            "t: segment 2: expected"},
           {R"([{"start": -1, "end": 1, "text": "a"}])", "segment 1: a time must be"},
           {"[{\"start\": 0, \"end\": 1, \"text\": \"caf\xE9\"}]", "segment 1: it is not UTF-8"},
           {R"({"segments": [{"start": 0)", "cut short"},
           {"{\n\"segments\": [,]}", "line 2"},
           {std::string(100, '['), "nested"}})
    EXPECT_THAT([text = file] { parse_transcript(text, "t"); }, FailsWith(message)) << file;
}

TEST(WhisperJson, EachProgramsShapeIsRead) {
  const std::string times = R"("start": 1, "end": 3, "text": " Ready? Yes.")";
  const std::string words =
      R"("words": [{"word": " Ready?", "start": 1, "end": 2}, {"word": " Yes.", "start": 2, "end": 3}])";
  const std::string segment =
      "{" + times + R"(, "tokens": [1, 2], "avg_logprob": -Infinity, "p": NaN, )" + words + "}";
  const std::string bare =
      R"("words": [{"word": "Ready", "start": 1, "end": 2}, {"word": "Yes", "start": 2, "end": 3}])";
  for (
      const std::string& file : std::vector<std::string>{
          R"({"text": "", "segments": [)" + segment + "]}", "\xEF\xBB\xBF[" + segment + "]",
          segment + "\n" + R"({"start": 3, "end": 3, "text": " ", "words": null})",
          "[{" + times + R"(, "words": [[1, 2, " Ready?", 0.9], [2, 3, " Yes.", 0.9]]}])",
          R"({"segments": [{)" + times + ", " + bare + "}]}",
          R"({"segments": [{)" + times + "}], " + bare + "}",
          R"({"chunks": [{"text": " Ready?", "timestamp": [1, 2]}, {"text": " Yes.", "timestamp": [2.5, null]}]})",
          R"({"transcription": )" + list_of({timed(1000, 2000, " Ready?"), timed(2000, 3000, " Yes.")}) + "}",
          whisper_cpp(1000, 3000, " Ready? Yes.",
                      {timed(1000, 1000, "[_BEG_]"), timed(1000, 1900, " Re"),
                       timed(1900, 2100, "ady", ", \"p\": -nan"), timed(2100, 2700, "?"),
                       timed(2700, 2900, " Yes"), R"({"text": "."})", timed(3000, 3000, "[_TT_150]")})})
    EXPECT_THAT(said_in(file), ElementsAre("ann: Ready?", "bob: Yes.")) << file;
}

TEST(WhisperJson, TheTextWinsOverItsWords) {
  const Transcript edited =
      parse_transcript(R"([{"start": 0, "end": 4, "text": "Is Siobhán in? 2014 was the day.", "words": [
      [0, 0.5, " Is"], [0.5, 0.6, " the"], [0.6, 1, " Shivon"], [1, 2, " in?"], {"word": "2014"}, [3, 3.2, " was"],
      [3.2, 3.5, " the"], [3.5, 4, " day."]]}])");
  EXPECT_THAT(said(edited), ElementsAre("ann: Is Siobhán in?", "bob: 2014 was the day."));
  EXPECT_EQ(edited.at(0).words.at(1), (Word{0.5, 1, " Siobhán"}));
}

TEST(WhisperCpp, CharactersSplitBetweenTokensOrSegmentsComeOutWhole) {
  EXPECT_THAT(said_in(whisper_cpp(
                  0, 4000, "元気？「はい」。",
                  {timed(0, 900, "元\xE6"), timed(900, 1900, "\xB0\x97"), timed(1900, 2300, "？「"),
                   timed(2300, 2500, "\xE3\x81"), timed(2500, 3000, "\xAFい"), timed(3000, 4000, "」。")})),
              ElementsAre("ann: 元気？", "bob: 「はい」。"));
  EXPECT_THAT(
      said_in(R"({"transcription": )" +
              list_of({timed(0, 900, "\xE6"), timed(900, 1000, "\xB0"), timed(2000, 3000, "\x97は\t\xFF")}) +
              "}"),
      ElementsAre("ann: 気", "bob: は\t\uFFFD"));
  EXPECT_THAT(said_in("1\n00:00,000 --> 00:01,000\n元\xE6\n\n2\n00:02,000 --> 00:03,000\n\xB0\x97は\n"),
              ElementsAre("ann: 元気", "bob: は"));
}

TEST(WhisperCpp, AlignedTimesWinAndTheClockOfItsVadIsUndone) {
  EXPECT_THAT(said_in(whisper_cpp(
                  0, 1000, " Ready? Yes.",
                  {timed(0, 500, " Ready", ", \"t_dtw\": 150"), timed(500, 500, "?", ", \"t_dtw\": 290"),
                   timed(500, 1000, " Yes.", ", \"t_dtw\": 300")})),
              ElementsAre("ann: Ready?", "bob: Yes."));
  EXPECT_THAT(said_in(whisper_cpp(60000, 64000, " Ready? Yes.",
                                  {timed(0, 2000, " Ready?"), timed(2000, 4000, " Yes.")}),
                      {{0, 4, "cy"}, {60, 62, "ann"}, {62, 64, "bob"}}),
              ElementsAre("ann: Ready?", "bob: Yes."));
}

TEST(WhisperCpp, AlignedSegmentsDoNotOverlap) {
  const auto aligned = [](int from_ms, const std::string& end_cs) {
    return timed(
        from_ms, from_ms + 1000, " a",
        R"(, "tokens": )" + list_of({timed(from_ms, from_ms + 1000, " a", ", \"t_dtw\": " + end_cs)}));
  };
  const Transcript two =
      parse_transcript(R"({"transcription": )" + list_of({aligned(0, "150"), aligned(1000, "160")}) + "}");
  EXPECT_EQ(two.at(0).end_s, 1.5);
  EXPECT_EQ(two.at(1).start_s, 1.5);
}

TEST(AssignSpeakers, ASplitKeepsTheSegmentsEndsAndEachWordsTimes) {
  const Transcript whole{{0.1, 3.9, "Ça va ? - Oui !", {{0.5, 1, "Ça"}, {1, 1.8, "va"}, {2.5, 3, "Oui"}}}};
  EXPECT_EQ(assign_speakers(whole, kTurns),
            (Transcript{{0.1, 1.8, "Ça va ?", {{0.5, 1, "Ça"}, {1, 1.8, " va ?"}}, "ann"},
                        {2.5, 3.9, "- Oui !", {{2.5, 3, "- Oui !"}}, "bob"}}));
}

TEST(AssignSpeakers, NoBreakSpacesPartWordsToo) {
  EXPECT_THAT(said({{0, 4, "Prêt\u202F?\u00A0Oui", {{0, 2, "Prêt"}, {2, 4, "Oui"}}}}),
              ElementsAre("ann: Prêt\u202F?", "bob: \u00A0Oui"));
}

TEST(AssignSpeakers, ThaiSignsStayWithTheirConsonant) {
  EXPECT_THAT(said({{0, 4, " ดีไหม", {{0, 1.9, "ด"}, {2, 2.1, "ี"}, {1.9, 2.1, "ไ"}, {2.1, 4, "หม"}}}}),
              ElementsAre("ann: ดี", "bob: ไหม"));
}

TEST(AssignSpeakers, PausesAndOverlapsGoByTheNearestTurnAndTheSentence) {
  const Timeline apart{{1, 2, "ann"}, {8, 9, "bob"}};
  EXPECT_THAT(said(spoken({{0, 0, "A."}, {3, 3.5, " B."}, {7, 7, " C."}, {50, 51, " D."}}), apart),
              ElementsAre("ann: A. B.", "bob: C. D."));
  EXPECT_THAT(said(spoken({{1, 2, "Yes."}, {4, 4.5, " And"}, {8, 9, " you?"}}), apart),
              ElementsAre("ann: Yes.", "bob: And you?"));
  EXPECT_THAT(said(spoken({{0, 1, "I"}, {1, 2, " agree."}, {2, 3, " Well"}, {3, 4, " then."}}),
                   {{0, 3, "ann"}, {1, 4, "bob"}}),
              ElementsAre("ann: I agree.", "bob: Well then."));
}

TEST(AssignSpeakers, AChangeMovesToTheSentencesEndOnlyOverAShortWord) {
  EXPECT_THAT(said(spoken({{0, 1.85, "Done."}, {1.85, 2, " I"}, {2, 4, " see."}})),
              ElementsAre("ann: Done.", "bob: I see."));
  EXPECT_THAT(said(spoken({{0, 1, "Done."}, {1, 2, " Although"}, {2, 4, " no."}})),
              ElementsAre("ann: Done. Although", "bob: no."));
  EXPECT_THAT(said(spoken({{0, 1, "so"}, {1.1, 1.3, " yeah"}, {1.4, 2, " then"}}),
                   {{0, 1, "ann"}, {1.1, 1.3, "bob"}, {1.4, 2, "ann"}}),
              ElementsAre("ann: so", "bob: yeah", "ann: then"));
}

TEST(AssignSpeakers, ACueWithoutWordTimesGoesToWhoeverTalksMostInIt) {
  EXPECT_THAT(
      said({{0, 4, "One. Two."}}, {{0, 1.2, "ann"}, {0, 1.2, "ann"}, {1.2, 3.5, "bob"}, {3.5, 4, "ann"}}),
      ElementsAre("bob: One. Two."));
  EXPECT_THAT(said({{0, 4, "♪"}}, {}), ElementsAre("unknown: ♪"));
  EXPECT_THAT([] { assign_speakers({{NAN, 1, "a"}}, kTurns); }, FailsWith("a start in seconds"));
}

TEST(AssignSpeakers, NoWordIsLostWhateverItsTimes) {
  const std::array<std::string, 10> pieces{" a", "b", " é,", "。", "漢", " -", "「", "\n", " <i>", " ?"};
  std::mt19937 random(1);
  const auto time = [&] { return static_cast<double>(random() % 50) / 10; };
  const auto letters = [](std::string text) {
    return std::erase_if(text, [](unsigned char c) { return c <= ' '; }), text;
  };
  std::size_t splits = 0;
  for (int trial = 0; trial < 500; ++trial) {
    Segment segment{0, 4};
    for (int count = 0; count < 12; ++count) {
      const std::string& piece = pieces.at(random() % pieces.size());
      if (random() % 8 != 0) segment.text += piece;
      if (random() % 8 != 0) segment.words.push_back({time(), time(), piece});
    }
    segment.text += " z";
    std::string text;
    const Transcript parts = assign_speakers({segment}, kTurns);
    for (const Segment& part : parts) {
      text += part.text;
      EXPECT_LE(part.start_s, part.end_s);
    }
    EXPECT_EQ(letters(text), letters(segment.text));
    splits += parts.size() - 1;
  }
  EXPECT_GT(splits, 50U);
}

using TranscriptFiles = InScratchFolder;

TEST_F(TranscriptFiles, OnePastTheLimitIsRefusedUnread) {
  write_file("big.json", "");
  fs::resize_file("big.json", std::size_t{1} << 33U);
  EXPECT_THAT([] { read_transcript("big.json"); }, FailsWith("big.json: a transcript may have up to 128 MB"));
}

TEST_F(TranscriptFiles, WhatIsWrittenReadsAsTheSameWords) {
  const Transcript words{{0, 1, "a <i>b</i> --> {\\an8} &amp;\n1 \\N", {}, "ann"}};
  for (const char* name : {"a.VTT", "a.json"}) {
    write_annotation(name, {.transcript = words});
    EXPECT_EQ(read_transcript(name), words);
  }
  write_annotation("a.srt", {.transcript = words});
  EXPECT_EQ(read_transcript("a.srt").at(0).text, "ann: " + words[0].text);
  EXPECT_THAT([] { write_annotation("a.doc", {}); }, FailsWith("must end in"));
}

TEST_F(TranscriptFiles, TheManualsExampleRuns) {
  write_audio("talk.wav", excerpt(speech(Talker::kReader), 0, 4));
  write_file("talk.json", R"({"segments": [{"start": 0, "end": 4, "text": " Good morning."}]})");
  {
    namespace pipeline = earshot::pipeline;
    earshot::AudioReader recording("talk.wav");
    const earshot::Timeline turns = pipeline::diarize(recording).timeline;
    const auto said = pipeline::assign_speakers(pipeline::read_transcript("talk.json"), turns);
    for (const auto& segment : said) std::cout << segment.speaker << ": " << segment.text << '\n';
    pipeline::write_annotation("talk.vtt", {.timeline = turns, .transcript = said});
  }
  EXPECT_EQ(read_file("talk.vtt"), "WEBVTT\n\n00:00:00.000 --> 00:00:04.000\n<v speaker1>Good morning.\n\n");

  const std::string page = read_file(EARSHOT_ROOT "/docs/transcripts.md");
  const std::string source = read_file(EARSHOT_ROOT "/tests/pipeline/transcript_test.cpp");
  const std::size_t from = page.find('\n', page.find("```cpp"));
  ASSERT_NE(from, std::string::npos);
  const std::string example = page.substr(from, page.find("```", from) - from);
  for (const std::string_view line : split(example, "\n"))
    EXPECT_THAT(source, HasSubstr(std::string(trim(line))));
}

}  // namespace
}  // namespace earshot::pipeline
