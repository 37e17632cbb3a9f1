#include "bindings/python/interpreter.hpp"

#include <unistd.h>

namespace earshot::bindings {

void WithoutGil::take_gil() const noexcept {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // The interpreter is exiting, and ends this daemon thread by unwinding it, which would abort the process.
    while (true) pause();
  }
}

Progress WithoutGil::progress(py::handle on_progress) {
  // Beside a busy thread it takes 5 ms to get the GIL, so this must be rare.
  static constexpr std::chrono::milliseconds kInterval(100);
  last_ = std::chrono::steady_clock::now();
  return [this, on_progress](double share) {
    if (std::chrono::steady_clock::now() - last_ < kInterval) return true;
    take_gil();
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (!on_progress.is_none()) on_progress(share);
    } catch (const std::exception&) {
      PyEval_SaveThread();
      throw;
    }
    PyEval_SaveThread();
    last_ = std::chrono::steady_clock::now();
    return true;
  };
}

void raise_in_python(const Error& error) {
  // It may hold the name of a file, which need not be UTF-8.
  const py::object message = py::bytes(error.what()).attr("decode")("utf-8", "replace");
  PyErr_SetObject(py::module_::import("earshot._native").attr("Error").ptr(), message.ptr());
}

Samples to_array(Audio audio, bool flat) {
  std::vector<py::ssize_t> shape{audio.frames()};
  if (!flat) shape.push_back(audio.format.channels);
  auto owned = std::make_unique<Audio>(std::move(audio));
  const py::capsule owner(owned.get(), [](void* held) { delete static_cast<Audio*>(held); });
  return Samples(shape, owned.release()->samples.data(), owner);
}

}  // namespace earshot::bindings
