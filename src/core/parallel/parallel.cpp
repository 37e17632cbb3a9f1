#include "core/parallel/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <mutex>
#include <thread>
#include <vector>

#include "core/check.hpp"
#include "core/parallel/denormals.hpp"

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

/// The pieces that have not started. Each helper, and the caller when it would wait, takes the oldest.
class OrderedWork::Pool {
 public:
  explicit Pool(int threads) : arena_(threads) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    // All at once: a piece may wait for an earlier one, so none may start after an earlier one was dropped.
    std::unique_lock lock(mutex_);
    waiting_.clear();
    lock.unlock();
    arena_.execute([this] { helpers_.wait(); });
  }

  std::future<HandOn> add(std::function<HandOn()> work) {
    Task task([work = std::move(work)] { return run_flushed(work); });
    std::future<HandOn> result = task.get_future();
    std::unique_lock lock(mutex_);
    waiting_.push_back(std::move(task));
    lock.unlock();
#ifdef EARSHOT_PLAIN_THREADS
    if (plain_helpers_.size() > 8) plain_helpers_.pop_front();
    plain_helpers_.push_back(std::async(std::launch::async, [this] { run_one(); }));
#else
    arena_.execute([this] { helpers_.run([this] { run_one(); }); });
#endif
    return result;
  }

  bool run_one() {
    Task task = take();
    if (task.valid()) task();
    return task.valid();
  }

 private:
  using Task = std::packaged_task<HandOn()>;

  Task take() {
    const std::scoped_lock lock(mutex_);
    if (waiting_.empty()) return {};
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    return task;
  }

  std::mutex mutex_;
  std::deque<Task> waiting_;
  tbb::task_arena arena_;
  tbb::task_group helpers_;
#ifdef EARSHOT_PLAIN_THREADS
  std::deque<std::future<void>> plain_helpers_;
#endif
};

OrderedWork::OrderedWork(int threads) {
  // oneTBB prints a warning when it is asked for more than it allows.
  const std::size_t allowed =
      std::min<std::size_t>(in_range("the number of threads", threads, 1, 1024),
                            tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  if (allowed == 1) return;
  max_pending_ = 3 * allowed;
  pool_ = std::make_unique<Pool>(static_cast<int>(allowed));
}

OrderedWork::~OrderedWork() = default;

void OrderedWork::add(std::function<HandOn()> work) {
  if (!pool_) return run_flushed(work)();
  pending_.push_back(pool_->add(std::move(work)));
  if (pending_.size() > max_pending_) hand_on_oldest();
}

void OrderedWork::finish() {
  while (!pending_.empty()) hand_on_oldest();
}

void OrderedWork::hand_on_oldest() {
  std::future<HandOn> oldest = std::move(pending_.front());
  pending_.pop_front();
  while (oldest.wait_for(std::chrono::seconds(0)) != std::future_status::ready && pool_->run_one()) {
  }
  oldest.get()();
}

void Turnstile::pass(std::size_t piece, const std::function<void()>& stage) {
  while (next_ != piece) std::this_thread::yield();  // to sleep and wake takes longer than the wait
  stage();
  ++next_;
}

}  // namespace earshot
