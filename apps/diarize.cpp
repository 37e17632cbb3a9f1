#include "earshot/pipeline/diarize.hpp"

#include "common/array_flag.hpp"
#include "common/command_line.hpp"
#include "common/timeline_format.hpp"
#include "common/tracks.hpp"
#include "common/transcripts.hpp"
#include "common/voices.hpp"
#include "core/parallel/stages.hpp"
#include "earshot/core/files.hpp"

namespace earshot::apps {
namespace {

struct Settings {
  pipeline::Options options;
  bool online = false;
  TimelineFormat format;
  BatchOptions batch;
};

Json to_json(const diarize::Speaker& speaker, const std::optional<diarize::Dictionary>& dictionary) {
  const auto in_degrees = [](double azimuth_deg) {
    return std::fmod(std::round(10 * azimuth_deg) + 7200, 3600) / 10;
  };
  Json json{{"name", speaker.name}};
  if (!speaker.azimuth_deg || !dictionary) return json;
  json["azimuth"] = in_degrees(*speaker.azimuth_deg);
  const std::optional<diarize::MicrophoneArray>& array = dictionary->array();
  if (const auto line_deg = array ? array->line_azimuth_deg() : std::nullopt)
    json["mirror_azimuth"] = in_degrees(2 * *line_deg - *speaker.azimuth_deg);
  return json;
}

std::string json_line(const Turn& turn, const std::vector<diarize::Speaker>& speakers,
                      const diarize::Dictionary& dictionary) {
  Json line = Json::parse(pipeline::to_text({.timeline = {turn}}, pipeline::Format::kJson))["turns"][0];
  line.update(to_json(*std::ranges::find(speakers, turn.speaker, &diarize::Speaker::name), dictionary));
  line.erase("name");
  return to_text(line) + '\n';
}

void note_result(Job& job, const pipeline::Diarization& result, const Settings& settings, int channels) {
  note_diarization(job, result, settings.options, channels);
  Json& speakers = job.facts["speakers"] = Json::array();
  for (const diarize::Speaker& speaker : result.speakers) {
    speakers.push_back(to_json(speaker, settings.options.dictionary));
    if (!result.channels.empty()) speakers.back()["channel"] = result.channels[speakers.size() - 1] + 1;
    if (speaker.azimuth_deg) job.azimuths_deg[speaker.name] = *speaker.azimuth_deg;
  }
}

/// The whole result of a job whose diarization has been noted.
std::string result_of(Job& job, const Timeline& timeline, double seconds, const Settings& settings) {
  if (job.transcript) label_transcript(job, timeline, seconds);
  std::string text =
      settings.format.text_of({job.file.name, timeline, job.transcript, seconds, to_text(job.facts)});
  if (job.transcript) job.facts["segments"] = job.transcript->size();
  return text;
}

/// Writes each turn as a line when it is over, if the format allows that.
void run_online(Job& job, const diarize::Dictionary& dictionary, const Settings& settings) {
  MergedSource reader = job.open();
  diarize::OnlineDiarizer diarizer(reader.format(), dictionary, settings.options.spatial);
  PendingFile output(job.file.output);
  const bool by_line = !job.transcript && settings.format.has_lines();
  const bool is_json = settings.format.format() == pipeline::Format::kJson;
  const std::string header = by_line && !is_json ? settings.format.text_of({}) : "";
  output.write(header);
  Timeline kept;
  const auto write = [&](const Timeline& turns) {
    for (const Turn& turn : turns) {
      if (!by_line || !settings.batch.report.empty()) kept.push_back(turn);
      if (!by_line) continue;
      output.write(is_json ? json_line(turn, diarizer.speakers(), dictionary)
                           : settings.format.text_of({job.file.name, {turn}}).substr(header.size()));
    }
  };
  const std::int64_t frames =
      drain(reader, [&](std::span<const float> block) { write(diarizer.push(block)); }, job.progress);
  write(diarizer.finish());
  note_result(job,
              {.cue = pipeline::Cue::kDictionary,
               .timeline = kept,
               .speakers = diarizer.speakers(),
               .fits_geometry = diarizer.fits_geometry()},
              settings, reader.format().channels);
  if (!by_line)
    output.write(
        result_of(job, kept, static_cast<double>(frames) / reader.format().sample_rate_hz, settings));
  output.commit();
}

/// Only a TextGrid is worth another pass over a recording that does not declare its length.
double seconds_of(AudioSource& recording, pipeline::Format format) {
  std::optional<std::int64_t> frames = recording.frames();
  if (!frames && format == pipeline::Format::kTextGrid) {
    recording.rewind();
    frames = drain(recording, [](std::span<const float>) {});
  }
  return static_cast<double>(frames.value_or(recording.expected_frames().value_or(0))) /
         recording.format().sample_rate_hz;
}

void run_offline(Job& job, const Settings& settings) {
  job.read_options.spool_pipe = true;
  MergedSource reader = job.open();
  pipeline::Options options = settings.options;
  options.threads = job.threads;
  const pipeline::Diarization result =
      pipeline::diarize(reader, options, stage(job.progress, 0, settings.batch.writes_tracks ? 0.3 : 1));
  note_result(job, result, settings, reader.format().channels);
  const std::string text =
      result_of(job, result.timeline, seconds_of(reader, settings.format.format()), settings);
  if (!settings.batch.writes_tracks) return write_timeline(job, text);
  write_tracks(job, reader, result.timeline, text, settings.batch.audio_extension,
               [&](const TrackSink& sink) {
                 pipeline::separate(reader, result, sink, options, stage(job.progress, 0.3, 1));
               });
}

int run(CLI::App& app, int argc, char** argv) {
  Settings settings;
  BatchOptions& batch = settings.batch;
  std::optional<diarize::Dictionary>& dictionary = settings.options.dictionary;
  std::string array;
  std::string dictionary_file;
  std::string method = "cmm";
  std::string format;
  add_batch_flags(app, batch);
  app.add_option(
         "--array", array,
         "A file with \"x y z\" in metres for each channel, or - for one that is no microphone; or one of " +
             preset_names())
      ->type_name("PRESET|FILE");
  app.add_option("--dictionary", dictionary_file, "A result of earshot-calibrate")
      ->type_name("FILE")
      ->excludes("--array");
  app.add_option("--seats", settings.options.spatial.seats_deg,
                 "Where people sit: counter-clockwise from +x [found]")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("DEG,DEG")
      ->default_str("");
  app.add_option("--speakers", settings.options.spatial.speakers,
                 "How many people there are; with --online, at most [counted]");
  app.add_flag("--online", settings.online, "Read once, and write each turn within 1 s of its end");
  app.add_option("--method", method, "The mixture model, or the conventional peak picking")
      ->check(CLI::IsMember({"cmm", "peaks"}));
  app.add_flag("--separate", batch.writes_tracks, "Also write a track for each speaker")
      ->excludes("--online");
  app.add_option("--format", format,
                 "JSON has azimuths too [by the output's extension; else rttm, or vtt with --transcript]")
      ->transform(CLI::IsMember(format_names(), CLI::ignore_case));
  app.add_option(
         "--transcript", batch.transcripts,
         "Give the words of this SRT, WebVTT or Whisper JSON their speakers; in a batch, they pair by name")
      ->allow_extra_args(false)
      ->type_name("FILE|FOLDER")
      ->default_str("");
  app.add_flag("--merge-channels", batch.merge_channels,
               "The files named are the channels of one recording, and each folder holds those of another");
  add_cue_flag(app, settings.options.by);
  add_speaker_range_flags(app, settings.options.range, {"--speakers", "--seats", "--online"});
  app.add_flag("--fast", settings.options.fast,
               "By voice: use the smaller speech detector, and fewer embeddings");
  VoiceFlags voices(app);
  app.get_option("--voice")->excludes("--online");
  app.parse(argc, argv);

  for (const std::string flag : {"--seats", "--online", "--method"}) {
    if (app.count(flag) > 0 && array.empty() && dictionary_file.empty())
      throw UsageError(flag + " needs --array or --dictionary");
  }
  settings.options.spatial.method = method == "cmm" ? diarize::Method::kCmm : diarize::Method::kPeaks;
  if (batch.writes_tracks) settings.options.spatial.ring_out_s = diarize::kRingOutForTracksS;
  voices.note_inputs(batch);
  settings.format = TimelineFormat(format, app.get_option("--voice")->results(), batch);
  if (!array.empty()) dictionary = array_named(batch.other_inputs.emplace_back(array));
  if (!dictionary_file.empty())
    dictionary =
        as_usage([&] { return diarize::Dictionary::read(batch.other_inputs.emplace_back(dictionary_file)); });
  as_usage([&] { settings.options.check(); });
  const std::vector<PlannedFile> plan = plan_batch(batch);
  settings.options.model = voices.model();
  settings.options.known = voices.known(settings.options.model);
  return run_batch(batch, plan, [&](Job& job) {
    settings.format.warn_of_extension(job);
    read_transcript(job);
    settings.online&& dictionary ? run_online(job, *dictionary, settings) : run_offline(job, settings);
  });
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool(
      "earshot-diarize",
      "Tells who spoke when: by channel or place with several microphones, and by voice with one.",
      earshot::apps::run, argc, argv);
}
