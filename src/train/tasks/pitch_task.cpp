#include <algorithm>

#include "core/arrays.hpp"
#include "core/parallel/parallel.hpp"
#include "earshot/core/files.hpp"
#include "earshot/eval/mixing.hpp"
#include "enhance/pefac.hpp"
#include "extract/features.hpp"
#include "train/data/data.hpp"
#include "train/data/pitch_labels.hpp"
#include "train/tasks/gaussian_mixture.hpp"
#include "train/train.hpp"

namespace earshot::train {
namespace {

using enhance::Pefac;
using enhance::VoicingFeatures;
using extract::kRateHz;

constexpr double kHopMs = 16;
constexpr std::size_t kSpeechSamples = 4UL * kRateHz;

Samples draw_speech(const Corpus& corpus, std::size_t length, Random& random) {
  const Recording& speaker = corpus.speakers()[corpus.draw(random)];
  return speaker.excerpt(random.below(speaker.size()), length);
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

/// Speech between pauses, in babble or other noise at −5 to 25 dB.
LabelledFrames label_example(const Corpus& corpus, const Acoustics& acoustics,
                             const Eigen::ArrayXf& speech_spectrum, Random random) {
  Samples clean(kSpeechSamples + 3 * kRateHz / 2);
  eval::mix_into(std::span(clean).subspan(random.share(kRateHz, 0.3, 1.2)),
                 draw_speech(corpus, kSpeechSamples, random));
  Samples noisy = clean;
  if (random.chance(0.35)) {
    Samples babble(clean.size());
    for (int talker = 0; talker < 12; ++talker)
      eval::mix_into(babble, draw_speech(corpus, clean.size(), random));
    eval::add_noise(noisy, babble, random.between(-5, 25));
  } else {
    acoustics.add_noise(noisy, -5, 25, random);
  }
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

double train_pitch_model(const DataOptions& data, const std::filesystem::path& output, int examples) {
  const Corpus corpus(data);
  const Acoustics acoustics(corpus);
  enhance::PitchModel model{.speech_spectrum = average_spectrum(corpus, examples)};
  std::vector<LabelledFrames> labelled(examples);
  in_parallel(labelled.size(), [&](std::size_t example) {
    labelled[example] = label_example(corpus, acoustics, model.speech_spectrum, Random(1, example));
  });
  LabelledFrames all;
  for (const LabelledFrames& frames : labelled) {
    std::ranges::copy(frames.voiced, std::back_inserter(all.voiced));
    std::ranges::copy(frames.unvoiced, std::back_inserter(all.unvoiced));
  }
  model.voiced = fit_gaussian_mixture(all.voiced);
  model.unvoiced = fit_gaussian_mixture(all.unvoiced);
  write_file(output, model.serialize());

  const auto seems_voiced = [&](const VoicingFeatures& features) { return model.voicing(features) > 0.5F; };
  const auto wrong = std::ssize(all.voiced) - std::ranges::count_if(all.voiced, seems_voiced) +
                     std::ranges::count_if(all.unvoiced, seems_voiced);
  return 100 * static_cast<double>(wrong) / static_cast<double>(all.voiced.size() + all.unvoiced.size());
}

}  // namespace earshot::train
