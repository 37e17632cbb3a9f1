#pragma once

#include "train/backend/parameters.hpp"
#include "train/train.hpp"

namespace earshot::train {

/// What the training loop needs to know of a model. Several threads call `loss` at once.
struct Task {
  /// The loss of one batch drawn with `random`, at `progress` from 0 to 1 through the run.
  std::function<at::Tensor(Random& random, double progress)> loss;
  /// A line about unseen speakers.
  std::function<std::string()> validate;
  /// A tensor's learning rate, against the run's; 0 freezes it.
  std::function<double(const std::string& name)> relative_rate = [](const std::string&) { return 1.0; };
  /// The model's format and shapes, and any tensors that pass through. The trained ones are added, but for
  /// those named `training.…`.
  nn::WeightFile header;
};

/// The checkpoint if there is one, else the model to start from, else nothing.
nn::WeightFile starting_point(const RunOptions& options);

/// Sets up LibTorch and the allocator for training, and checks `options`.
at::Device prepare(const RunOptions& options);

/// Runs `task` until the budget is spent, reporting and saving on the way.
Outcome run_task(const Task& task, const Parameters& parameters, const RunOptions& options);

}  // namespace earshot::train
