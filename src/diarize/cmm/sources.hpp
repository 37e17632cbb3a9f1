#pragma once

#include "diarize/cmm/peaks.hpp"
#include "diarize/cmm/seat_finder.hpp"
#include "diarize/dictionary/dictionary.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::diarize {

/// The speakers who are being followed, by either method. With directions they take seats that are given or
/// found; without, each place of the dictionary has one.
class Sources {
 public:
  /// `frame_s` is the time between the frames that are watched.
  Sources(const Dictionary::Impl& dictionary, const Options& options, double frame_s);

  /// The names that are known before anyone speaks, from the first source on.
  [[nodiscard]] const std::vector<std::string>& first_names() const { return names_; }

  [[nodiscard]] bool looks_for_seats() const { return seating_ && has_room(*seating_); }
  /// Takes the next frame's `frame_directions`, while it `looks_for_seats()`.
  void watch(const Directions::ByAzimuth& lambda);
  /// After a whole recording has been watched.
  void seat_everyone();
  /// After each frame of a stream has been watched.
  void seat_newcomer();

  /// The share of the frame's bins that the noise and each speaker holds. Valid until the next call.
  const Eigen::VectorXf& presence(const Likelihoods& likelihoods);

  /// Null for the conventional method.
  Cmm* cmm() { return uses_cmm_ ? &cmm_ : nullptr; }
  [[nodiscard]] std::vector<std::optional<double>> azimuths_deg() const;

 private:
  struct Seating {
    Directions directions;
    SeatFinder finder;
    PeakPicker peaks;
    std::vector<double> seats_deg;
  };

  void add_seat(Seating& seating, double seat_deg);
  [[nodiscard]] bool has_room(const Seating& seating) const;

  bool uses_cmm_;
  bool finds_seats_;
  std::optional<int> count_;
  std::vector<std::string> names_;
  Cmm cmm_;
  std::optional<Seating> seating_;
};

}  // namespace earshot::diarize
