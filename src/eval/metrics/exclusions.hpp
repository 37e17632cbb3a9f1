#pragma once

#include "earshot/eval/annotations.hpp"

namespace earshot::eval {

/// md-eval's no-score zones: each of `records`, widened by up to `reach_s`, but not into a word or past the
/// end of a turn. A zone that no word or turn follows has no end.
std::vector<Interval> no_score_zones(const std::vector<Interval>& records, const Annotation& reference,
                                     double reach_s);

}  // namespace earshot::eval
