#include "common/batch.hpp"
#include "common/command_line.hpp"
#include "earshot/core/files.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::apps {
namespace {

struct Settings {
  diarize::Options options;
  bool online = false;
  bool json = false;
};

double rounded(double value, double steps_per_unit) {
  return std::round(value * steps_per_unit) / steps_per_unit;
}

Json to_json(const Turn& turn) {
  return {
      {"speaker", turn.speaker}, {"start", rounded(turn.start_s, 1000)}, {"end", rounded(turn.end_s, 1000)}};
}

Json to_json(const diarize::Speaker& speaker, const diarize::MicrophoneArray& array) {
  const auto in_degrees = [](double azimuth_deg) {
    return std::fmod(std::round(10 * azimuth_deg) + 7200, 3600) / 10;
  };
  Json json{{"name", speaker.name}, {"azimuth", in_degrees(speaker.azimuth_deg)}};
  if (const auto line_deg = array.line_azimuth_deg())
    json["mirror_azimuth"] = in_degrees(2 * *line_deg - speaker.azimuth_deg);
  return json;
}

template <class Items, class... Context>
Json to_json_array(const Items& items, const Context&... context) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(to_json(item, context...));
  return array;
}

/// Writes each turn when it is over: a line of RTTM, or of JSON.
std::vector<diarize::Speaker> run_online(Job& job, AudioReader& reader, const diarize::MicrophoneArray& array,
                                         const Settings& settings, PendingFile& output) {
  diarize::OnlineDiarizer diarizer(reader.format(), array, settings.options);
  const auto write = [&](const Timeline& turns) {
    if (!settings.json) return output.write(to_rttm(turns, job.file.name));
    for (const Turn& turn : turns) {
      Json line = to_json(turn);
      const std::vector<diarize::Speaker> speakers = diarizer.speakers();
      line.update(to_json(*std::ranges::find(speakers, turn.speaker, &diarize::Speaker::name), array));
      line.erase("name");
      output.write(to_text(line) + '\n');
    }
  };
  drain(reader, [&](std::span<const float> block) { write(diarizer.push(block)); }, job.progress);
  write(diarizer.finish());
  return diarizer.speakers();
}

std::vector<diarize::Speaker> run_offline(Job& job, AudioReader& reader,
                                          const diarize::MicrophoneArray& array, const Settings& settings,
                                          PendingFile& output) {
  const diarize::Diarization result = diarize::diarize(reader, array, settings.options, job.progress);
  const Json json{{"recording", job.file.name},
                  {"speakers", to_json_array(result.speakers, array)},
                  {"turns", to_json_array(result.timeline)}};
  output.write(settings.json ? to_text(json, 2) + '\n' : to_rttm(result.timeline, job.file.name));
  return result.speakers;
}

int run(CLI::App& app, int argc, char** argv) {
  BatchOptions batch;
  Settings settings;
  std::string array_file;
  std::string method = "cmm";
  std::string format;
  add_batch_flags(app, batch);
  app.add_option("--array", array_file,
                 "A file with \"x y z\" in metres for each channel, or - for one that is no microphone")
      ->required()
      ->type_name("FILE");
  app.add_option("--seats", settings.options.seats_deg, "Where people sit: counter-clockwise from +x [found]")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("DEG,DEG")
      ->default_str("");
  app.add_option("--speakers", settings.options.speakers,
                 "How many people there are; with --online, at most [counted]");
  app.add_flag("--online", settings.online, "Read once, and write each turn within 1 s of its end");
  app.add_option("--method", method, "The mixture model, or the conventional peak picking")
      ->check(CLI::IsMember({"cmm", "peaks"}));
  app.add_option("--format", format, "JSON has azimuths too [json if the output ends in .json, else rttm]")
      ->check(CLI::IsMember({"rttm", "json"}));
  app.parse(argc, argv);

  settings.options.method = method == "cmm" ? diarize::Method::kCmm : diarize::Method::kPeaks;
  settings.json = format.empty() ? batch.output.ends_with(".json") : format == "json";
  batch.text_extension = settings.json ? ".json" : ".rttm";
  batch.other_inputs = {array_file};
  as_usage([&] { return settings.options.checked(); });
  const diarize::MicrophoneArray array = as_usage([&] { return diarize::read_array(array_file); });
  return run_batch(batch, plan_batch(batch), [&](Job& job) {
    job.read_options.spool_pipe = !settings.online;
    AudioReader reader(job.file.input, job.read_options);
    PendingFile output(job.file.output);
    job.facts["speakers"] = to_json_array(
        (settings.online ? run_online : run_offline)(job, reader, array, settings, output), array);
    output.commit();
  });
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool("earshot-diarize",
                                 "Tells who spoke when, and from where, in a microphone array's recording.",
                                 earshot::apps::run, argc, argv);
}
