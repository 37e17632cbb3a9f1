#include "common/voices.hpp"

#include "core/io/file_errors.hpp"
#include "earshot/extract/enrolment.hpp"

namespace earshot::apps {

SpeakerModelFlag::SpeakerModelFlag(CLI::App& app) {
  app.add_option("--speaker-model", file_,
                 "CAM++, or a result of earshot-train speaker, to tell voices apart")
      ->type_name("FILE");
  app.set_version_flag("--version",
                       app.version() + "\nspeech detection: " +
                           (speaker::has_segmentation_model()
                                ? "pyannote segmentation-3.0"
                                : "only that of --fast; it was built without the segmentation model"));
}

void SpeakerModelFlag::note_input(BatchOptions& batch) const {
  if (!file_.empty()) batch.other_inputs.push_back(file_);
}

std::optional<speaker::Model> SpeakerModelFlag::model() const {
  return file_.empty() ? std::nullopt : std::optional(speaker::Model(file_));
}

VoiceFlags::VoiceFlags(CLI::App& app) : speaker_model_(app) {
  app.add_option("--voice", voices_,
                 "Give this name to whoever sounds like this recording or profile; repeat it for more")
      ->allow_extra_args(false)
      ->type_name("NAME=FILE")
      ->default_str("");
  app.add_option("--model", model_file_,
                 "A result of earshot-train extractor, in place of the built-in weights")
      ->type_name("FILE");
}

void VoiceFlags::note_inputs(BatchOptions& batch) {
  speaker_model_.note_input(batch);
  if (!model_file_.empty()) batch.other_inputs.push_back(model_file_);
  for (const std::string& voice : voices_) {
    const std::size_t mark = voice.find('=');
    if (mark == 0 || mark == std::string::npos)
      throw UsageError("--voice takes NAME=FILE, not \"" + voice + "\"");
    const std::string name = to_rttm_field(voice.substr(0, mark));
    batch.other_inputs.push_back(files_of_[name].emplace_back(voice.substr(mark + 1)));
  }
}

std::optional<extract::Model> VoiceFlags::model() const {
  const std::optional<speaker::Model> speaker_model = speaker_model_.model();
  if (model_file_.empty() && !speaker_model) return {};
  const extract::Model model = model_file_.empty() ? extract::Model() : extract::Model(model_file_);
  return speaker_model ? model.with(*speaker_model) : model;
}

extract::Voices VoiceFlags::known(const std::optional<extract::Model>& model) const {
  extract::Voices voices;
  for (const auto& entry : files_of_) {
    std::vector<Audio> enrolments;
    for (const std::string& file : entry.second)
      std::ranges::move(extract::read_enrolments(file), std::back_inserter(enrolments));
    voices.emplace(entry.first, naming(entry.second.front(), [&] {
                     return extract::Voice(enrolments, model.value_or(extract::Model()));
                   }));
  }
  return voices;
}

void add_speaker_range_flags(CLI::App& app, extract::SpeakerRange& range,
                             const std::vector<std::string>& others) {
  for (CLI::Option* bound :
       {app.add_option("--min-speakers", range.least, "There are at least this many people"),
        app.add_option("--max-speakers", range.most, "There are at most this many people")}) {
    for (const std::string& other : others) bound->excludes(other);
  }
}

CLI::Option* add_cue_flag(CLI::App& app, std::optional<pipeline::By>& by) {
  const auto set = [&by](const std::string& word) {
    by = word == "voice"   ? pipeline::By::kVoice
         : word == "place" ? pipeline::By::kPlace
                           : pipeline::By::kChannel;
  };
  return app
      .add_option_function<std::string>("--by", set, "What tells the speakers apart [chosen from the speech]")
      ->check(CLI::IsMember({"voice", "place", "channel"}));
}

void note_diarization(Job& job, const pipeline::Diarization& result, const pipeline::Options& options,
                      int channels) {
  using pipeline::Cue;
  job.timeline = result.timeline;
  job.facts["by"] = result.cue == Cue::kVoice ? "voice" : result.cue == Cue::kChannel ? "channel" : "place";
  const std::map<Cue, std::string> reasons{
      {Cue::kVoice, channels == 1 ? "voice, since it has one channel"
                                  : "voice, since its channels do not tell them apart"},
      {Cue::kBlind, "their places, learned from the recording"},
      {Cue::kChannel, "their channels"}};
  if (!options.by && reasons.contains(result.cue))
    job.warnings.push_back("told the speakers apart by " + reasons.at(result.cue));
  if (!result.fits_geometry) {
    job.warnings.emplace_back(
        "the sound fits the array badly; check the preset, the order of the channels, and that positions are "
        "in metres");
    job.facts["fits_geometry"] = false;
  }
  if (!options.spatial.speakers && std::ssize(result.speakers) >= extract::kMaxSpeakersFound) {
    job.warnings.push_back("found " + std::to_string(extract::kMaxSpeakersFound) +
                           " speakers, which is the limit; if there are more, some share a label");
    job.facts["at_speaker_limit"] = true;
  }
  note_voice_scores(job, result.voice_scores);
}

void note_voice_scores(Job& job, const extract::VoiceScores& scores) {
  for (const auto& [speaker, of_speaker] : scores) {
    for (const auto& [name, probability] : of_speaker)
      job.facts["voice_scores"][speaker][name] = rounded(probability);
  }
}

}  // namespace earshot::apps
