#include <algorithm>

#include "core/arrays.hpp"
#include "core/parallel/parallel.hpp"
#include "earshot/core/files.hpp"
#include "earshot/eval/mixing.hpp"
#include "enhance/pefac.hpp"
#include "train/data/augmentation.hpp"
#include "train/data/pitch_labels.hpp"
#include "train/loop.hpp"
#include "train/tasks/gaussian_mixture.hpp"
#include "train/train.hpp"

namespace earshot::train {
namespace {

using enhance::Pefac;
using enhance::VoicingFeatures;

constexpr double kHopMs = 16;
constexpr std::size_t kSpeechSamples = 4UL * kRateHz;
constexpr Chances kChances{.room = 0.1,
                           .microphone = 0.5,
                           .telephone = 0.1,
                           .band_limit = 0.1,
                           .gain_change = 0.1,
                           .codec = 0.04,
                           .noise = 0.65,
                           .babble = 0.35,
                           .music = 0.08,
                           .min_snr_db = -5,
                           .max_snr_db = 25};

Samples draw_speech(const Corpus& corpus, std::size_t length, Random& random) {
  return corpus.speakers()[corpus.draw(random)].excerpt(random, length);
}

Eigen::ArrayXf average_spectrum(const Corpus& corpus, int examples) {
  const StftShape shape = Pefac::shape_for(kRateHz, kHopMs);
  Pefac pefac(kRateHz, shape, Eigen::ArrayXf::Ones(Pefac::kAxisPoints));
  StftAnalyzer analyzer(shape, 1);
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(Pefac::kAxisPoints);
  Random random(0);
  for (int example = 0; example < examples; ++example) {
    analyzer.push(draw_speech(corpus, kSpeechSamples, random),
                  [&](Spectrum spectrum) { sum += pefac.to_log_axis(spectrum).cast<double>(); });
  }
  return (sum / sum.mean()).cast<float>();
}

struct LabelledFrames {
  std::vector<VoicingFeatures> voiced;
  std::vector<VoicingFeatures> unvoiced;
};

/// Speech between pauses, through any channel.
LabelledFrames label_example(const Augmentation& augmentation, const Eigen::ArrayXf& speech_spectrum,
                             Random random) {
  Samples clean(kSpeechSamples + 3 * kRateHz / 2);
  eval::mix_into(std::span(clean).subspan(random.share(kRateHz, 0.3, 1.2)),
                 draw_speech(augmentation.corpus(), kSpeechSamples, random));
  const Samples noisy = augmentation(clean, kChances, random);
  const StftShape shape = Pefac::shape_for(kRateHz, kHopMs);
  Pefac pefac(kRateHz, shape, speech_spectrum);
  const PitchLabeller labeller(clean);
  LabelledFrames frames;
  std::ptrdiff_t middle = -shape.size / 2;
  StftAnalyzer(shape, 1).push(noisy, [&](Spectrum spectrum) {
    (labeller.pitch_hz(middle += shape.hop) > 0 ? frames.voiced : frames.unvoiced)
        .push_back(pefac.analyze(spectrum).features);
  });
  return frames;
}

}  // namespace

double train_pitch_model(const DataOptions& data, const RunOptions& run, int examples) {
  const Corpus corpus = read_corpus(data, run);
  const Augmentation augmentation(corpus);
  enhance::PitchModel model{.speech_spectrum = average_spectrum(corpus, examples)};
  std::vector<LabelledFrames> labelled(examples);
  in_parallel(labelled.size(), [&](std::size_t example) {
    labelled[example] = label_example(augmentation, model.speech_spectrum, Random(1, example));
  });
  LabelledFrames all;
  for (const LabelledFrames& frames : labelled) {
    std::ranges::copy(frames.voiced, std::back_inserter(all.voiced));
    std::ranges::copy(frames.unvoiced, std::back_inserter(all.unvoiced));
  }
  model.voiced = fit_gaussian_mixture(all.voiced);
  model.unvoiced = fit_gaussian_mixture(all.unvoiced);
  write_file(run.output, model.serialize());

  const auto seems_voiced = [&](const VoicingFeatures& features) { return model.voicing(features) > 0.5F; };
  const auto wrong = std::ssize(all.voiced) - std::ranges::count_if(all.voiced, seems_voiced) +
                     std::ranges::count_if(all.unvoiced, seems_voiced);
  return 100 * static_cast<double>(wrong) / static_cast<double>(all.voiced.size() + all.unvoiced.size());
}

}  // namespace earshot::train
