#include "fuzz/parsers.hpp"

#include "common/plan.hpp"
#include "earshot/diarize/diarizer.hpp"
#include "earshot/enhance/enhancer.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/extract/enrolment.hpp"
#include "earshot/extract/extractor.hpp"
#include "fuzz/transcripts.hpp"

namespace earshot {
namespace {

using Path = std::filesystem::path;

Audio clicks(int channels) {
  Audio audio{{8000, channels}, std::vector<float>(600UL * channels)};
  for (std::size_t at = 0; at < audio.samples.size(); at += 7) audio.samples[at] = 0.1F;
  return audio;
}

void use_timelines(const Path& path) {
  for (const auto& [name, timeline] : read_rttm(path)) {
    to_rttm(overlap_free(timeline), name);
    eval::diarization_error(timeline, timeline);
  }
}

void use_dictionary(const Path& path) {
  const diarize::Dictionary dictionary = diarize::Dictionary::read(path);
  diarize::diarize(clicks(dictionary.channels()), dictionary);
}

}  // namespace

const std::map<std::string, std::function<void(const Path&)>>& parsers() {
  static const std::map<std::string, std::function<void(const Path&)>> all{
      {"rttm", use_timelines},
      {"srt", use_transcript},
      {"vtt", use_transcript},
      {"whisper", use_transcript},
      {"whisper-cpp", use_transcript},
      {"stored", use_stored_timeline},
      {"uem", [](const Path& path) { eval::read_uem(path); }},
      {"list", [](const Path& path) { apps::plan_batch({.list = path, .output = "out/"}); }},
      {"array", [](const Path& path) { diarize::read_array(path); }},
      {"dictionary", use_dictionary},
      {"profile", [](const Path& path) { extract::read_enrolments(path); }},
      {"denoiser", [](const Path& path) { enhance::enhance(clicks(1), {.model = enhance::Model(path)}); }},
      {"speaker",
       [](const Path& path) { speaker::embed(clicks(1), {.model = speaker::Model(path), .fast = true}); }},
      {"extractor", [](const Path& path) { const extract::Model model(path); }}};
  return all;
}

}  // namespace earshot
