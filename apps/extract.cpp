#include "common/batch.hpp"
#include "common/command_line.hpp"
#include "core/file_errors.hpp"
#include "earshot/extract/extractor.hpp"

namespace earshot::apps {
namespace {

extract::Voice enrol(const std::vector<std::string>& files, const extract::Model& model) {
  std::vector<Audio> enrolments;
  std::string names;
  for (const std::string& file : files) {
    AudioReader reader(file);
    enrolments.push_back(naming(file, [&] { return extract::read_enrolment(reader); }));
    names += (names.empty() ? "" : ", ") + file;
  }
  return naming(names, [&] { return extract::Voice(enrolments, model); });
}

int run(CLI::App& app, int argc, char** argv) {
  BatchOptions batch;
  std::vector<std::string> enrolments;
  std::string model_file;
  add_batch_flags(app, batch);
  app.add_option("--enroll", enrolments,
                 "A recording of the wanted voice, best 5 to 30 s; repeat it for more")
      ->required()
      ->allow_extra_args(false)
      ->default_str("");
  app.add_option("--model", model_file, "A result of earshot-train, in place of the built-in weights");
  app.parse(argc, argv);

  batch.other_inputs = enrolments;
  if (!model_file.empty()) batch.other_inputs.push_back(model_file);
  const std::vector<PlannedFile> plan = plan_batch(batch);
  const extract::Voice voice =
      enrol(enrolments, model_file.empty() ? extract::Model() : extract::Model(model_file));
  return run_batch(batch, plan, [&](Job& job) {
    const auto transform = [&](AudioSource& mixture, const AudioSink& sink) {
      extract::extract(mixture, voice, sink, {.threads = job.threads}, job.progress);
    };
    job.write_audio(transform, 1);
  });
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool("earshot-extract", "Pulls one person's voice out of a mixture.",
                                 earshot::apps::run, argc, argv);
}
