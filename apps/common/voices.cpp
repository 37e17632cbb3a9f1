#include "common/voices.hpp"

#include "core/io/file_errors.hpp"
#include "earshot/extract/enrolment.hpp"

namespace earshot::apps {

VoiceFlags::VoiceFlags(CLI::App& app) {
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
  return model_file_.empty() ? std::nullopt : std::optional(extract::Model(model_file_));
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

}  // namespace earshot::apps
