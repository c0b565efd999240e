// Tensors from Python numbers, strings, NumPy arrays and nested sequences of them.
#pragma once

#include "tensorflow/python/bindings/boundary.h"

namespace rillflow::python {

// Whether the object stands for a tensor: a tensor, a variable, or anything with a conversion.
bool IsTensorLike(py::handle object);

// Gives no tensor if something tensor-like is inside. The result has `dtype` unless that is
// kInvalid, or `is_hint` and the data does not suit it.
Tensor TensorFromLiteral(py::handle object, DType dtype, bool is_hint);

}  // namespace rillflow::python
