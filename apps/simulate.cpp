#include "common/array_flag.hpp"
#include "common/batch.hpp"
#include "common/command_line.hpp"
#include "common/interrupt.hpp"
#include "earshot/core/files.hpp"
#include "earshot/eval/mixing.hpp"
#include "earshot/eval/simulator.hpp"

namespace earshot::apps {
namespace {

namespace fs = std::filesystem;

/// The mixture comes last, so that one which stands has its truth.
void write_scene(const eval::Scene& scene, const fs::path& folder, const std::string& name) {
  Audio clean{{}, std::vector<float>(scene.mixture.frames())};
  Json azimuths;
  for (const eval::Scene::Speaker& speaker : scene.speakers) {
    eval::mix_into(clean.samples, speaker.track.samples);
    write_audio(folder / "tracks" / name / (speaker.name + ".wav"), speaker.track);
    write_audio(folder / "enrolments" / name / (speaker.name + ".wav"), speaker.enrolment);
    if (speaker.azimuth_deg) azimuths[speaker.name] = std::round(10 * *speaker.azimuth_deg) / 10;
  }
  write_audio(folder / "clean" / (name + ".wav"), clean);
  write_file(folder / "timelines" / (name + ".rttm"), to_rttm(scene.timeline, name));
  if (!azimuths.empty()) write_file(folder / "azimuths" / (name + ".json"), to_text(azimuths, 2) + '\n');
  write_audio(folder / "mixtures" / (name + ".wav"), scene.mixture);
}

int run(CLI::App& app, int argc, char** argv) {
  const std::map<std::string, eval::SceneOptions> kinds{
      {"noisy", {.snr_db = 5}},
      {"pairs", {.speakers = 2, .overlap = 1}},
      {"conversations", {.seconds = 180, .speakers = 3}},
      {"meetings", {.seconds = 120, .speakers = 4, .overlap = 0.15, .snr_db = 15}}};
  std::string kind;
  std::vector<fs::path> speech;
  std::vector<fs::path> turns;
  eval::CorpusFolders folders;
  fs::path output;
  std::string array = "ami";
  int count = 10;
  std::uint32_t seed = 1;
  std::optional<double> seconds;
  std::optional<int> speakers;
  std::optional<double> overlap;
  eval::SceneOptions given;
  app.add_option("kind", kind, "Noisy speech, overlapped pairs, conversations, or meetings around an array")
      ->required()
      ->check(CLI::IsMember({"noisy", "pairs", "conversations", "meetings"}));
  app.add_option("--speech", speech, "A folder with a folder in it for each speaker")
      ->required()
      ->allow_extra_args(false)
      ->default_str("");
  app.add_option("--noise", folders.noise, "A folder of noise recordings [synthetic noise]")
      ->allow_extra_args(false)
      ->default_str("");
  app.add_option("-o,--output", output, "A new or empty folder")->required()->default_str("");
  app.add_option("--count", count, "How many scenes")->check(CLI::Range(1, 99999));
  app.add_option("--seed", seed, "Another gives other scenes");
  app.add_option("--seconds", seconds, "Of a scene [5, 5, 180 or 120]");
  app.add_option("--speakers", speakers, "In a scene [1, 2, 3 or 4]");
  app.add_option("--overlap", overlap,
                 "The share of the time in which two talk [0.3 in conversations, 0.15 in meetings]");
  app.add_option("--turns", turns, "RTTM files of real meetings, to take the turns from")
      ->default_str("")
      ->excludes("--overlap");
  app.add_option("--snr", given.snr_db, "In dB [5 for noisy, 15 for meetings, else no noise]");
  app.add_flag("--babble", given.babble, "Make the noise from the speech")->excludes("--noise");
  app.add_flag("--room", given.room, "Add a room; meetings always have one");
  app.add_option("--array", array, "For meetings: a file, or one of " + preset_names())
      ->type_name("PRESET|FILE");
  app.parse(argc, argv);

  if (fs::exists(output) && !fs::is_empty(output))
    throw UsageError(output.string() + " is not empty; name a new folder");
  eval::SceneOptions options = kinds.at(kind);
  options = {seconds.value_or(options.seconds),
             speakers.value_or(options.speakers),
             overlap.value_or(options.overlap),
             {},
             given.snr_db ? given.snr_db : options.snr_db,
             given.babble,
             given.room};
  if (!options.snr_db && (given.babble || !folders.noise.empty()))
    throw UsageError("noise in " + kind + " needs --snr");
  if (kind != "meetings" && app.count("--array") > 0) throw UsageError("only meetings take --array");
  for (const fs::path& file : turns) {
    for (auto& meeting : as_usage([&] { return read_rttm(file); }))
      options.meetings.push_back(std::move(meeting.second));
  }
  if (kind == "meetings") {
    // A channel that is no microphone is filled like one, from the centre.
    const diarize::MicrophoneArray device = array_named(array);
    options.microphones.resize(device.channels());
    for (std::size_t index = 0; index < device.microphones().size(); ++index)
      options.microphones[device.microphone_channels()[index]] = device.microphones()[index];
  }
  for (const fs::path& folder : speech) folders.speech.push_back({folder});
  const eval::Simulator simulator(folders);
  catch_interrupts();
  for (int index = 0; index < count && !interrupted(); ++index) {
    write_scene(as_usage([&] {
                  return simulator.simulate(options,
                                            std::uint64_t{seed} << 32U | static_cast<unsigned>(index));
                }),
                output, std::to_string(100000 + index).substr(1));
  }
  return interrupted() ? kExitFailed : 0;
}

}  // namespace
}  // namespace earshot::apps

int main(int argc, char** argv) {
  return earshot::apps::run_tool("earshot-simulate",
                                 "Makes recordings with known truth from your own speech.",
                                 earshot::apps::run, argc, argv);
}
