#include "core/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <atomic>

namespace earshot {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1) return body(0);
  // oneTBB orders the fork and the join where the thread sanitizer cannot see, so these order them again.
  static std::atomic<bool> fork;
  static std::atomic<std::size_t> joins;
  fork.store(true, std::memory_order_release);
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
    static_cast<void>(fork.load(std::memory_order_acquire));
    body(index);
    joins.fetch_add(1, std::memory_order_release);
  });
  static_cast<void>(joins.load(std::memory_order_acquire));
}

void with_threads(int threads, const std::function<void()>& action) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  action();
}

}  // namespace earshot
