// The calibration and the equal error rates of any speaker model, as earshot-train measures them.
//   speaker-calibration MODEL SPEECH NOISE MUSIC
// SPEECH has a folder for each of some speakers whom the model was not trained on.

#include <iostream>

#include "speaker/model.hpp"
#include "train/tasks/calibration.hpp"

int main(int argc, char** argv) try {
  namespace train = earshot::train;
  const std::vector<std::string> words(argv, argv + argc);
  const earshot::speaker::Model model(words.at(1));
  const train::Corpus corpus({{{words.at(2)}}, {words.at(3)}}, {{{words.at(4)}, {words.at(2)}}});
  const train::Augmentation augmentation(corpus);
  const auto cases = static_cast<int>(8 * corpus.validation_speakers().size());
  earshot::nn::WeightFile file;
  train::calibrate(model.impl().encoder(), augmentation, cases).write(file);
  for (const auto& [key, value] : file.metadata) std::cout << key << ' ' << value << '\n';
  std::cout << train::describe_errors(model.impl().encoder(), augmentation, cases) << '\n';
} catch (const std::exception& error) {
  std::cerr << "speaker-calibration MODEL SPEECH NOISE MUSIC: " << error.what() << '\n';
  return 1;
}
