// What overlap in the enrolment costs an extractor's first pass, with the overlap left in for the encoder to
// deal with.
//   enrolment-overlap SPEECH MODEL...
// SPEECH is the first folder of the training run, whose held-out speakers are used. For each model it prints
// the SI-SDR gain at 0 to 40% of overlap, then the mean pooling weight of each step, of which the 76th to the
// 125th are overlapped.

#include <iostream>

#include "core/text/text.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"
#include "eval/simulation/corpus.hpp"
#include "extract/model.hpp"
#include "extract/separation/clip.hpp"

namespace earshot::extract {
namespace {

constexpr int kCases = 150;
constexpr std::size_t kLength = 4UL * kRateHz;
constexpr std::size_t kEnrolmentSteps = 250;
constexpr std::size_t kOverlapStep = 75;
constexpr std::array kPercents{0, 10, 20, 30, 40};

void measure(const Model& model, std::span<const eval::Recording> speakers) {
  eval::Random random(0);
  std::array<double, kPercents.size()> gains{};
  Eigen::VectorXf pooling = Eigen::VectorXf::Zero(kEnrolmentSteps);
  for (int trial = 0; trial < kCases; ++trial) {
    const std::size_t first = random.below(speakers.size());
    const std::size_t second = (first + 1 + random.below(speakers.size() - 1)) % speakers.size();
    const std::size_t start = random.below(speakers[first].size());
    const std::vector<float> target = speakers[first].excerpt(start, kLength);
    std::vector<float> mixture = target;
    eval::mix_into(mixture, speakers[second].excerpt(start, kLength),
                   eval::gain_from_db(random.between(-5, 5)));
    for (std::size_t index = 0; index < gains.size(); ++index) {
      std::vector<float> enrolment = speakers[first].excerpt(start + kLength, kEnrolmentSteps * kStepSamples);
      eval::mix_into(std::span(enrolment).subspan(kOverlapStep * kStepSamples),
                     speakers[second].excerpt(start + kLength, enrolment.size() * kPercents.at(index) / 100));
      const Matrix powers = band_powers(enrolment);
      gains.at(index) +=
          eval::si_sdr_db(first_pass(mixture, {model, powers}), target) - eval::si_sdr_db(mixture, target);
      if (kPercents.at(index) != 20) continue;
      const auto& encoder = model.impl().encoder;
      const Matrix rows = encoder.steps(spectral_features(powers));
      pooling += encoder.attention(rows, encoder.project(rows)).col(0).head(kEnrolmentSteps);
    }
  }
  for (const double gain : gains) std::cout << '\t' << fixed(gain / kCases, 2);
  std::cout << "\npooling at 20%";
  for (const float weight : pooling) std::cout << '\t' << fixed(weight / pooling.mean(), 2);
  std::cout << '\n';
}

}  // namespace
}  // namespace earshot::extract

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  const earshot::eval::Corpus corpus({.speech = {{words.at(1)}}}, earshot::eval::TrainingFolders());
  for (const std::string& path : std::span(words).subspan(2)) {
    std::cout << path;
    earshot::extract::measure(earshot::extract::Model(path), corpus.validation_speakers());
  }
} catch (const std::exception& error) {
  std::cerr << "enrolment-overlap SPEECH MODEL...: " << error.what() << '\n';
  return 1;
}
