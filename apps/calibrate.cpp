#include <charconv>

#include "common/array_flag.hpp"
#include "common/command_line.hpp"
#include "common/plan.hpp"
#include "earshot/core/merged_source.hpp"
#include "earshot/core/timeline.hpp"
#include "earshot/diarize/dictionary.hpp"

namespace earshot::apps {
namespace {

/// A label that is a number is an azimuth.
decltype(diarize::CalibrationRecording::label) parse_label(const std::string& text) {
  double azimuth_deg = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, azimuth_deg).ptr == end && std::isfinite(azimuth_deg))
    return azimuth_deg;
  return to_rttm_field(text);
}

int run(CLI::App& app, int argc, char** argv) {
  std::vector<std::string> inputs;
  std::string output;
  std::string array;
  app.add_option(
         "recordings", inputs,
         "DEGREES=FILE or NAME=FILE, with one talker in each; a folder holds a file for each microphone")
      ->required()
      ->default_str("");
  app.add_option("-o,--output", output, "The dictionary to write, for earshot-diarize --dictionary")
      ->required();
  app.add_option("--array", array, "Says which channels are microphones [all that carry sound]")
      ->type_name("PRESET|FILE");
  app.parse(argc, argv);

  std::vector<diarize::CalibrationRecording> recordings;
  for (const std::string& input : inputs) {
    const std::size_t mark = input.find('=');
    if (mark == 0 || mark == std::string::npos)
      throw UsageError("expected DEGREES=FILE or NAME=FILE, not \"" + input + "\"");
    const PlannedFile file = plan_batch({.inputs = {input.substr(mark + 1)},
                                         .output = "-",
                                         .other_inputs = {array},
                                         .other_output = output,
                                         .merge_channels = true,
                                         .text_extension = "-"})
                                 .at(0);
    if (!file.refusal.empty()) throw Error(file.input.string() + ": " + file.refusal);
    recordings.push_back({parse_label(input.substr(0, mark)),
                          [file] { return std::make_unique<MergedSource>(file.sources()); }, file.input});
  }
  diarize::calibrate(recordings,
                     array.empty() ? std::vector<int>() : array_named(array).microphone_channels())
      .write(output);
  return 0;
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool(
      "earshot-calibrate",
      "Measures an array's dictionary from recordings of known directions or known people.",
      earshot::apps::run, argc, argv);
}
