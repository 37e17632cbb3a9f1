#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "train/loop.hpp"

namespace earshot::train {

/// Keeps the latest batches, so that a GPU never waits for the cores that prepare them. Choi et al., "Faster
/// Neural Network Training with Data Echoing".
class BatchPool {
 public:
  /// Batches are numbered from `first_batch` on. Both arguments must outlive this.
  BatchPool(const Task& task, const RunOptions& options, std::uint64_t first_batch);

  /// A batch that has not been taken yet, or else any. It throws what preparing one threw.
  Loss take();
  [[nodiscard]] std::uint64_t prepared() const;

 private:
  void prepare_batches(const std::stop_token& stop);

  const Task& task_;
  const RunOptions& options_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Loss> batches_;
  std::size_t fresh_ = 0;  ///< The last of `batches_`, which have not been taken.
  std::uint64_t next_batch_;
  std::uint64_t prepared_ = 0;
  std::exception_ptr failure_;
  Random random_;
  std::vector<std::jthread> threads_;
};

}  // namespace earshot::train
