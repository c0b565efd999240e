// Tensors to and from NumPy.
#pragma once

#include "tensorflow/python/bindings/boundary.h"

namespace rillflow::python {

bool IsNumpyArray(py::handle object);
bool IsNumpyScalar(py::handle object);

// Of an array or a scalar. An array of objects counts as strings. Throws if there is no such dtype.
DType NumpyDType(py::handle object);
// Of an array.
Shape NumpyShape(py::handle array);

// A copy of an array or a scalar. Numbers are cast to `dtype`, unless it is kInvalid.
Tensor TensorFromNumpy(py::handle object, DType dtype);

// With `copy`, what Tensor.numpy() gives: a new array, or a scalar for rank 0. Without, a read-only
// array that shares the memory where the dtype allows.
py::object TensorToNumpy(const Tensor& tensor, bool copy);

// The bytes of a str, as UTF-8, or of a bytes object. They last as long as the object.
std::string_view TextOf(py::handle text);

}  // namespace rillflow::python
