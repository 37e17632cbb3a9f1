#include "bindings/python/stream.hpp"

#include <pybind11/stl.h>

#include <atomic>
#include <cstring>
#include <mutex>

#include "earshot/enhance/enhancer.hpp"

namespace earshot::bindings {
namespace {

/// Unlike the constructors of `Samples`, this allocates nothing but the array.
Samples empty_like(const Samples& array) {
  const auto& numpy = py::detail::npy_api::get();
  PyObject* made = numpy.PyArray_NewFromDescr_(numpy.PyArray_Type_, array.dtype().release().ptr(),
                                               static_cast<int>(array.ndim()), array.shape(), nullptr,
                                               nullptr, 0, nullptr);
  if (made == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<Samples>(made);
}

/// An enhancer whose calls release the GIL. Those from several threads take turns.
class Stream {
 public:
  Stream(AudioFormat format, const enhance::Options& options);

  Samples process(py::handle block);
  void reset();
  void set_max_attenuation_db(float decibels);

  [[nodiscard]] const enhance::Enhancer& enhancer() const { return enhancer_; }
  [[nodiscard]] std::optional<float> speech_probability() const;

 private:
  std::mutex mutex_;
  enhance::Enhancer enhancer_;
  int channels_;
  std::atomic<float> speech_probability_ = 0;
  enhance::SpeechSink on_speech_;
};

Stream::Stream(AudioFormat format, const enhance::Options& options)
    : enhancer_(format, options), channels_(format.channels) {
  if (options.method != enhance::Method::kNeural) return;
  on_speech_ = [this](float probability) {
    speech_probability_.store(probability, std::memory_order_relaxed);
  };
}

Samples Stream::process(py::handle block) {
  const auto input = py::reinterpret_borrow<Samples>(
      Samples::check_(block) ? py::reinterpret_borrow<py::object>(block)
                             : py::module_::import("earshot._audio").attr("as_samples")(block));
  if (input.ndim() == 2 ? input.shape(1) != channels_ : input.ndim() != 1 || channels_ != 1) {
    throw Error("the block has the shape " + std::string(py::str(input.attr("shape"))) + "; it must be " +
                (channels_ == 1 ? "(frames,) or " : "") + "(frames, " + std::to_string(channels_) + ")");
  }
  Samples output = empty_like(input);
  const std::span samples(output.mutable_data(), output.size());
  std::memcpy(samples.data(), input.data(), samples.size_bytes());
  {
    const WithoutGil released;
    const std::scoped_lock lock(mutex_);
    enhancer_.process(samples, samples, on_speech_);
  }
  return output;
}

void Stream::reset() {
  const WithoutGil released;
  const std::scoped_lock lock(mutex_);
  enhancer_.reset();
  speech_probability_ = 0;
}

void Stream::set_max_attenuation_db(float decibels) {
  const WithoutGil released;
  const std::scoped_lock lock(mutex_);
  enhancer_.set_max_attenuation_db(decibels);
}

std::optional<float> Stream::speech_probability() const {
  return on_speech_ ? std::optional(speech_probability_.load()) : std::nullopt;
}

/// A block may be only 7 µs of work, so this goes around pybind11's dispatcher, which is slow beside that.
PyObject* process(PyObject* self, PyObject* block) {
  try {
    return py::cast<Stream&>(self).process(block).release().ptr();
  } catch (const Error& error) {
    raise_in_python(error);
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

}  // namespace

void bind_stream(py::module_& module) {
  py::class_<Stream> type(module, "Stream");
  type.def(py::init([](int rate_hz, int channels, const enhance::Options& options) {
        return std::make_unique<Stream>(AudioFormat{rate_hz, channels}, options);
      }))
      .def("reset", &Stream::reset, "Forgets the audio so far, as after a seek.")
      .def("set_max_attenuation_db", &Stream::set_max_attenuation_db, "Glides to a strength from 0 to 60.")
      .def_property_readonly("latency_frames",
                             [](const Stream& stream) { return stream.enhancer().latency_frames(); })
      .def_property_readonly("hop_frames",
                             [](const Stream& stream) { return stream.enhancer().hop_frames(); })
      .def_property_readonly(
          "speech_probability", &Stream::speech_probability,
          "That someone spoke in the last 32 ms of input; None unless the method is neural.");
  static PyMethodDef method{"process", process, METH_O,
                            "process($self, block, /)\n--\n\n"
                            "Takes any number of frames and gives as many, latency_frames late."};
  type.attr("process") = py::reinterpret_steal<py::object>(
      PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method));
}

}  // namespace earshot::bindings
