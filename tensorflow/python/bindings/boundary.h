// What every binding needs to cross between Python and the core: errors, dtypes and shapes.
#pragma once

#include <pybind11/pybind11.h>

#include "tensorflow/core/framework/shape.h"
#include "tensorflow/core/framework/tensor.h"

namespace rillflow::python {

namespace py = pybind11;

// An attribute of a module of this package, imported on first use and kept for good.
class PythonName {
 public:
  constexpr PythonName(const char* module, const char* name) : module_(module), name_(name) {}

  py::handle operator*() { return object_ ? object_ : Import(); }
  PyTypeObject* type() { return reinterpret_cast<PyTypeObject*>((**this).ptr()); }

 private:
  PyObject* Import();

  const char* module_;
  const char* name_;
  PyObject* object_ = nullptr;
};

// Takes over a new reference from the C API, or throws the error that null stands for.
inline py::object Own(PyObject* object) {
  if (!object) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

// A reference that the core may drop on any thread, with or without the GIL.
class SharedObject {
 public:
  explicit SharedObject(py::object object) : object_(object.release().ptr()) {}
  SharedObject(const SharedObject&) = delete;
  ~SharedObject();

  py::handle operator*() const { return object_; }

 private:
  PyObject* object_;
};

[[noreturn]] void Raise(PyObject* exception_class, const std::string& message);

// Sets the Python error that stands for the exception being handled.
void SetPythonError();

// Runs the body of a type slot, which must not let an exception out.
template <typename Body>
PyObject* Guard(const Body& body) {
  try {
    return py::object(body()).release().ptr();
  } catch (const std::exception&) {
    SetPythonError();
    return nullptr;
  }
}

// The object's repr, cut short, for a message.
std::string Brief(py::handle object);

py::handle DTypeToPython(DType dtype);
// Takes whatever tf.as_dtype does. None is kInvalid.
DType DTypeFromPython(py::handle object);

// A tuple of ints and Nones, or None for an unknown rank.
py::object DimsToPython(const Shape& shape);
py::object ShapeToPython(const Shape& shape);
bool IsTensorShape(py::handle object);
// Takes whatever tf.TensorShape does.
Shape ShapeFromPython(py::handle object);

// Opens a block that adds to `module`, the extension, as it is imported.
#define RF_BINDINGS(name)                                                            \
  static void Bind##name(::pybind11::module_& module);                               \
  static const bool k##name##Registered = ::rillflow::python::AddBinder(Bind##name); \
  static void Bind##name(::pybind11::module_& module)

bool AddBinder(void (*bind)(py::module_&));

}  // namespace rillflow::python
