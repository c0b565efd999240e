#include "tensorflow/python/bindings/boundary.h"
#include "tensorflow/python/bindings/interpreter_lock.h"

#include <vector>

namespace rillflow::python {
namespace {

PythonName exception_for("framework.errors", "exception_for");
PythonName dtypes_by_enum("framework.dtypes", "BY_ENUM");
PythonName as_dtype("framework.dtypes", "as_dtype");
PythonName tensor_shape("framework.tensor_shape", "TensorShape");

std::vector<void (*)(py::module_&)>& Binders() {
  static std::vector<void (*)(py::module_&)> binders;
  return binders;
}

PyObject* DimsName() {
  static PyObject* name = PyUnicode_InternFromString("_dims");
  return name;
}

// Messages may quote a user's bytes.
py::object Decode(std::string_view text) {
  return Own(PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace"));
}

void SetError(const Error& error) {
  PyObject* const built_in[] = {nullptr, PyExc_ValueError, PyExc_TypeError, PyExc_LookupError,
                                PyExc_RuntimeError};
  const py::object message = Decode(error.message());
  if (PyObject* exception_class = built_in[static_cast<int>(error.mistake())]) {
    return PyErr_SetObject(exception_class, message.ptr());
  }
  const py::object exception = (*exception_for)(static_cast<int>(error.code()), message);
  PyErr_SetObject(py::type::handle_of(exception).ptr(), exception.ptr());
}

}  // namespace

PyObject* PythonName::Import() {
  const std::string path = StrCat("tensorflow.python.", module_);
  return object_ = py::object(py::module_::import(path.c_str()).attr(name_)).release().ptr();
}

SharedObject::~SharedObject() {
  if (!Py_IsInitialized()) return;
  const InterpreterLock gil;
  Py_DECREF(object_);
}

void Raise(PyObject* exception_class, const std::string& message) {
  PyErr_SetObject(exception_class, Decode(message).ptr());
  throw py::error_already_set();
}

void SetPythonError() {
  try {
    try {
      throw;
    } catch (const Error& error) {
      SetError(error);
    } catch (const std::bad_alloc&) {
      SetError(Error(Code::kResourceExhausted, "out of memory"));
    }
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const py::builtin_exception& error) {
    error.set_error();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

std::string Brief(py::handle object) {
  return py::module_::import("reprlib").attr("repr")(object).cast<std::string>();
}

py::handle DTypeToPython(DType dtype) {
  return PyTuple_GET_ITEM((*dtypes_by_enum).ptr(), static_cast<int>(dtype));
}

DType DTypeFromPython(py::handle object) {
  for (int number = 0; number < kNumDTypes; ++number) {
    if (object.is(DTypeToPython(static_cast<DType>(number)))) return static_cast<DType>(number);
  }
  return DTypeFromNumber((*as_dtype)(object).attr("_type_enum").cast<int>());
}

py::object DimsToPython(const Shape& shape) {
  if (!shape.has_rank()) return py::none();
  py::object dims = Own(PyTuple_New(shape.rank()));
  for (int i = 0; i < shape.rank(); ++i) {
    py::object size = shape[i] < 0 ? py::none() : Own(PyLong_FromLongLong(shape[i]));
    PyTuple_SET_ITEM(dims.ptr(), i, size.release().ptr());
  }
  return dims;
}

py::object ShapeToPython(const Shape& shape) {
  py::object object = Own(tensor_shape.type()->tp_alloc(tensor_shape.type(), 0));
  py::setattr(object, DimsName(), DimsToPython(shape));
  return object;
}

bool IsTensorShape(py::handle object) { return Py_TYPE(object.ptr()) == tensor_shape.type(); }

Shape ShapeFromPython(py::handle object) {
  const py::object dims =
      py::getattr(IsTensorShape(object) ? object : (*tensor_shape)(object), DimsName());
  if (dims.is_none()) return Shape::UnknownRank();
  Shape shape;
  for (py::handle size : dims) {
    shape.dims().push_back(size.is_none() ? kUnknownDim : PyLong_AsLongLong(size.ptr()));
    if (PyErr_Occurred()) throw py::error_already_set();
  }
  return shape;
}

bool AddBinder(void (*bind)(py::module_&)) {
  Binders().push_back(bind);
  return true;
}

}  // namespace rillflow::python

PYBIND11_MODULE(_core, module) {
  pybind11::register_local_exception_translator([](std::exception_ptr exception) {
    try {
      std::rethrow_exception(exception);
    } catch (const std::exception&) {
      rillflow::python::SetPythonError();
    }
  });
  for (auto bind : rillflow::python::Binders()) bind(module);
}
