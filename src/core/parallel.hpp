#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>

namespace earshot {

/// Calls `body` for each index below `count`, on oneTBB's threads. One call alone runs on the caller's.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& body);

/// Keeps oneTBB to this many threads while `action` runs.
void with_threads(int threads, const std::function<void()>& action);

/// Hands on the result of some work.
using HandOn = std::function<void()>;

/// Does pieces of work on several threads, with denormals flushed, and hands their results on in order, on
/// the caller's thread. So sources, sinks and callbacks never meet another thread.
class OrderedWork {
 public:
  /// With `one_at_a_time`, pieces run beside the caller, but not beside each other.
  explicit OrderedWork(int threads, bool one_at_a_time = false);
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;
  /// Waits for the pieces that are under way, and drops their results.
  ~OrderedWork();

  /// When `add` returns, all but this many pieces have been handed on.
  [[nodiscard]] std::size_t max_pending() const { return max_pending_; }

  /// Both throw what a piece threw.
  void add(std::function<HandOn()> work);
  void finish();

 private:
  class Pool;
  class Piece;

  HandOn wait_for_oldest();

  std::size_t max_pending_ = 0;
  std::unique_ptr<Pool> pool_;
  std::deque<std::unique_ptr<Piece>> pending_;
};

}  // namespace earshot
