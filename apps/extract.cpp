#include "common/command_line.hpp"
#include "common/tracks.hpp"
#include "common/voices.hpp"
#include "core/io/file_errors.hpp"
#include "core/parallel/stages.hpp"
#include "core/text/text.hpp"
#include "earshot/extract/enrolment.hpp"

namespace earshot::apps {
namespace {

/// Reads seconds, M:S or H:M:S.
double parse_time(std::string_view text) {
  double seconds = 0;
  for (const std::string_view part : split(text, ":"))
    seconds = 60 * seconds + parse_number(part, "--enroll-range");
  return seconds;
}

extract::TimeRange parse_range(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> ends = split(text, "- ");
  if (ends.size() != 2 || text.starts_with('-') || parse_time(ends[0]) >= parse_time(ends[1])) {
    fail("--enroll-range takes START-END, such as 12.5-30 or 1:05-1:20, not \"", text, "\"");
  }
  return {parse_time(ends[0]), parse_time(ends[1])};
}

/// Each thread that works on an input keeps a heap of its own, so by default an input gets at most two.
std::vector<PlannedFile> plan_extraction(BatchOptions& batch) {
  std::vector<PlannedFile> plan = plan_batch(batch);
  if (batch.threads == all_threads())
    batch.threads = static_cast<int>(std::clamp<std::size_t>(2 * plan.size(), 1, batch.threads));
  return plan;
}

struct EnrolmentFlags {
  std::vector<std::string> files;
  std::string range;
  std::string profile;
};

void note_presence(Job& job, const extract::Presence& presence) {
  job.facts["probability"] = rounded(presence.probability);
  job.facts["seconds_found"] = std::round(presence.seconds() * 1000) / 1000;
  if (presence.speech.empty())
    job.warnings.emplace_back("the enrolled voice was not found in it, so the result is silence");
}

int extract_enrolled(BatchOptions& batch, EnrolmentFlags flags, const VoiceFlags& voices,
                     const pipeline::Options& options) {
  if (options.by == pipeline::By::kPlace)
    throw UsageError("an enrolled voice is found by voice or by channel, not by place");
  const extract::TimeRange range = as_usage([&] { return parse_range(flags.range); });
  if (flags.files.empty() && batch.inputs.size() == 1 && batch.inputs[0] != "-") flags.files = batch.inputs;
  if (!flags.range.empty() && flags.files.size() != 1)
    throw UsageError("--enroll-range needs one file: one --enroll, or else one input");
  std::ranges::copy(flags.files, std::back_inserter(batch.other_inputs));
  batch.other_output = flags.profile;
  const std::vector<PlannedFile> plan = plan_extraction(batch);

  std::vector<Audio> enrolments;
  std::string names;
  for (const std::string& file : flags.files) {
    std::ranges::move(extract::read_enrolments(file, range), std::back_inserter(enrolments));
    names += (names.empty() ? "" : ", ") + file;
  }
  const extract::Model model = voices.model().value_or(extract::Model());
  const extract::Voice voice = naming(names, [&] { return extract::Voice(enrolments, model); });
  if (!flags.profile.empty()) extract::write_profile(flags.profile, enrolments);
  return run_batch(batch, plan, [&](Job& job) {
    const auto transform = [&](AudioSource& mixture, const AudioSink& sink) {
      note_presence(job, pipeline::extract_voice(
                             mixture, voice, sink,
                             {.threads = job.threads, .fast = options.fast, .by = options.by}, job.progress));
    };
    job.write_audio(transform, 1);
  });
}

/// An RTTM of one recording serves a lone input of any name.
Timeline timeline_for(const Job& job, const std::map<std::string, Timeline>& recordings, bool is_lone_input) {
  if (is_lone_input && recordings.size() <= 1)
    return recordings.empty() ? Timeline() : recordings.begin()->second;
  const auto found = recordings.find(to_rttm_field(job.file.name));
  if (found == recordings.end()) fail("the RTTM file names no recording ", to_rttm_field(job.file.name));
  return found->second;
}

/// Takes the timeline as it is, and the voices from the mix.
void extract_given(Job& job, MergedSource& reader, const Timeline& timeline, const pipeline::Options& options,
                   const std::string& audio_extension) {
  const extract::Voices voices = extract::estimate_voices(
      reader, timeline, {options.model.value_or(extract::Model()), job.threads}, stage(job.progress, 0, 0.1));
  Timeline named = timeline;
  const auto names = extract::name_speakers(timeline, voices, options.known);
  rename_speakers(named, names);
  note_voice_scores(job, extract::score_voices(voices, options.known, names));
  job.timeline = named;
  write_tracks(job, reader, named, to_rttm(named, job.file.name), audio_extension,
               [&](const TrackSink& sink) {
                 extract::separate(reader, timeline, voices, sink, {job.threads, options.fast},
                                   stage(job.progress, 0.1, 1));
               });
}

void extract_found(Job& job, MergedSource& reader, pipeline::Options options,
                   const std::string& audio_extension) {
  options.threads = job.threads;
  options.spatial.ring_out_s = diarize::kRingOutForTracksS;
  const pipeline::Diarization found = pipeline::diarize(reader, options, stage(job.progress, 0, 0.3));
  if (reader.format().channels == 1) options.by = pipeline::By::kVoice;  // so there was no choice to tell of
  note_diarization(job, found, options, reader.format().channels);
  write_tracks(job, reader, found.timeline, to_rttm(found.timeline, job.file.name), audio_extension,
               [&](const TrackSink& sink) {
                 pipeline::separate(reader, found, sink, options, stage(job.progress, 0.3, 1));
               });
}

int extract_everyone(BatchOptions& batch, const std::string& rttm, pipeline::Options options,
                     const VoiceFlags& flags) {
  as_usage([&] { options.check(); });
  batch.text_extension = ".rttm";
  batch.writes_tracks = true;
  if (!rttm.empty()) batch.other_inputs.push_back(rttm);
  const std::vector<PlannedFile> plan = plan_extraction(batch);
  const auto recordings =
      rttm.empty() ? std::map<std::string, Timeline>() : as_usage([&] { return read_rttm(rttm); });
  options.model = flags.model();
  options.known = flags.known(options.model);
  return run_batch(batch, plan, [&](Job& job) {
    job.read_options.spool_pipe = true;
    MergedSource reader = job.open();
    if (rttm.empty()) {
      extract_found(job, reader, options, batch.audio_extension);
    } else {
      extract_given(job, reader, timeline_for(job, recordings, plan.size() == 1 && batch.shards == 1),
                    options, batch.audio_extension);
    }
    job.facts["speakers"] = speakers_of(job.timeline.value_or(Timeline()));
    if (job.tracks.empty()) job.warnings.emplace_back("nobody speaks in it, so it has no tracks");
  });
}

int run(CLI::App& app, int argc, char** argv) {
  BatchOptions batch;
  EnrolmentFlags enrolment;
  std::string rttm;
  pipeline::Options options;
  add_batch_flags(app, batch);
  auto* enroll = app.add_option("--enroll", enrolment.files,
                                "A recording or profile of the one wanted voice; repeat it for more")
                     ->allow_extra_args(false)
                     ->type_name("FILE")
                     ->default_str("");
  auto* range = app.add_option("--enroll-range", enrolment.range,
                               "Enrol from this part of the --enroll file, or else of the input")
                    ->type_name("START-END");
  app.add_option("--save-profile", enrolment.profile,
                 "Save the enrolment as a voice profile; this needs no input")
      ->type_name("FILE");
  auto* timeline =
      app.add_option("--rttm", rttm, "Take the timeline and its names from this file")->type_name("FILE");
  auto* count = app.add_option("--speakers", options.spatial.speakers, "How many people there are [counted]")
                    ->check(CLI::Range(1, extract::kMaxSpeakersFound));
  add_cue_flag(app, options.by)->excludes(timeline);
  add_speaker_range_flags(app, options.range, {"--speakers", "--rttm", "--enroll", "--enroll-range"});
  app.add_flag("--fast", options.fast,
               "Stop after the first of three passes, and find the speakers the fast way");
  VoiceFlags voices(app);
  for (CLI::Option* for_everyone : {timeline, count, app.get_option("--voice")})
    for_everyone->excludes(enroll)->excludes(range);
  timeline->excludes(count);
  app.parse(argc, argv);

  voices.note_inputs(batch);
  if (!enrolment.files.empty() || !enrolment.range.empty())
    return extract_enrolled(batch, enrolment, voices, options);
  if (!enrolment.profile.empty()) throw UsageError("--save-profile needs --enroll or --enroll-range");
  return extract_everyone(batch, rttm, options, voices);
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool(
      "earshot-extract", "Pulls one person's voice out of a mixture, or without --enroll, everyone's.",
      earshot::apps::run, argc, argv);
}
