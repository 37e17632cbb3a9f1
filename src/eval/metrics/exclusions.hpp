#pragma once

#include "earshot/eval/annotations.hpp"

namespace earshot::eval {

/// Where speakers are mapped: `regions`, or by default all times, less the NOSCORE records.
std::vector<Interval> mapped_regions(const Annotation& reference,
                                     const std::optional<std::vector<Interval>>& regions);

/// Where errors count: `mapped` less the collars, the NON-LEX records with their surroundings, and overlap if
/// it is not scored.
std::vector<Interval> scored_regions(const Annotation& reference, const std::vector<Interval>& mapped,
                                     const DerOptions& options);

}  // namespace earshot::eval
