// Any Python object to a Value.
#pragma once

#include "tensorflow/python/bindings/tensor_object.h"

namespace rillflow::python {

// Data takes `dtype` (unless that is kInvalid, or `is_hint` and it does not suit). A tensor or a
// variable keeps its own dtype, which the caller must check.
Value ToValue(py::handle object, DType dtype = DType::kInvalid, bool is_hint = false,
              std::string_view name = {});

// The handle of a plain tf.Variable. No value for anything else, subclasses included.
Value VariableHandle(py::handle object);

// ToValue if the object is tensor-like, and otherwise no value.
Value TensorLikeToValue(py::handle object, DType dtype = DType::kInvalid);

}  // namespace rillflow::python
