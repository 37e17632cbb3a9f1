#include "earshot/pipeline/report.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "core/check.hpp"
#include "core/parallel/stages.hpp"
#include "core/text/text.hpp"
#include "earshot/core/files.hpp"
#include "earshot/core/geometry.hpp"
#include "earshot/core/merged_source.hpp"
#include "pipeline/report/preview.hpp"

namespace earshot::pipeline {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'">
<title>Earshot report</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; max-width: 1100px; margin: 1.5em auto; padding: 0 1em; color: #222 }
h2, th { overflow-wrap: anywhere }
table { width: 100%; table-layout: fixed; border-spacing: 0 6px }
th { width: 12em; padding-right: 1em; text-align: left; vertical-align: top }
small { display: block; font-weight: normal; color: #555 }
img { width: 100%; height: 112px; display: block }
audio { width: 100%; height: 32px; margin-top: 2px }
.turns { width: 100%; height: 36px; display: block; background: #eee }
.axis { display: flex; justify-content: space-between; color: #555; font-size: 13px }
.seats { width: 100%; height: 260px; font-size: 13px }
.said td { overflow-wrap: anywhere; vertical-align: top }
</style>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text)
    html += std::string_view("<>&\"'").find(letter) == std::string_view::npos
                ? std::string(1, letter)
                : "&#" + std::to_string(int{letter}) + ";";
  return html;
}

std::string data_url(const std::string& type, const std::string& bytes) {
  namespace iterators = boost::archive::iterators;
  using Base64 = iterators::base64_from_binary<iterators::transform_width<std::string::const_iterator, 6, 8>>;
  return "data:" + type + ";base64," + std::string(Base64(bytes.begin()), Base64(bytes.end())) +
         std::string((3 - bytes.size() % 3) % 3, '=');
}

std::string clock_time(double seconds) {
  const auto whole = std::llround(seconds);
  const auto two_digits = [](long long value) { return std::to_string(100 + value % 60).substr(1); };
  const std::string minutes =
      whole < 3600 ? std::to_string(whole / 60) : std::to_string(whole / 3600) + ":" + two_digits(whole / 60);
  return minutes + ":" + two_digits(whole);
}

std::string colour_of(std::size_t speaker) {
  return "hsl(" + std::to_string((210 + 137 * speaker) % 360) + " 65% 42%)";
}

std::string row(std::string_view caption, const std::string& note, const std::string& content) {
  return "<tr><th>" + escaped(caption) + "<small>" + note + "</small></th><td>" + content + "</td></tr>\n";
}

std::string audio_row(std::string_view caption, const Preview& preview, float full_power) {
  std::string note = "0 to " + fixed(preview.top_hz / 1000, 0) + " kHz";
  if (preview.excerpt_end_s - preview.excerpt_start_s < preview.seconds)
    note += "<br>plays " + clock_time(preview.excerpt_start_s) + " to " + clock_time(preview.excerpt_end_s);
  return row(caption, note,
             R"(<img alt="spectrogram" src=")" + data_url("image/bmp", spectrogram_of(preview, full_power)) +
                 R"("><audio controls preload="metadata" src=")" + data_url("audio/ogg", preview.excerpt) +
                 R"("></audio>)");
}

std::string timeline_rows(const Timeline& timeline, double seconds) {
  const std::vector<std::string> speakers = speakers_of(timeline);
  std::string html = speakers.empty() ? row("Timeline", "", "Nobody speaks.") : "";
  for (std::size_t index = 0; index < speakers.size(); ++index) {
    std::string path;
    double talk_s = 0;
    for (const Turn& turn : timeline) {
      if (turn.speaker != speakers[index]) continue;
      path +=
          "M" + fixed(turn.start_s, 2) + " 0H" + fixed(turn.end_s, 2) + "V1H" + fixed(turn.start_s, 2) + "Z";
      talk_s += turn.end_s - turn.start_s;
    }
    html += row(speakers[index],
                "talks " + clock_time(talk_s) + ", " + fixed(100 * talk_s / std::max(seconds, 1e-3), 0) + "%",
                R"(<svg class="turns" preserveAspectRatio="none" viewBox="0 0 )" + fixed(seconds, 2) +
                    R"( 1"><path fill=")" + colour_of(index) + R"(" d=")" + path + R"("/></svg>)");
  }
  return html;
}

std::string seats_row(const std::map<std::string, double>& azimuths_deg,
                      const std::vector<std::string>& speakers) {
  std::string svg =
      R"(<svg class="seats" viewBox="-300 -130 600 260"><circle r="90" fill="none" stroke="#bbb"/>)"
      R"(<path d="M0 0H40M33 -4L40 0L33 4" fill="none" stroke="#555"/><circle r="7" fill="#555"/><text x="44" y="4">+x</text>)";
  for (const auto& [name, azimuth_deg] : azimuths_deg) {
    const Position seat = toward(azimuth_deg, 0, 90);
    const auto index = static_cast<std::size_t>(std::ranges::find(speakers, name) - speakers.begin());
    svg += R"(<circle r="9" cx=")" + fixed(seat.x, 1) + R"(" cy=")" + fixed(-seat.y, 1) + R"(" fill=")" +
           colour_of(index) + R"("/><text x=")" + fixed(1.17 * seat.x, 1) + R"(" y=")" +
           fixed(4 - 1.2 * seat.y, 1) + R"(" text-anchor=")" + (seat.x < 0 ? "end" : "start") + R"(">)" +
           escaped(name) + ", " + fixed(azimuth_deg, 0) + "°</text>";
  }
  return row("Seats", "seen from above", svg + "</svg>");
}

/// A row for each run of one speaker's segments, with the name in the colour of their turns.
std::string transcript_table(const Transcript& transcript, const std::vector<std::string>& speakers) {
  std::string html = "<table class=\"said\">\n";
  for (auto segment = transcript.begin(); segment != transcript.end();) {
    const Segment& first = *segment;
    const auto index =
        static_cast<std::size_t>(std::ranges::find(speakers, first.speaker) - speakers.begin());
    html += R"(<tr><th style="color: )" + colour_of(index) + R"(">)" + escaped(first.speaker) + "<small>" +
            clock_time(first.start_s) + R"(</small></th><td dir="auto">)" + escaped(first.text);
    while (++segment != transcript.end() && segment->speaker == first.speaker)
      html += ' ' + escaped(segment->text);
    html += "</td></tr>\n";
  }
  return html + "</table>\n";
}

void write_section(PendingFile& page, const ReportSection& section, const Progress& progress) {
  const double share = 1 / static_cast<double>(1 + section.results.size());
  MergedSource recording(section.inputs, section.read_options);
  const Preview input = preview_of(recording, stage(progress, 0, share));
  const float full_power = input.power.maxCoeff() + 1e-20F;
  std::string axis;
  for (int tick = 0; tick <= 4; ++tick) axis += "<span>" + clock_time(input.seconds * tick / 4) + "</span>";
  page.write("<h2>" + escaped(section.title) + "</h2>\n<table>\n" +
             row("", "", R"(<div class="axis">)" + axis + "</div>") + audio_row("Input", input, full_power));
  if (section.timeline) {
    page.write(timeline_rows(*section.timeline, input.seconds));
    if (!section.azimuths_deg.empty())
      page.write(seats_row(section.azimuths_deg, speakers_of(*section.timeline)));
  }
  double done = 0;
  for (const auto& [caption, path] : section.results) {
    done += share;
    AudioReader result(
        path, has_audio_extension(path) && !is_headerless(path) ? ReadOptions() : section.read_options);
    page.write(audio_row(caption, preview_of(result, stage(progress, done, done + share)), full_power));
  }
  page.write("</table>\n");
  if (section.transcript)
    page.write(transcript_table(*section.transcript, speakers_of(section.timeline.value_or(Timeline()))));
}

}  // namespace

void write_report(const std::filesystem::path& path, const std::vector<ReportSection>& sections,
                  const Progress& progress) {
  const auto count = static_cast<double>(
      in_range("the number of recordings in a report", std::ssize(sections), 1, kMaxReportSections));
  PendingFile page(path);
  page.write(kHead);
  double done = 0;
  for (const ReportSection& section : sections) {
    write_section(page, section, stage(progress, done / count, (done + 1) / count));
    ++done;
  }
  page.write("</html>\n");
  page.commit();
}

}  // namespace earshot::pipeline
