#pragma once

#include <cstdint>
#include <memory>

#include "earshot/core/audio_source.hpp"
#include "earshot/core/stft.hpp"
#include "earshot/core/timeline.hpp"
#include "earshot/diarize/dictionary.hpp"

namespace earshot::diarize {

inline constexpr double kRingOutForTracksS = 0.08;

enum class Method : std::uint8_t {
  kCmm,    ///< The categorical mixture model of Ito et al.
  kPeaks,  ///< Their conventional method: peaks of each frame's direction probabilities.
};

/// A dictionary of places, which has no directions, takes no method, seats or count.
struct Options {
  Method method = Method::kCmm;
  /// Where people sit, as azimuths: counter-clockwise from +x, towards the talker. By default they are found.
  std::vector<double> seats_deg;
  /// How many people there are; online, how many at most. By default they are counted.
  std::optional<int> speakers;

  /// Up to 0.3: added to the end of each turn. `kRingOutForTracksS` keeps the room's ring in a beamformer's
  /// track.
  double ring_out_s = 0;
  int threads = 1;  ///< For `diarize`. The result does not depend on it.

  /// Returns the options, or throws if they are out of range or contradict each other.
  [[nodiscard]] Options checked() const;
};

struct Speaker {
  /// From the dictionary; or "speaker1" and so on, in the order of the given seats, or else of first turns.
  std::string name;
  std::optional<double> azimuth_deg;  ///< From 0 up to 360, if the dictionary has directions.
  int source = 0;                     ///< This speaker's row in `Masks`.
};

struct Diarization {
  Timeline timeline;  ///< In the order of the turns' starts.
  std::vector<Speaker> speakers;
  /// False if the speech fits no direction of the given array, as with a wrong preset, unit or order of
  /// channels. The rest is then unreliable.
  bool fits_geometry = true;
};

/// For one STFT frame, the probability that each bin belongs to each source (Ito et al., eq. 11).
struct Masks {
  StftShape shape;
  /// A row of `shape.bins()` for the noise, then one for each source. Valid only during the call.
  std::span<const float> probabilities;
};

/// Is called for each frame of `StftAnalyzer`, in order.
using MaskSink = std::function<void(const Masks&)>;

/// Tells who spoke when, and from where. It reads `recording` twice, in bounded memory.
/// Masks need `Method::kCmm`.
Diarization diarize(AudioSource& recording, const Dictionary& dictionary, const Options& options = {},
                    const Progress& progress = {}, const MaskSink& on_masks = {});

Diarization diarize(const Audio& recording, const Dictionary& dictionary, const Options& options = {});

/// Diarizes a stream in constant memory. It belongs to one thread at a time.
class OnlineDiarizer {
 public:
  OnlineDiarizer(AudioFormat format, const Dictionary& dictionary, const Options& options);
  OnlineDiarizer(OnlineDiarizer&&) noexcept;
  OnlineDiarizer& operator=(OnlineDiarizer&&) noexcept;
  ~OnlineDiarizer();

  /// Takes any number of interleaved frames, and returns the turns that are now known to be over.
  /// A turn comes less than 1 s of audio after its end.
  Timeline push(std::span<const float> interleaved);
  /// Ends the stream, and returns the turns that were still open.
  Timeline finish();

  /// Those who have a given seat or have been heard, with their azimuths as now estimated.
  [[nodiscard]] std::vector<Speaker> speakers() const;
  /// As in `Diarization`, for the sound so far. It takes some seconds of speech to turn false.
  [[nodiscard]] bool fits_geometry() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace earshot::diarize
