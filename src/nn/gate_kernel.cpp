#include "nn/gate_kernel.hpp"

#include "core/simd/lanes.hpp"

namespace earshot::nn {
namespace {

/// The filters of some channels.
class Taps {
 public:
  Taps(const Gate& gate, Index first, Index count)
      : first_(first),
        count_(count),
        before_(load(gate.taps + first, count)),
        now_(load(gate.taps + 2 * gate.channels + first, count)),
        after_(load(gate.taps + 4 * gate.channels + first, count)) {}

  Floats operator()(const float* const* rows) const {
    return load(rows[0] + first_, count_) * before_ + load(rows[1] + first_, count_) * now_ +
           load(rows[2] + first_, count_) * after_;
  }

 private:
  Index first_;
  Index count_;
  Floats before_;
  Floats now_;
  Floats after_;
};

[[gnu::always_inline]] inline void run_channels(Gate gate, Index first, Index count) {
  const Taps opening(gate, first, count);
  const Taps passing(gate, gate.channels + first, count);
  for (Index step = 0; step < gate.steps; ++step) {
    const float* const* rows = gate.inputs + 3 * step;
    store(larger(opening(rows), Floats{}) * passing(rows), gate.output + step * gate.channels + first, count);
  }
}

}  // namespace

template <>
void GateKernel<kIsa>::run(const Gate& gate) {
  Index first = 0;
  for (; first + kLanes <= gate.channels; first += kLanes) run_channels(gate, first, kLanes);
  if (first < gate.channels) run_channels(gate, first, gate.channels - first);
}

}  // namespace earshot::nn
