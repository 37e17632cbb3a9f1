#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <chrono>

#include "earshot/core/audio_source.hpp"
#include "earshot/core/error.hpp"

namespace earshot::bindings {

namespace py = pybind11;

using Samples = py::array_t<float, py::array::c_style>;

/// Lets other Python threads run for as long as it lives.
class WithoutGil {
 public:
  WithoutGil() : thread_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { take_gil(); }

  /// A callback for a call on this thread. Ten times a second it runs Python's signal handlers, and tells
  /// `on_progress`, unless that is None. It throws what they raise.
  [[nodiscard]] Progress progress(py::handle on_progress);

 private:
  void take_gil() const noexcept;

  PyThreadState* thread_;
  std::chrono::steady_clock::time_point last_;
};

/// Sets `earshot.Error` as this thread's exception.
void raise_in_python(const Error& error);

/// An array that owns the samples, with the shape (frames,) if `flat`, or else (frames, channels).
Samples to_array(Audio audio, bool flat = true);

}  // namespace earshot::bindings
