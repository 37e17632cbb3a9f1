#include "train/loop.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/stack.h>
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
#include "train/soap.hpp"

namespace earshot::train {
namespace {

using Clock = std::chrono::steady_clock;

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
    for (const auto& [name, tensor] : parameters.tensors()) {
      if (task.relative_rate(name) == 0) {
        tensor.requires_grad_(false);
        continue;
      }
      tensors_.push_back(tensor);
      slots_.push_back({name, task.relative_rate(name), Soap(tensor)});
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
    OrderedWork preparing(options_.threads);
    auto next_batch = std::uint64_t{1} * outcome_.steps * options_.passes;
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
  struct Slot {
    std::string name;
    double relative_rate;
    Soap optimiser;
  };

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
      gradients[pass] = torch::autograd::grad({loss}, tensors_, {}, false, false, true);
      losses[pass] = loss.detach();
    });
    std::vector<at::Tensor> energies(slots_.size(), losses[0].new_zeros({}));
    on_workers(slots_.size(), [&](std::size_t slot) {
      at::Tensor& sum = gradients[0][slot];
      if (!sum.defined()) return;
      for (std::size_t pass = 1; pass < gradients.size(); ++pass)
        sum = pass == 1 ? sum.add(gradients[pass][slot]) : sum.add_(gradients[pass][slot]);
      energies[slot] = sum.flatten().dot(sum.flatten());
    });
    const Matrix totals = to_matrix(at::stack({at::stack(losses).mean(), at::stack(energies).sum().sqrt()}));
    const double norm = totals(1);
    if (!std::isfinite(norm))
      fail("training diverged at step ", outcome_.steps, "; resume it at a lower learning rate");

    // Every step's gradient gets the same norm, so that no odd batch throws the optimiser's averages off.
    const double rate = learning_rate();
    on_workers(slots_.size(), [&](std::size_t slot) {
      if (!gradients[0][slot].defined()) return;
      slots_[slot].optimiser.update(gradients[0][slot].div(norm + 1e-12), rate * slots_[slot].relative_rate,
                                    outcome_.steps);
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
    for (const Slot& slot : slots_) {
      for (const auto& [part, tensor] : slot.optimiser.state())
        file.tensors["training." + slot.name + "." + part] = to_matrix(tensor);
    }
    return file;
  }

  void resume(nn::WeightFile file) {
    naming(options_.checkpoint, [&] {
      file.expect_format(task_.header.text("format"), task_.header.integer("version", 1, INT_MAX));
      outcome_.steps = file.integer("training.steps", 0, INT_MAX);
      earlier_minutes_ = file.integer("training.seconds", 0, INT_MAX) / 60.0;
      for (const Slot& slot : slots_) {
        if (!file.tensors.contains("training." + slot.name + ".mean")) continue;  // it was frozen until now
        for (const auto& [part, tensor] : slot.optimiser.state()) {
          tensor.copy_(
              to_tensor(file.take("training." + slot.name + "." + part, tensor.size(0), tensor.size(1))));
        }
      }
    });
  }

  const Task& task_;
  const Parameters& parameters_;
  const RunOptions& options_;
  std::vector<at::Tensor> tensors_;
  std::vector<Slot> slots_;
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
  in_range("the crop in seconds", options.crop_s, 0.25, 30);
  in_range("the weight of absent targets", options.absent_weight, 0, 10);
  in_range("the number of validation cases", options.validation_cases, 2, 100000);
  at::set_num_threads(1);
  at::globalContext().setFloat32MatmulPrecision("medium");
  // Every step frees and allocates the same memory. Keep it, or the kernel clears it each time.
  // With a GPU, all cores make examples, and one arena would put them on one lock.
  const at::Device device(options.device);
  if (device.is_cpu()) mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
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
