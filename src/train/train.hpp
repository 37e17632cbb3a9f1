#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "earshot/eval/corpus_folders.hpp"
#include "enhance/denoiser_shape.hpp"
#include "extract/networks/architecture.hpp"

// What earshot-train does. Unlike most of this folder's headers, this one needs no LibTorch.

namespace earshot::train {

struct DataOptions {
  std::vector<eval::SpeechFolder> speech;
  std::vector<std::filesystem::path> noise;
  std::vector<std::filesystem::path> music;
  /// Folders of speakers. With none, one speaker in twelve of the first folder of speech is kept for
  /// validation.
  std::vector<std::filesystem::path> validation;
};

struct RunOptions {
  std::filesystem::path output;      ///< The model, rewritten at each report.
  std::filesystem::path checkpoint;  ///< Resumed from if it exists, and rewritten at each report.
  std::filesystem::path start_from;  ///< A model whose networks, and their shapes, are the starting point.
  double minutes = 60;               ///< For the whole run, including the part before a checkpoint.
  int max_steps = 1 << 30;           ///< Ends the run sooner. The learning rate follows whichever is nearer.
  double report_minutes = 5;
  double learning_rate = 1e-3;
  int batch = 4;    ///< Examples in one pass; the encoder sets its own.
  int passes = 4;   ///< Passes in one step; they run side by side.
  int threads = 1;  ///< Those that no pass needs prepare the next batches.
  /// Batches to keep, of which a step takes any while no new one is ready. With 0 it waits, and a run repeats
  /// exactly.
  int replay = 0;
  double crop_s = 3;
  double absent_weight = 0.1;  ///< In extraction: of the output's level in dB where the target is absent.
  int validation_cases = 300;
  std::uint64_t seed = 1;
  std::string device = "cpu";
  std::function<void(const std::string&)> log = [](const std::string&) {};
  std::function<bool()> interrupted = [] { return false; };  ///< True saves and stops.
};

/// The parts of the paper's method can be left out, to measure what each is worth.
struct EncoderOptions {
  speaker::EncoderShape shape;
  bool attentive = true;  ///< Otherwise the pooling is even, until the encoder is tuned with an extractor.
  bool contrastive = true;
  bool overlapped = true;  ///< Mix-mask sampling. Otherwise the positives are clean.
};

struct SpeakerModelOptions {
  speaker::TrunkShape trunk;
  speaker::EncoderShape head{.channels = 256, .blocks = 3, .embedding = 192};
  std::filesystem::path
      whisper;  ///< A Whisper model's safetensors file, whose first layers start a new trunk.
  std::filesystem::path teacher;  ///< A speaker model whose embeddings this one learns too.
  double trunk_rate = 1;          ///< The trunk's learning rate, against the head's; 0 freezes it.
};

struct ExtractorOptions {
  extract::ExtractorShape shape;
  double encoder_rate = 0.1;  ///< The encoder's learning rate, against the extractor's; 0 freezes it.
};

struct DenoiserOptions {
  double stream_rate = 1;  ///< The causal network's learning rate, against that of the rest; 0 freezes it.
  std::vector<std::filesystem::path> validation_noise;  ///< Folders of noise that only validation hears.
};

struct Outcome {
  int steps = 0;              ///< Including those before a checkpoint.
  std::vector<float> losses;  ///< Of each step of this call.
};

/// Trains the speaker model of diarization and verification to classify speakers through any channel, and
/// calibrates it on the validation speakers.
Outcome train_speaker_model(const DataOptions& data, const RunOptions& run,
                            const SpeakerModelOptions& options);

/// Pre-trains the extractor's speaker encoder with mix-mask sampling, the contrastive losses and speaker
/// classification.
Outcome train_encoder(const DataOptions& data, const RunOptions& run, const EncoderOptions& options);

/// Trains the extractor jointly with the encoder of `run.start_from`.
Outcome train_extractor(const DataOptions& data, const RunOptions& run, const ExtractorOptions& options);

/// Trains the refiner of the extractor in `run.start_from`, which stays as it is. Without a `shape`, it goes
/// on with the refiner that is there, or starts the default one. A refiner of another shape is replaced.
Outcome train_refiner(const DataOptions& data, const RunOptions& run,
                      const std::optional<extract::RefinerShape>& shape = {});

/// Trains the network that tells silence, one talker and overlap apart, on conversations with the turn-taking
/// of the RTTM files in `turns_folder`.
Outcome train_activity(const DataOptions& data, const RunOptions& run,
                       const std::filesystem::path& turns_folder, const speaker::ActivityShape& shape);

/// Trains the network of the neural enhancer, through its amplitude estimator. A model to start from keeps
/// its channels, and grows to the blocks of `shape` if it has fewer.
Outcome train_denoiser(const DataOptions& data, const RunOptions& run, const enhance::DenoiserShape& shape,
                       const DenoiserOptions& options = {});

/// Measures the speech spectrum and fits the voicing mixtures of the pitch tracker, on noisy examples of 5.5
/// s. Returns the percentage of their frames whose voicing the result gets wrong.
double train_pitch_model(const DataOptions& data, const RunOptions& run, int examples);

}  // namespace earshot::train
