#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <utility>

namespace earshot {

/// A value that is made when it is first needed. Threads may share it.
template <class Value>
class Lazy {
 public:
  explicit Lazy(std::function<Value()> make) : make_(std::move(make)) {}

  const Value& operator*() const {
    const std::scoped_lock lock(mutex_);
    if (!value_) {
      value_.emplace(make_());
      make_ = nullptr;
    }
    return *value_;
  }
  const Value* operator->() const { return &**this; }

 private:
  mutable std::mutex mutex_;
  mutable std::function<Value()> make_;
  mutable std::optional<Value> value_;
};

}  // namespace earshot
