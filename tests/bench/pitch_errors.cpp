// Measures the pitch tracker on the FDA set: NAME.wav, with NAME.f0ref holding a pitch every 15 ms, 0 if
// unvoiced.

#include <algorithm>
#include <iostream>

#include "core/text/text.hpp"
#include "core/text/text_file.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/resample.hpp"
#include "earshot/eval/mixing.hpp"
#include "enhance/pitch_tracker.hpp"

namespace earshot {
namespace {

constexpr int kRateHz = 16000;
constexpr double kReferenceHopS = 0.015;

struct Tally {
  double frames = 0;
  double voiced = 0;
  double gross = 0;
  double wrong_voicing = 0;
};

void score(std::vector<float> samples, const std::filesystem::path& reference, Tally& tally) {
  enhance::PitchTracker tracker({kRateHz, 1}, 12);
  const StftShape shape = tracker.shape();
  samples.resize(samples.size() + 2UL * shape.size);
  std::size_t pushed = 0;
  double time_s = 0;
  for (const TextLine& line : read_lines(reference)) {
    const auto wanted =
        std::min<std::size_t>(std::lround(time_s * kRateHz) + (shape.size + shape.hop) / 2, samples.size());
    tracker.push(std::span(samples).subspan(pushed, wanted - pushed));
    pushed = wanted;
    time_s += kReferenceHopS;
    const double true_hz = parse_number(line.text, line.place);
    ++tally.frames;
    if ((true_hz > 0) != (tracker.pitch().voicing > 0.5F)) ++tally.wrong_voicing;
    if (true_hz == 0) continue;
    ++tally.voiced;
    if (std::abs(tracker.pitch().frequency_hz - true_hz) > 0.2 * true_hz) ++tally.gross;
  }
}

void report(const std::filesystem::path& folder, const std::filesystem::path& noise_file) {
  std::vector<float> noise =
      noise_file.empty() ? std::vector<float>() : to_mono(read_audio(noise_file), kRateHz);
  Tally tally;
  for (std::filesystem::path file : audio_files_under(folder)) {
    std::vector<float> samples = to_mono(read_audio(file), kRateHz);
    eval::add_noise(samples, noise, 0);
    if (!noise.empty()) std::ranges::rotate(noise, noise.begin() + std::ssize(samples) % std::ssize(noise));
    score(std::move(samples), file.replace_extension(".f0ref"), tally);
  }
  std::cout << (noise.empty() ? "clean" : noise_file.stem().string() + " at 0 dB") << ": gross pitch error "
            << fixed(100 * tally.gross / tally.voiced, 1) << "%, voicing error "
            << fixed(100 * tally.wrong_voicing / tally.frames, 1) << "%\n";
}

}  // namespace
}  // namespace earshot

int main(int argc, char** argv) try {
  if (argc < 2) {
    std::cerr << "usage: pitch-errors FDA_FOLDER [NOISE_FILE]...\n";
    return 2;
  }
  earshot::report(argv[1], {});
  for (int noise = 2; noise < argc; ++noise) earshot::report(argv[1], argv[noise]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
