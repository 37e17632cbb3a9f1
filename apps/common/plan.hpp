#pragma once

#include "common/inputs.hpp"

namespace earshot::apps {

/// `<stem>/`, beside `<stem>.rttm`.
std::filesystem::path track_folder(std::filesystem::path timeline);

/// Finds this shard's inputs and names their results. Throws a `UsageError` if a result would replace an
/// input or another result.
std::vector<PlannedFile> plan_batch(const BatchOptions& options);

}  // namespace earshot::apps
