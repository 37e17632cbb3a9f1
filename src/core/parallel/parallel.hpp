#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>

namespace earshot {

/// Calls `body` for each index below `count`, on oneTBB's threads. One call alone runs on the caller's.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& body);

/// Keeps oneTBB to this many threads while `action` runs.
void with_threads(int threads, const std::function<void()>& action);

/// Hands on the result of some work.
using HandOn = std::function<void()>;

/// Does pieces of work on several threads, with denormals flushed, and hands their results on in order, on
/// the caller's thread. So sources, sinks and callbacks never meet another thread. Pieces start in order too.
class OrderedWork {
 public:
  explicit OrderedWork(int threads);
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;
  /// Waits for the pieces that have started, and drops all results.
  ~OrderedWork();

  /// When `add` returns, all but this many pieces have been handed on.
  [[nodiscard]] std::size_t max_pending() const { return max_pending_; }

  /// Both throw what a piece threw.
  void add(std::function<HandOn()> work);
  void finish();

 private:
  class Pool;

  void hand_on_oldest();

  std::size_t max_pending_ = 0;
  std::unique_ptr<Pool> pool_;
  std::deque<std::future<HandOn>> pending_;
};

/// Lets the pieces of `OrderedWork` through a short stage that has state, one at a time and in order.
class Turnstile {
 public:
  /// Pieces count from 0, and each must pass. `stage` may not throw.
  void pass(std::size_t piece, const std::function<void()>& stage);

 private:
  std::atomic<std::size_t> next_ = 0;
};

}  // namespace earshot
