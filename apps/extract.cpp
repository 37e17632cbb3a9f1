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

struct EnrolmentFlags {
  std::vector<std::string> files;
  std::string range;
  std::string profile;
};

int extract_enrolled(BatchOptions& batch, EnrolmentFlags flags, const VoiceFlags& voices, bool fast) {
  const extract::TimeRange range = as_usage([&] { return parse_range(flags.range); });
  if (flags.files.empty() && batch.inputs.size() == 1 && batch.inputs[0] != "-") flags.files = batch.inputs;
  if (!flags.range.empty() && flags.files.size() != 1)
    throw UsageError("--enroll-range needs one file: one --enroll, or else one input");
  std::ranges::copy(flags.files, std::back_inserter(batch.other_inputs));
  batch.other_output = flags.profile;
  const std::vector<PlannedFile> plan = plan_batch(batch);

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
    job.read_options.spool_pipe = true;
    const auto transform = [&](AudioSource& mixture, const AudioSink& sink) {
      extract::extract(mixture, voice, sink, {.threads = job.threads, .fast = fast}, job.progress);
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

int extract_everyone(BatchOptions& batch, const std::string& rttm, extract::ConversationOptions options,
                     const VoiceFlags& flags) {
  as_usage([&] { return options.range.checked(options.speakers); });
  batch.text_extension = ".rttm";
  batch.writes_tracks = true;
  if (!rttm.empty()) batch.other_inputs.push_back(rttm);
  const std::vector<PlannedFile> plan = plan_batch(batch);
  const auto recordings =
      rttm.empty() ? std::map<std::string, Timeline>() : as_usage([&] { return read_rttm(rttm); });
  const extract::Model& model = options.model = flags.model().value_or(options.model);
  const extract::Voices known = flags.known(model);
  return run_batch(batch, plan, [&](Job& job) {
    job.read_options.spool_pipe = true;
    MergedSource reader = job.open();
    extract::ConversationOptions own = options;
    own.threads = job.threads;
    Timeline timeline = rttm.empty() ? extract::find_speakers(reader, own, stage(job.progress, 0, 0.3))
                                     : timeline_for(job, recordings, plan.size() == 1 && batch.shards == 1);
    const extract::Voices voices =
        extract::estimate_voices(reader, timeline, model, stage(job.progress, 0.3, 0.4), job.threads);
    Timeline named = timeline;
    const auto names = extract::name_speakers(timeline, voices, known);
    rename_speakers(named, names);
    if (timeline.empty()) job.warnings.emplace_back("nobody speaks in it, so it has no tracks");
    job.facts["speakers"] = speakers_of(named);
    note_speaker_limit(job, timeline, options.speakers || !rttm.empty());
    note_voice_scores(job, extract::score_voices(voices, known, names));
    job.timeline = named;
    write_tracks(
        job, reader, named, to_rttm(named, job.file.name), batch.audio_extension, [&](const TrackSink& sink) {
          extract::separate(reader, timeline, voices, sink, {.threads = job.threads, .fast = options.fast},
                            stage(job.progress, 0.4, 1));
        });
  });
}

int run(CLI::App& app, int argc, char** argv) {
  BatchOptions batch;
  EnrolmentFlags enrolment;
  std::string rttm;
  extract::ConversationOptions options;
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
  auto* count = app.add_option("--speakers", options.speakers, "How many people there are [counted]")
                    ->check(CLI::Range(1, extract::kMaxSpeakersFound));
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
    return extract_enrolled(batch, enrolment, voices, options.fast);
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
