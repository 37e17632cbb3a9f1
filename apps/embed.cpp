#include "common/command_line.hpp"
#include "common/voices.hpp"
#include "core/io/file_errors.hpp"
#include "core/text/text.hpp"
#include "earshot/core/files.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/extract/enrolment.hpp"

namespace earshot::apps {
namespace {

/// Version 1.0 of NumPy's format: a magic string, the header's length, the header and the values.
std::string to_npy(const std::vector<float>& values) {
  constexpr std::size_t kHeaderBytes = 118;  // so that the values start at a multiple of 64
  std::string header =
      "{'descr': '<f4', 'fortran_order': False, 'shape': (" + std::to_string(values.size()) + ",), }";
  header.resize(kHeaderBytes - 1, ' ');
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(kHeaderBytes) + '\0' + header + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

speaker::Embedding embed_voice(const std::string& path, const speaker::EmbeddingOptions& options) {
  Audio all;
  for (const Audio& enrolment : extract::read_enrolments(path))
    append_to(all.samples)(to_mono(enrolment, all.format.sample_rate_hz));
  return naming(path, [&] {
    speaker::Embedding voice = speaker::embed(all, options);
    if (voice.speech_s == 0) fail("nobody speaks in it");
    return voice;
  });
}

int run(CLI::App& app, int argc, char** argv) {
  BatchOptions batch{.text_extension = ".npy"};
  speaker::EmbeddingOptions options;
  std::string against;
  add_batch_flags(app, batch);
  app.remove_option(app.get_option("--audio-format"));
  app.remove_option(app.get_option("--report"));
  app.add_option("--against", against,
                 "Print the probability that each input is the person of this recording or profile")
      ->type_name("VOICE")
      ->excludes("--skip-existing");
  app.add_flag("--fast", options.fast, "Find the speech with the smaller detector");
  const SpeakerModelFlag model(app);
  app.parse(argc, argv);

  batch.prints = !against.empty();
  if (batch.prints && batch.output == "-")
    throw UsageError("--against and -o - cannot share standard output");
  batch.other_inputs.push_back(against);
  model.note_input(batch);
  const std::vector<PlannedFile> plan = plan_batch(batch);
  options.model = model.model().value_or(options.model);
  const auto voice = batch.prints ? std::optional(embed_voice(against, options)) : std::nullopt;
  return run_batch(batch, plan, [&](Job& job) {
    job.read_options.spool_pipe = true;
    MergedSource reader = job.open();
    const speaker::Embedding embedding =
        speaker::embed(reader, {options.model, options.fast, job.threads}, job.progress);
    if (embedding.speech_s == 0)
      job.warnings.emplace_back("found no speech in it, so all of it was embedded");
    job.facts["speech_seconds"] = std::round(embedding.speech_s * 1000) / 1000;
    if (!job.file.output.empty()) write_file(job.file.output, to_npy(embedding.values));
    if (!voice) return;
    const double probability = same_speaker_probability(embedding, *voice, options.model);
    job.facts["probability"] = rounded(probability);
    job.answer = fixed(probability, 4);
  });
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool(
      "earshot-embed", "Turns the voice in each recording into a vector, or compares it with a known one.",
      earshot::apps::run, argc, argv);
}
