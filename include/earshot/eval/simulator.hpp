#pragma once

#include <memory>
#include <optional>

#include "earshot/core/audio.hpp"
#include "earshot/core/geometry.hpp"
#include "earshot/core/timeline.hpp"
#include "earshot/eval/corpus_folders.hpp"

namespace earshot::eval {

struct SceneOptions {
  double seconds = 5;  ///< Up to an hour, divided by the number of microphones.
  int speakers = 1;    ///< Up to 12.
  /// The share of the time in which two people talk: up to 0.4 in turns, or 1 for everyone throughout.
  double overlap = 0.3;
  /// Real meetings to take the turns from instead, each with `speakers` people or more.
  std::vector<Timeline> meetings;
  std::optional<double> snr_db;  ///< By default there is no noise.
  bool babble = false;           ///< As the noise, in place of the corpus's.
  bool room = false;
  /// Around the origin, within 1 m of it. With these there is a room.
  std::vector<Position> microphones;
};

struct Scene {
  struct Speaker {
    std::string name;  ///< Of their folder.
    Audio track;       ///< As the first microphone has it.
    Audio enrolment;   ///< Up to 8 s of their dry speech, which the track does not hold.
    std::optional<double> azimuth_deg;
  };

  Audio mixture;
  Timeline timeline;
  std::vector<Speaker> speakers;
};

/// Makes recordings with known truth, at 16 kHz, from the rooms and noises that training uses.
class Simulator {
 public:
  /// It holds the corpus in memory: 115 MB an hour.
  explicit Simulator(const CorpusFolders& folders);

  /// The same corpus, options and seed give the same scene.
  [[nodiscard]] Scene simulate(const SceneOptions& options, std::uint64_t seed) const;

 private:
  struct Impl;
  std::shared_ptr<const Impl> impl_;
};

}  // namespace earshot::eval
