#pragma once

#include <stdexcept>

namespace earshot {

/// What the library throws. The message names the value at fault and what is accepted.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown when a progress callback returns false.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace earshot
