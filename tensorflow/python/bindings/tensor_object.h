// The native bases of tf.Tensor and tf.Variable. They use type slots, which cost a tenth of what a
// pybind11 class does.
#pragma once

#include "tensorflow/core/runtime/value.h"
#include "tensorflow/python/bindings/boundary.h"

namespace rillflow::python {

struct TensorObject {
  PyObject_HEAD Value value;
  PyObject* dict;
  PyObject* weak_references;
};

// Has the operators and no data. Whatever derives from it is converted when one is used.
extern PyTypeObject* operand_type;
extern PyTypeObject* tensor_type;

inline bool IsTensor(py::handle object) {
  PyTypeObject* type = Py_TYPE(object.ptr());
  // EagerTensor and SymbolicTensor derive from Tensor, which derives from the native base.
  return type->tp_base &&
         (type->tp_base->tp_base == tensor_type || PyType_IsSubtype(type, tensor_type));
}

// `object` must be a tensor.
inline const Value& Unwrap(py::handle object) {
  return reinterpret_cast<TensorObject*>(object.ptr())->value;
}

// An EagerTensor or a SymbolicTensor, or None for an absent value.
py::object Wrap(Value value);
py::object WrapList(ValueSpan values);

// A tensor's data in host memory. Throws for a symbolic one.
Tensor HostTensor(const Value& value);

// Defined with the operators.
PyTypeObject* MakeOperandType();
PyObject* Subscript(PyObject* tensor, PyObject* key);

}  // namespace rillflow::python
