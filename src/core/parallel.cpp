#include "core/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <future>
#include <vector>

namespace earshot {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1) return body(0);
#ifdef EARSHOT_PLAIN_THREADS
  // The thread sanitizer cannot see how oneTBB's library orders its work.
  std::vector<std::future<void>> runs;
  for (std::size_t index = 0; index < count; ++index)
    runs.push_back(std::async(std::launch::async, body, index));
  for (std::future<void>& run : runs) run.get();
#else
  tbb::parallel_for(std::size_t{0}, count, std::cref(body));
#endif
}

void with_threads(int threads, const std::function<void()>& action) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  action();
}

}  // namespace earshot
