#pragma once

#include "bindings/python/interpreter.hpp"

namespace earshot::bindings {

/// Adds the class `Stream`, from which `earshot.Enhancer` derives.
void bind_stream(py::module_& module);

}  // namespace earshot::bindings
