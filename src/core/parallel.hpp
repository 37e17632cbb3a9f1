#pragma once

#include <cstddef>
#include <functional>

namespace earshot {

/// Calls `body` for each index below `count`, on oneTBB's threads. One call alone runs on the caller's.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& body);

/// Keeps oneTBB to this many threads while `action` runs.
void with_threads(int threads, const std::function<void()>& action);

}  // namespace earshot
