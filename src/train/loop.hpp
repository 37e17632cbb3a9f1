#pragma once

#include "train/backend/parameters.hpp"
#include "train/train.hpp"

namespace earshot::train {

/// The loss of one batch, at `progress` from 0 to 1 through the run.
using Loss = std::function<at::Tensor(double progress)>;

/// What the training loop needs to know of a model. Several threads prepare batches and take losses at once.
struct Task {
  /// Draws a batch. This runs ahead of the steps, so it may not read the tensors that are trained.
  std::function<Loss(Random& random)> prepare;
  /// A line about unseen speakers. It may add what it measured to the metadata of the model's file.
  std::function<std::string(nn::WeightFile& model)> validate;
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

/// Reads the corpus, and logs what it skipped and what it holds.
Corpus read_corpus(const DataOptions& data, const RunOptions& options);

/// Runs `task` until the budget is spent, reporting and saving on the way.
Outcome run_task(const Task& task, const Parameters& parameters, const RunOptions& options);

}  // namespace earshot::train
