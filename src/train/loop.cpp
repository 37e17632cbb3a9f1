#include "train/loop.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros_like.h>
#include <malloc.h>
#include <torch/csrc/autograd/autograd.h>

#include <chrono>
#include <fstream>
#include <sstream>
#include <utility>

#include "core/io/file_errors.hpp"
#include "core/parallel/denormals.hpp"
#include "core/parallel/parallel.hpp"
#include "core/text/text.hpp"
#include "earshot/core/files.hpp"
#include "train/batch_pool.hpp"
#include "train/soap.hpp"

namespace earshot::train {
namespace {

using Clock = std::chrono::steady_clock;

/// A step whose gradient is not finite is left out, unless this many come in a row.
constexpr int kMaxFailedSteps = 5;

/// Each worker is a thread of ours, in which LibTorch uses no further threads.
template <class Body>
void on_workers(std::size_t count, const Body& body) {
  in_parallel(count, [&](std::size_t index) {
    at::internal::lazy_init_num_threads();
    const FlushDenormals flush;
    body(index);
  });
}

/// With the optimiser's state it is many times a model's size, so the limit on those does not hold.
nn::WeightFile read_checkpoint(const std::filesystem::path& path) {
  return naming(path, [&] {
    std::ostringstream bytes;
    if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf())) fail("cannot read it");
    return nn::WeightFile::checked(bytes.view());
  });
}

class Loop {
 public:
  Loop(const Task& task, const Parameters& parameters, const RunOptions& options)
      : task_(task), parameters_(parameters), options_(options) {
    std::map<std::pair<double, std::vector<std::int64_t>>, std::vector<std::string>> alike;
    for (const auto& [name, tensor] : parameters.tensors()) {
      const double rate = task.relative_rate(name);
      if (tensor.requires_grad_(rate != 0).requires_grad())
        alike[{rate, tensor.sizes().vec()}].push_back(name);
    }
    for (const auto& [kind, names] : alike) {
      const std::size_t first = tensors_.size();
      for (const std::string& name : names) tensors_.push_back(parameters.tensors().at(name));
      groups_.push_back(
          {names, first, kind.first, Soap({tensors_.end() - std::ssize(names), tensors_.end()})});
    }
    if (std::filesystem::exists(options.checkpoint)) resume(read_checkpoint(options.checkpoint));
  }

  /// Spare threads prepare the batches of the next steps.
  Outcome run() {
    double report_at = minutes() + options_.report_minutes;
    bool goes_on = !options_.interrupted() && progress() < 1;
    std::vector<Loss> ready;
    const auto take = [&](Loss loss) {
      ready.push_back(std::move(loss));
      if (!goes_on || std::ssize(ready) < options_.passes) return;
      step(std::exchange(ready, {}));
      goes_on = !options_.interrupted() && progress() < 1;
      if (!goes_on || minutes() < report_at) return;
      report();
      report_at = minutes() + options_.report_minutes;
    };
    auto next_batch = std::uint64_t{1} * outcome_.steps * options_.passes;
    if (options_.replay > 0) {
      BatchPool pool(task_, options_, next_batch);
      while (goes_on) take(pool.take());
      options_.log(std::to_string(pool.prepared()) + " batches were prepared");
    }
    OrderedWork preparing(options_.threads);
    while (goes_on) {
      preparing.add([&, batch = next_batch++]() -> HandOn {
        at::internal::lazy_init_num_threads();
        Random random(options_.seed, batch);
        return [&, loss = task_.prepare(random)] { take(loss); };
      });
    }
    report();
    return outcome_;
  }

 private:
  /// Tensors of one shape and learning rate, which are updated together.
  struct Group {
    std::vector<std::string> names;
    std::size_t first;  ///< In `tensors_`.
    double relative_rate;
    Soap optimiser;
  };

  /// One thread feeds a GPU as fast as several.
  template <class Body>
  void for_each_group(const Body& body) {
    if (parameters_.device().is_cpu()) return on_workers(groups_.size(), body);
    for (std::size_t group = 0; group < groups_.size(); ++group) body(group);
  }

  /// Calls `body` with the name in a checkpoint and the tensor of each part of the optimiser's state.
  template <class Body>
  void for_each_state(const Body& body) const {
    for (const Group& group : groups_) {
      for (std::int64_t index = 0; index < std::ssize(group.names); ++index) {
        for (const auto& [part, tensor] : group.optimiser.state(index))
          body("training." + group.names[index] + "." + part, tensor);
      }
    }
  }

  [[nodiscard]] double minutes() const {
    return earlier_minutes_ + std::chrono::duration<double, std::ratio<60>>(Clock::now() - started_).count();
  }

  [[nodiscard]] double progress() const {
    return std::max(minutes() / options_.minutes, static_cast<double>(outcome_.steps) / options_.max_steps);
  }

  /// Warms up, holds, and falls to zero over the second half of the run.
  [[nodiscard]] double learning_rate() const {
    const double warm_up = (outcome_.steps + 1) / std::min(60.0, 0.1 * options_.max_steps);
    return options_.learning_rate * std::clamp(std::min(warm_up, 2 * (1 - progress())), 0.0, 1.0);
  }

  /// It waits for the device only once.
  void step(const std::vector<Loss>& batches) {
    std::vector<std::vector<at::Tensor>> gradients(options_.passes);
    std::vector<at::Tensor> losses(options_.passes);
    const double now = progress();
    on_workers(losses.size(), [&](std::size_t pass) {
      const at::Tensor loss = batches[pass](now);
      std::vector<at::Tensor> all = torch::autograd::grad({loss}, tensors_, {}, false, false, true);
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (!all[i].defined()) all[i] = at::zeros_like(tensors_[i]);
      }
      for (const Group& group : groups_)
        gradients[pass].push_back(at::stack(at::TensorList(all).slice(group.first, group.names.size())));
      losses[pass] = loss.detach();
    });
    std::vector<at::Tensor> norms(groups_.size());
    for_each_group([&](std::size_t group) {
      for (std::size_t pass = 1; pass < gradients.size(); ++pass)
        gradients[0][group].add_(gradients[pass][group]);
      norms[group] = gradients[0][group].norm();
    });
    const Matrix totals = to_matrix(at::stack({at::stack(losses).mean(), at::stack(norms).norm()}));
    const double norm = totals(1);
    if (!std::isfinite(norm)) {
      if (++failed_steps_ < kMaxFailedSteps) return;
      fail("training diverged at step ", outcome_.steps, "; resume it at a lower learning rate");
    }
    failed_steps_ = 0;

    // Every step's gradient gets the same norm, so that no odd batch throws the optimiser's averages off.
    const double rate = learning_rate();
    for_each_group([&](std::size_t group) {
      groups_[group].optimiser.update(gradients[0][group].div_(norm + 1e-12),
                                      rate * groups_[group].relative_rate, outcome_.steps);
    });
    outcome_.losses.push_back(totals(0));
    ++outcome_.steps;
  }

  void report() {
    nn::WeightFile file = parameters_.to_file();
    file.metadata = task_.header.metadata;
    file.tensors.insert(task_.header.tensors.begin(), task_.header.tensors.end());
    nn::WeightFile model = file;
    std::erase_if(model.tensors, [](const auto& entry) { return entry.first.starts_with("training."); });
    const std::string validation = task_.validate(model);
    write_file(options_.output, model.serialize(nn::Precision::kHalf));
    if (!options_.checkpoint.empty())
      write_file(options_.checkpoint, with_state(std::move(file)).serialize(nn::Precision::kSingle));

    const auto recent = as_array(std::span(outcome_.losses).subspan(reported_));
    reported_ = outcome_.losses.size();
    options_.log("minute " + fixed(minutes(), 1) + ", step " + std::to_string(outcome_.steps) + ": " +
                 (recent.size() > 0 ? "loss " + fixed(recent.mean(), 3) + ", " : "") + validation);
  }

  [[nodiscard]] nn::WeightFile with_state(nn::WeightFile file) const {
    file.metadata["training.steps"] = std::to_string(outcome_.steps);
    file.metadata["training.seconds"] = std::to_string(std::lround(60 * minutes()));
    for_each_state(
        [&](const std::string& name, const at::Tensor& tensor) { file.tensors[name] = to_matrix(tensor); });
    return file;
  }

  void resume(nn::WeightFile file) {
    naming(options_.checkpoint, [&] {
      file.expect_format(task_.header.text("format"), task_.header.integer("version", 1, INT_MAX));
      outcome_.steps = file.integer("training.steps", 0, INT_MAX);
      earlier_minutes_ = file.integer("training.seconds", 0, INT_MAX) / 60.0;
      for_each_state([&](const std::string& name, const at::Tensor& tensor) {
        // One that is missing was frozen until now.
        if (file.tensors.contains(name))
          tensor.copy_(to_tensor(file.take(name, tensor.size(0), tensor.size(1))));
      });
    });
  }

  const Task& task_;
  const Parameters& parameters_;
  const RunOptions& options_;
  std::vector<at::Tensor> tensors_;
  std::vector<Group> groups_;
  int failed_steps_ = 0;
  Outcome outcome_;
  std::size_t reported_ = 0;
  double earlier_minutes_ = 0;
  Clock::time_point started_ = Clock::now();
};

}  // namespace

nn::WeightFile starting_point(const RunOptions& options) {
  if (std::filesystem::exists(options.checkpoint)) return read_checkpoint(options.checkpoint);
  return options.start_from.empty() ? nn::WeightFile() : nn::WeightFile::read(options.start_from);
}

at::Device prepare(const RunOptions& options) {
  in_range("the time budget in minutes", options.minutes, 1e-3, 1e6);
  in_range("the number of steps", options.max_steps, 1, INT_MAX);
  in_range("the learning rate", options.learning_rate, 1e-7, 0.1);
  in_range("the batch size", options.batch, 1, 4096);
  in_range("the number of passes", options.passes, 1, 256);
  in_range("the number of batches to replay", options.replay, 0, 1000000);
  in_range("the crop in seconds", options.crop_s, 0.25, 30);
  in_range("the weight of absent targets", options.absent_weight, 0, 10);
  in_range("the number of validation cases", options.validation_cases, 2, 100000);
  at::set_num_threads(1);
  at::globalContext().setFloat32MatmulPrecision("medium");
  // Every step frees and allocates the same memory. Keep it, or the kernel clears it each time.
  // With a GPU, all cores make examples, and one arena would put them on one lock.
  const at::Device device(options.device);
  // NOLINTBEGIN(concurrency-mt-unsafe): glibc's takes the allocator's lock
  if (device.is_cpu()) mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  // NOLINTEND(concurrency-mt-unsafe)
  // LibTorch loads CUDA's linear algebra at the first call, and refuses to do so for several threads at once.
  at::linalg_eigh(at::eye(2, device));
  return device;
}

Corpus read_corpus(const DataOptions& data, const RunOptions& options) {
  Corpus corpus({data.speech, data.noise}, {{data.music, data.validation, options.log}});
  options.log(corpus.summary());
  return corpus;
}

Outcome run_task(const Task& task, const Parameters& parameters, const RunOptions& options) {
  return Loop(task, parameters, options).run();
}

}  // namespace earshot::train
