#pragma once

#include "common/inputs.hpp"

namespace earshot::apps {

/// Finds this shard's inputs and names their results. Throws a `UsageError` if a result would replace an
/// input or another result, or is no audio and has a recording's name.
std::vector<PlannedFile> plan_batch(const BatchOptions& options);

}  // namespace earshot::apps
