// Runs the three tools on real speech, and prints the scores before and after.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

#include "core/check.hpp"
#include "core/text/text.hpp"
#include "demo/scenes.hpp"
#include "earshot/core/audio_file.hpp"
#include "earshot/core/files.hpp"
#include "earshot/eval/metrics.hpp"
#include "earshot/eval/mixing.hpp"

namespace earshot::scenes {
namespace {

namespace fs = std::filesystem;

/// Shows the command, and runs the tool of that name beside this program.
void run(std::vector<std::string> words) {
  std::cout << "  $";
  std::vector<char*> arguments;
  for (std::string& word : words) {
    std::cout << ' ' << word;
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  std::cout << '\n' << std::flush;
  const fs::path tool = fs::read_symlink("/proc/self/exe").replace_filename(words[0]);
  pid_t child = 0;
  int status = 0;
  if (posix_spawn(&child, tool.c_str(), nullptr, nullptr, arguments.data(), environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0) {
    fail(tool.string(), " failed");
  }
}

void print_si_sdr(const Audio& truth, const fs::path& before, const fs::path& after) {
  const auto score = [&](const fs::path& file) {
    return fixed(eval::si_sdr_db(read_audio(file).samples, truth.samples), 1);
  };
  std::cout << "  SI-SDR: " << score(before) << " dB before, " << score(after) << " dB after\n\n";
}

void show_enhancement() {
  std::cout << "Noise removal: a woman beside a fan that is as loud as she is\n";
  const Audio clean = excerpt(speech(Talker::kWoman), 0, 10);
  Audio noisy = clean;
  eval::add_noise(noisy.samples, fan_noise(clean.format, 10).samples, 0);
  write_audio("noisy.wav", noisy);
  run({"earshot-enhance", "noisy.wav", "-o", "enhanced.wav"});
  print_si_sdr(clean, "noisy.wav", "enhanced.wav");
}

void show_diarization() {
  constexpr double kSeconds = 24;
  std::cout << "Who spoke when: three people at 40, 170 and 280 degrees, around 8 microphones in a simulated "
               "room\n";
  const std::vector<Position> microphones = circular_array(8, 0.1);
  const Timeline truth{{0.5, 7, "0"}, {6, 10.5, "1"}, {11, 15.5, "2"}, {14.5, 20.5, "0"}, {20.5, 23.5, "1"}};
  write_audio("meeting.wav",
              meeting(microphones, {{Talker::kReader, 40}, {Talker::kCardPlayer, 170}, {Talker::kWoman, 280}},
                      truth, kSeconds));
  std::string geometry;
  for (const Position& at : microphones)
    geometry += fixed(at.x, 4) + " " + fixed(at.y, 4) + " " + fixed(at.z, 4) + "\n";
  write_file("array.txt", geometry);
  run({"earshot-diarize", "meeting.wav", "--array", "array.txt", "-o", "meeting.rttm", "--json"});
  const auto score = [&](const Timeline& timeline) {
    return fixed(eval::diarization_error(truth, timeline).percent(), 1);
  };
  std::cout << "  Diarization error: " << score({{0, kSeconds, "anyone"}})
            << "% before (all taken for one speaker), " << score(read_rttm("meeting.rttm")["meeting"])
            << "% after\n\n";
}

void show_extraction() {
  std::cout << "One voice out of two: the reader, known from 10 s of other sentences, while a woman talks\n";
  const Audio reader = speech(Talker::kReader);
  const Audio target = excerpt(reader, 0, 7);
  Audio mixture = target;
  eval::mix_into(mixture.samples, excerpt(speech(Talker::kWoman), 0, 7).samples);
  write_audio("mixture.wav", mixture);
  write_audio("reader.wav", excerpt(reader, 12, 10));
  run({"earshot-extract", "mixture.wav", "--enroll", "reader.wav", "-o", "extracted.wav"});
  print_si_sdr(target, "mixture.wav", "extracted.wav");
}

}  // namespace
}  // namespace earshot::scenes

int main(int argc, char** argv) try {
  if (argc != 2 || argv[1][0] == '-') {
    std::cerr << "usage: earshot-demo OUTPUT_FOLDER\n";
    return 2;
  }
  std::filesystem::create_directories(argv[1]);
  std::filesystem::current_path(argv[1]);
  earshot::scenes::show_enhancement();
  earshot::scenes::show_diarization();
  earshot::scenes::show_extraction();
  std::cout << "Listen to the files in " << std::filesystem::current_path().string() << '\n';
} catch (const std::exception& error) {
  std::cerr << "earshot-demo: " << error.what() << '\n';
  return 1;
}
