#include "diarize/cmm/sources.hpp"

#include "core/check.hpp"
#include "diarize/cmm/turn_tracker.hpp"

namespace earshot::diarize {
namespace {

/// Real noise is not quite uniform, so it starts with this share of each place.
constexpr float kPlaceInNoise = 0.04F;
constexpr float kSeatSpreadDeg = 6;
/// A speaker's direct sound comes from this near the seat.
constexpr float kSeatReachDeg = 25;

}  // namespace

Sources::Sources(const Dictionary::Impl& dictionary, const Options& options, double frame_s)
    : uses_cmm_(options.checked().method == Method::kCmm),
      finds_seats_(options.seats_deg.empty()),
      count_(options.speakers),
      names_(dictionary.names),
      cmm_(1 + (dictionary.directions ? dictionary.directions->count()
                                      : std::ssize(dictionary.measured.distributions))) {
  if (const std::optional<Directions>& directions = dictionary.directions) {
    Seating& seating =
        seating_.emplace(Seating{*directions, {*directions, frame_s}, PeakPicker(*directions)});
    for (const double seat_deg : options.seats_deg) {
      if (directions->angles_from(seat_deg).minCoeff() >= kSeatReachDeg)
        fail("the dictionary has no direction near the seat at ", seat_deg, " degrees");
      add_seat(seating, std::fmod(seat_deg + 360, 360));
      names_.push_back(numbered_name(names_.size()));
    }
  } else if (!uses_cmm_ || !finds_seats_ || count_) {
    fail(
        "the dictionary holds people's places and no directions, so it takes no seats, count or peak "
        "picking");
  }
  const Eigen::Index classes = cmm_.direction_probabilities().rows();
  if (!seating_) cmm_.expect_noise(Eigen::VectorXf::Constant(classes, kPlaceInNoise));
  for (Eigen::Index place = 0; !seating_ && place + 1 < classes; ++place)
    cmm_.add_speaker(Eigen::VectorXf::Unit(classes, place));
}

void Sources::add_seat(Seating& seating, double seat_deg) {
  const Directions::ByAzimuth angles = seating.directions.angles_from(seat_deg);
  cmm_.add_speaker(seating.directions.by_class((-(angles / kSeatSpreadDeg).square() / 2).exp() + 0.01F));
  seating.peaks.add_speaker(seat_deg);
  seating.seats_deg.push_back(seat_deg);
}

bool Sources::has_room(const Seating& seating) const {
  return finds_seats_ && std::ssize(seating.seats_deg) < count_.value_or(kMaxSpeakers);
}

void Sources::watch(const Directions::ByAzimuth& lambda) {
  if (seating_) seating_->finder.add(lambda);
}

void Sources::seat_everyone() {
  if (!seating_ || !finds_seats_) return;
  for (const double seat_deg : seating_->finder.seats_deg(count_)) add_seat(*seating_, seat_deg);
}

void Sources::seat_newcomer() {
  if (!seating_ || !has_room(*seating_)) return;
  if (const auto seat_deg = seating_->finder.newcomer_deg(seating_->seats_deg))
    add_seat(*seating_, *seat_deg);
}

const Eigen::VectorXf& Sources::presence(const Likelihoods& likelihoods) {
  if (seating_ && !uses_cmm_)
    return seating_->peaks.presence(frame_directions(likelihoods, seating_->directions));
  return cmm_.presence(likelihoods);
}

std::vector<std::optional<double>> Sources::azimuths_deg() const {
  const Eigen::MatrixXf& beta = cmm_.direction_probabilities();
  std::vector<std::optional<double>> azimuths(beta.cols() - 1);
  for (Eigen::Index source = 0; seating_ && source < std::ssize(azimuths); ++source) {
    const Directions& directions = seating_->directions;
    const double seat_deg = seating_->seats_deg[source];
    azimuths[source] = uses_cmm_ ? directions.centre_deg(directions.by_azimuth(beta.col(source + 1)).square(),
                                                         seat_deg, kSeatReachDeg)
                                 : seat_deg;
  }
  return azimuths;
}

}  // namespace earshot::diarize
