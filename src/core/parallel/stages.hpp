#pragma once

#include "earshot/core/audio_source.hpp"

namespace earshot {

/// The progress of one stage of a job, which takes `whole` from `from` to `to`.
inline Progress stage(Progress whole, double from, double to) {
  return [whole = std::move(whole), from, to](double share) {
    return !whole || whole(from + share * (to - from));
  };
}

}  // namespace earshot
