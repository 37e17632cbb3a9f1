#include "train/batch_pool.hpp"

#include <ATen/Parallel.h>
#include <unistd.h>

#include "core/parallel/denormals.hpp"

namespace earshot::train {

BatchPool::BatchPool(const Task& task, const RunOptions& options, std::uint64_t first_batch)
    : task_(task), options_(options), next_batch_(first_batch), random_(options.seed) {
  while (std::ssize(threads_) < std::max(options.threads - 1, 1))
    threads_.emplace_back([this](const std::stop_token& stop) { prepare_batches(stop); });
}

Loss BatchPool::take() {
  std::unique_lock lock(mutex_);
  const auto enough = std::min<std::size_t>(threads_.size(), options_.replay);
  changed_.wait(lock, [&] { return failure_ || batches_.size() >= enough; });
  if (failure_) std::rethrow_exception(failure_);
  if (fresh_ == 0) return batches_[random_.below(batches_.size())];
  changed_.notify_all();
  return batches_[batches_.size() - fresh_--];
}

std::uint64_t BatchPool::prepared() const {
  const std::scoped_lock lock(mutex_);
  return prepared_;
}

void BatchPool::prepare_batches(const std::stop_token& stop) {
  at::internal::lazy_init_num_threads();
  const FlushDenormals flush;
  // On Linux this is the thread's own priority. The one that feeds the GPU goes first.
  [[maybe_unused]] const int priority = nice(5);
  const auto capacity = static_cast<std::size_t>(options_.replay);
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested() && !failure_) {
    Random random(options_.seed, next_batch_++);
    lock.unlock();
    Loss batch;
    std::exception_ptr failure;
    try {
      batch = task_.prepare(random);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) {
      failure_ = failure;
    } else if (changed_.wait(lock, stop, [&] { return fresh_ < capacity; })) {
      if (batches_.size() == capacity) batches_.pop_front();
      batches_.push_back(std::move(batch));
      ++fresh_;
      ++prepared_;
    }
    changed_.notify_all();
  }
}

}  // namespace earshot::train
