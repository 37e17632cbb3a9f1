#include "core/check.hpp"
#include "earshot/diarize/diarizer.hpp"

namespace earshot::diarize {

Options Options::checked() const {
  constexpr double kMinSeatSpacingDeg = 5;
  in_range("the ring-out in seconds", ring_out_s, 0, 0.3);
  if (speakers) in_range("the number of speakers", *speakers, 1, kMaxSpeakers);
  in_range("the number of seats", std::ssize(seats_deg), 0, kMaxSpeakers);
  if (speakers && !seats_deg.empty() && *speakers != std::ssize(seats_deg)) {
    fail("there are ", *speakers, " speakers but ", seats_deg.size(), " seats; give one or the other");
  }
  for (std::size_t seat = 0; seat < seats_deg.size(); ++seat) {
    in_range("a seat's azimuth in degrees", seats_deg[seat], -360, 360);
    for (std::size_t other = 0; other < seat; ++other) {
      if (angle_between(seats_deg[seat], seats_deg[other]) >= kMinSeatSpacingDeg) continue;
      fail("the seats at ", seats_deg[other], " and ", seats_deg[seat], " degrees must be ",
           kMinSeatSpacingDeg, " degrees apart or more");
    }
  }
  return *this;
}

}  // namespace earshot::diarize
