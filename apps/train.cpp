#include "train/train.hpp"

#include <iostream>

#include "common/command_line.hpp"
#include "common/interrupt.hpp"
#include "core/io/formats/signatures.hpp"
#include "core/parallel/parallel.hpp"
#include "core/text/text.hpp"

namespace earshot::apps {
namespace {

eval::SpeechFolder parse_speech_folder(const std::string& text) {
  const std::size_t mark = text.rfind('=');
  if (mark == std::string::npos || std::filesystem::exists(text)) return {text};
  return {text.substr(0, mark), parse_number(text.substr(mark + 1), "--speech")};
}

void add_run_flags(CLI::App& command, train::RunOptions& run) {
  command.add_option("--from", run.start_from, "A model to start from; its shapes are kept");
  command.add_option("--checkpoint", run.checkpoint,
                     "Resume from this file if it exists, and keep it up to date");
  command.add_option("--minutes", run.minutes, "The time budget of the whole run, over all resumptions");
  command.add_option("--steps", run.max_steps, "End the run after this many steps, if that is sooner");
  command.add_option("--report-minutes", run.report_minutes, "How often to validate and save");
  command.add_option("--learning-rate", run.learning_rate, "Held for half of the run, then falling to zero");
  command.add_option("--passes", run.passes, "Batches in a step; they run on separate threads");
  command.add_option("--replay", run.replay, "Batches to keep, and to take again while no new one is ready");
  command.add_option("--crop", run.crop_s, "Seconds of audio in an example");
  command.add_option("--validation-cases", run.validation_cases, "Examples of unseen speakers in a report");
  command.add_option("--seed", run.seed, "Use a new one when going on from a model, to get new examples");
  command.add_option("--device", run.device, "cpu or cuda");
}

void add_speaker_model_flags(CLI::App& command, train::SpeakerModelOptions& options) {
  command.add_option("--whisper", options.whisper,
                     "A Whisper model.safetensors, whose first layers start the trunk");
  command.add_option("--teacher", options.teacher, "A speaker model to distil");
  command.add_option("--trunk-rate", options.trunk_rate,
                     "The trunk's share of the learning rate; 0 freezes it");
  command.add_option("--trunk-channels", options.trunk.channels,
                     "The width of a trunk that is not Whisper's");
  command.add_option("--layers", options.trunk.layers, "Transformer layers in the trunk");
  command.add_option("--channels", options.head.channels, "The width of the head's blocks");
  command.add_option("--blocks", options.head.blocks, "The number of the head's blocks");
  command.add_option("--embedding", options.head.embedding, "The length of an embedding");
}

void add_denoiser_flags(CLI::App& command, enhance::DenoiserShape& shape, train::DenoiserOptions& options) {
  command.add_option("--channels", shape.channels, "The width of the blocks");
  command.add_option("--blocks", shape.blocks, "Recurrent blocks; a model with fewer grows");
  command.add_option("--ahead-blocks", shape.ahead_blocks, "Blocks of the stage that looks ahead; likewise");
  command.add_option("--refiner-blocks", shape.refiner_blocks,
                     "Blocks of that stage's complex part; likewise");
  command.add_option("--stream-rate", options.stream_rate,
                     "The causal network's share of the learning rate; 0 freezes it");
  command
      .add_option("--validation-noise", options.validation_noise,
                  "A folder of noise that only validation hears")
      ->default_str("");
}

int run_training(CLI::App& app, int argc, char** argv) {
  train::DataOptions data;
  train::RunOptions run{.log = [](const std::string& line) { std::cerr << line << '\n'; },
                        .interrupted = interrupted};
  run.threads = all_threads();
  train::EncoderOptions encoder_options;
  train::ExtractorOptions extractor_options;
  std::vector<std::string> speech;

  app.require_subcommand(1);
  CLI::App& speaker_model =
      *app.add_subcommand("speaker", "Train the speaker model of diarization and verification");
  CLI::App& encoder =
      *app.add_subcommand("encoder", "Pre-train the speaker encoder that steers the extractor");
  CLI::App& extractor = *app.add_subcommand("extractor", "Train the extractor, jointly with an encoder");
  CLI::App& refiner = *app.add_subcommand("refiner", "Train the last pass of a trained extractor");
  CLI::App& pitch =
      *app.add_subcommand("pitch", "Fit the speech spectrum and the voicing model of the pitch tracker");
  CLI::App& activity =
      *app.add_subcommand("activity", "Train the network that tells silence, one talker and overlap apart");
  CLI::App& denoiser = *app.add_subcommand("denoiser", "Train the network of the neural enhancer");
  for (CLI::App* command : {&speaker_model, &encoder, &extractor, &refiner, &activity, &denoiser, &pitch}) {
    command->add_option("--speech", speech, "FOLDER or FOLDER=WEIGHT, with a folder in it for each speaker")
        ->required();
    command->add_option("--noise", data.noise, "A folder of noise recordings");
    command->add_option("--music", data.music, "A folder of music without singing");
    command
        ->add_option("--validation", data.validation,
                     "A folder of unseen speakers [one in twelve of the first --speech]")
        ->default_str("");
    command->add_option("-o,--output", run.output, "The model file to write")->required();
    command->add_option("--threads", run.threads, "Threads to use")->check(CLI::Range(1, 1024));
  }
  for (CLI::App* command : {&speaker_model, &encoder, &extractor, &refiner, &activity, &denoiser}) {
    add_run_flags(*command, run);
    if (command != &encoder) command->add_option("--batch", run.batch, "Examples in a batch");
  }
  for (CLI::App* command : {&extractor, &refiner})
    command->add_option("--absent-weight", run.absent_weight,
                        "Higher silences strangers more, and the target too");

  train::SpeakerModelOptions speaker_options;
  add_speaker_model_flags(speaker_model, speaker_options);

  int pitch_examples = 2000;
  pitch.add_option("--examples", pitch_examples, "Noisy examples of 5.5 s")->check(CLI::Range(10, 100000));

  speaker::ActivityShape activity_shape;
  std::filesystem::path turns;
  activity.add_option("--turns", turns, "A folder of RTTM files of real meetings")->required();
  activity.add_option("--channels", activity_shape.channels, "The width of the blocks");
  activity.add_option("--stacks", activity_shape.stacks, "Stacks of five blocks");

  enhance::DenoiserShape denoiser_shape{.blocks = 6, .ahead_blocks = 8, .refiner_blocks = 8};
  train::DenoiserOptions denoiser_options;
  add_denoiser_flags(denoiser, denoiser_shape, denoiser_options);

  encoder.add_option("--channels", encoder_options.shape.channels, "The width of the residual blocks");
  encoder.add_option("--blocks", encoder_options.shape.blocks, "The number of residual blocks");
  encoder.add_option("--embedding", encoder_options.shape.embedding, "The length of an embedding");
  encoder.add_flag_callback("--no-attention", [&] { encoder_options.attentive = false; }, "Pool evenly");
  encoder.add_flag_callback(
      "--no-contrast", [&] { encoder_options.contrastive = false; }, "Leave out the contrastive losses");
  encoder.add_flag_callback(
      "--no-overlap", [&] { encoder_options.overlapped = false; }, "Leave out mix-mask sampling");

  extract::RefinerShape refiner_shape;
  CLI::App& new_refiner = *refiner.add_option_group("Shape", "A refiner of another shape is replaced");
  new_refiner.add_option("--channels", refiner_shape.channels, "The width of the blocks");
  new_refiner.add_option("--blocks", refiner_shape.blocks, "The number of blocks");
  new_refiner.add_option("--full-band-stages", refiner_shape.full_band_stages,
                         "Stages between the blocks that hear whole frames");
  new_refiner.add_option("--full-band-channels", refiner_shape.full_band_channels, "The width of those");

  extract::ExtractorShape& shape = extractor_options.shape;
  std::string front_end = "stft";
  extractor.add_option("--front-end", front_end, "The STFT, or the filter banks of SpEx+")
      ->check(CLI::IsMember({"stft", "waveform"}));
  extractor.add_option("--channels", shape.channels, "The width between blocks");
  extractor.add_option("--hidden", shape.hidden, "The width within a block");
  extractor.add_option("--stacks", shape.stacks, "The number of stacks");
  extractor.add_option("--blocks", shape.blocks, "Blocks in a stack; their dilations double");
  extractor.add_option("--filters", shape.filters, "Filters in each bank of the waveform front end");
  extractor.add_option("--encoder-rate", extractor_options.encoder_rate,
                       "The encoder's share of the learning rate; 0 freezes it");
  app.parse(argc, argv);

  for (const std::filesystem::path& output : {run.output, run.checkpoint}) {
    if (!output.empty() && names_audio(output))
      throw UsageError(output.string() + " is the name of a recording, and a model is no audio");
  }
  std::ranges::transform(speech, std::back_inserter(data.speech), parse_speech_folder);
  shape.front_end = front_end == "stft" ? extract::FrontEnd::kStft : extract::FrontEnd::kWaveform;
  if (!pitch.parsed()) catch_interrupts();
  with_threads(run.threads, [&] {
    if (pitch.parsed())
      run.log("voicing error " + fixed(train::train_pitch_model(data, run, pitch_examples), 1) + "%");
    if (activity.parsed()) train::train_activity(data, run, turns, activity_shape);
    if (denoiser.parsed()) train::train_denoiser(data, run, denoiser_shape, denoiser_options);
    if (speaker_model.parsed()) train::train_speaker_model(data, run, speaker_options);
    if (encoder.parsed()) train::train_encoder(data, run, encoder_options);
    if (refiner.parsed())
      train::train_refiner(data, run,
                           new_refiner.count_all() > 0 ? std::optional(refiner_shape) : std::nullopt);
    if (extractor.parsed()) train::train_extractor(data, run, extractor_options);
  });
  return interrupted() ? kExitFailed : 0;
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool("earshot-train", "Trains Earshot's models on folders of speech.",
                                 earshot::apps::run_training, argc, argv);
}
