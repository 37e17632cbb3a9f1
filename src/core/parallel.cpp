#include "core/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <future>
#include <vector>

#include "core/check.hpp"
#include "core/denormals.hpp"

// The thread sanitizer cannot see how oneTBB's library orders its work, so it gets EARSHOT_PLAIN_THREADS.

namespace earshot {
namespace {

HandOn run_flushed(const std::function<HandOn()>& work) {
  const FlushDenormals flush;
  return work();
}

}  // namespace

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1) return body(0);
#ifdef EARSHOT_PLAIN_THREADS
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

class OrderedWork::Pool : public tbb::task_arena {
  using task_arena::task_arena;
};

#ifdef EARSHOT_PLAIN_THREADS
class OrderedWork::Piece {
 public:
  Piece(Pool& /*pool*/, std::function<HandOn()> work)
      : result_(std::async(std::launch::async, run_flushed, std::move(work))) {}
  HandOn result() { return result_.get(); }

 private:
  std::future<HandOn> result_;
};
#else
class OrderedWork::Piece {
 public:
  Piece(Pool& pool, std::function<HandOn()> work)
      : pool_(pool),
        task_([work = std::move(work)] { return run_flushed(work); }),
        result_(task_.get_future()) {
    pool_.execute([this] { group_.run([this] { task_(); }); });
  }
  Piece(const Piece&) = delete;
  Piece& operator=(const Piece&) = delete;
  ~Piece() { wait(); }

  HandOn result() {
    wait();
    return result_.get();
  }

 private:
  /// Meanwhile the caller works on other pieces.
  void wait() {
    pool_.execute([this] { group_.wait(); });
  }

  Pool& pool_;
  std::packaged_task<HandOn()> task_;
  std::future<HandOn> result_;
  /// So that the end of a caller's own parallel loop does not cancel the piece.
  tbb::task_group_context isolated_{tbb::task_group_context::isolated};
  tbb::task_group group_{isolated_};
};
#endif

OrderedWork::OrderedWork(int threads, bool one_at_a_time) {
  if (in_range("the number of threads", threads, 1, 1024) == 1) return;
  // oneTBB prints a warning when it is asked for more than it allows.
  const std::size_t allowed = std::min<std::size_t>(
      threads, tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  max_pending_ = one_at_a_time ? 1 : 2 * allowed;
  pool_ = std::make_unique<Pool>(static_cast<int>(std::min(allowed, max_pending_ + 1)));
}

OrderedWork::~OrderedWork() = default;

void OrderedWork::add(std::function<HandOn()> work) {
  if (!pool_) return run_flushed(work)();
  const HandOn oldest = pending_.size() == max_pending_ ? wait_for_oldest() : nullptr;
  pending_.push_back(std::make_unique<Piece>(*pool_, std::move(work)));
  if (oldest) oldest();
}

void OrderedWork::finish() {
  while (!pending_.empty()) wait_for_oldest()();
}

HandOn OrderedWork::wait_for_oldest() {
  const std::unique_ptr<Piece> oldest = std::move(pending_.front());
  pending_.pop_front();
  return oldest->result();
}

}  // namespace earshot
