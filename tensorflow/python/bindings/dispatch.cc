// The test that each call of a function with handlers makes. See framework/dispatch.py.
#include <algorithm>

#include "tensorflow/python/bindings/conversion.h"

namespace rillflow::python {
namespace {

std::span<PyObject*> ItemsOf(PyObject* sequence) {
  return {PySequence_Fast_ITEMS(sequence), static_cast<size_t>(PySequence_Fast_GET_SIZE(sequence))};
}

bool IsOrListsInstance(PyObject* value, PyTypeObject* kind) {
  const auto is_instance = [&](PyObject* item) { return PyObject_TypeCheck(item, kind); };
  if (is_instance(value)) return true;
  return (PyList_Check(value) || PyTuple_Check(value)) &&
         std::ranges::any_of(ItemsOf(value), is_instance);
}

// passes_instance(args, kwargs, kind)
PyObject* PassesInstance(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  if (count != 3 || !PyTuple_Check(arguments[0]) || !PyDict_Check(arguments[1]) ||
      !PyType_Check(arguments[2])) {
    return PyErr_Format(PyExc_TypeError, "passes_instance takes a tuple, a dict and a class.");
  }
  auto* const kind = reinterpret_cast<PyTypeObject*>(arguments[2]);
  for (PyObject* value : ItemsOf(arguments[0])) {
    if (IsOrListsInstance(value, kind)) Py_RETURN_TRUE;
  }
  PyObject* value;
  for (Py_ssize_t position = 0; PyDict_Next(arguments[1], &position, nullptr, &value);) {
    if (IsOrListsInstance(value, kind)) Py_RETURN_TRUE;
  }
  Py_RETURN_FALSE;
}

PyMethodDef dispatch_functions[] = {
    {"passes_instance", _PyCFunction_CAST(PassesInstance), METH_FASTCALL}, {}};

RF_BINDINGS(Dispatching) {
  if (PyModule_AddFunctions(module.ptr(), dispatch_functions) < 0) throw py::error_already_set();
}

}  // namespace
}  // namespace rillflow::python
