#include "tensorflow/python/bindings/numpy_arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include "numpy/arrayobject.h"
#include "tensorflow/core/kernels/cpu/elementwise/cast.h"

namespace rillflow::python {
namespace {

PyArrayObject* AsArray(py::handle object) { return reinterpret_cast<PyArrayObject*>(object.ptr()); }

// The integer type that stores a quantized one. Any other dtype is its own.
DType StorageOf(DType dtype) {
  return kQuantized.contains(dtype) ? DTypeFromName(DTypeName(dtype).substr(1)) : dtype;
}

PyArray_Descr* NewDescriptor(DType dtype) {
  static PyArray_Descr* known[kNumDTypes];
  PyArray_Descr*& descriptor = known[static_cast<int>(dtype)];
  if (!descriptor &&
      !PyArray_DescrConverter(DTypeToPython(StorageOf(dtype)).attr("as_numpy_dtype").ptr(),
                              &descriptor)) {
    throw py::error_already_set();
  }
  Py_INCREF(descriptor);
  return descriptor;
}

DType DTypeOfDescriptor(PyArray_Descr* descriptor) {
  static DType known[NPY_NTYPES_LEGACY];
  const int number = descriptor->type_num;
  const bool is_fixed = number >= 0 && number < NPY_NTYPES_LEGACY && number != NPY_VOID;
  if (is_fixed && known[number] != DType::kInvalid) return known[number];
  const py::handle object(reinterpret_cast<PyObject*>(descriptor));
  try {
    const DType dtype = DTypeFromPython(object);
    return is_fixed ? known[number] = dtype : dtype;
  } catch (const py::error_already_set& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    Raise(PyExc_ValueError,
          StrCat("Failed to convert a NumPy array to a Tensor: no TensorFlow dtype matches ",
                 Brief(object), "."));
  }
}

// The array itself if it is already dense, aligned and in the machine's byte order.
py::object Contiguous(py::handle object) {
  if (IsNumpyArray(object) && PyArray_ISCARRAY_RO(AsArray(object))) {
    return py::reinterpret_borrow<py::object>(object);
  }
  return Own(PyArray_CheckFromAny(object.ptr(), nullptr, 0, 0,
                                  NPY_ARRAY_CARRAY_RO | NPY_ARRAY_NOTSWAPPED, nullptr));
}

void CopyStrings(PyArrayObject* array, const Tensor& tensor) {
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const py::object item =
        Own(PyArray_GETITEM(array, PyArray_BYTES(array) + i * PyArray_ITEMSIZE(array)));
    if (!PyUnicode_Check(item.ptr()) && !PyBytes_Check(item.ptr())) {
      Raise(
          PyExc_ValueError,
          StrCat("Failed to convert a NumPy array to a Tensor: an array of objects must hold only "
                 "strings, but element ",
                 i, " is ", Brief(item), " of type ", Py_TYPE(item.ptr())->tp_name, "."));
    }
    tensor.mutable_data<std::string>()[i] = TextOf(item);
  }
}

py::object NewArray(const Tensor& tensor, void* read_only_data) {
  return Own(PyArray_NewFromDescr(&PyArray_Type, NewDescriptor(tensor.dtype()), tensor.rank(),
                                  tensor.shape().dims().data(), nullptr, read_only_data, 0,
                                  nullptr));
}

RF_BINDINGS(Numpy) {
  if (_import_array() < 0) throw py::error_already_set();
}

}  // namespace

bool IsNumpyArray(py::handle object) { return PyArray_Check(object.ptr()); }
bool IsNumpyScalar(py::handle object) { return PyArray_IsScalar(object.ptr(), Generic); }

DType NumpyDType(py::handle object) {
  if (IsNumpyArray(object)) return DTypeOfDescriptor(PyArray_DESCR(AsArray(object)));
  const py::object descriptor =
      Own(reinterpret_cast<PyObject*>(PyArray_DescrFromScalar(object.ptr())));
  return DTypeOfDescriptor(reinterpret_cast<PyArray_Descr*>(descriptor.ptr()));
}

Shape NumpyShape(py::handle array) {
  return Shape(IntSpan(PyArray_DIMS(AsArray(array)), PyArray_NDIM(AsArray(array))));
}

Tensor TensorFromNumpy(py::handle object, DType dtype) {
  const DType from = NumpyDType(object);
  if (dtype == DType::kInvalid) dtype = from;
  // The tensor comes first: a broadcast array may stand for more memory than there is.
  Tensor tensor(dtype, IsNumpyArray(object) ? NumpyShape(object) : Shape());
  if (tensor.size() == 0) return tensor;
  if (from != dtype && !(kPlainData.contains(from) && kPlainData.contains(dtype))) {
    Raise(PyExc_TypeError,
          StrCat("Cannot convert a NumPy array of ", from, " to a tensor of dtype ", dtype, "."));
  }
  const py::object dense = Contiguous(object);
  const void* data = PyArray_DATA(AsArray(dense));
  if (dtype == DType::kString) {
    CopyStrings(AsArray(dense), tensor);
  } else if (StorageOf(from) == StorageOf(dtype)) {
    CopyElements(dtype, data, tensor.mutable_data(), tensor.size());
  } else {
    CastElements(StorageOf(from), data, StorageOf(dtype), tensor.mutable_data(), tensor.size());
  }
  return tensor;
}

py::object TensorToNumpy(const Tensor& tensor, bool copy) {
  RF_REQUIRE(!kObjects.contains(tensor.dtype()), "a tensor of dtype ", tensor.dtype(),
             " has no NumPy form");
  const bool is_string = tensor.dtype() == DType::kString;
  if (!copy && !is_string) {
    py::object view = NewArray(tensor, tensor.mutable_data());
    py::capsule owner(new Tensor(tensor), [](void* held) { delete static_cast<Tensor*>(held); });
    if (PyArray_SetBaseObject(AsArray(view), owner.release().ptr()) < 0)
      throw py::error_already_set();
    return view;
  }
  py::object array = NewArray(tensor, nullptr);
  void* data = PyArray_DATA(AsArray(array));
  if (is_string) {
    for (int64_t i = 0; i < tensor.size(); ++i) {
      Py_XSETREF(static_cast<PyObject**>(data)[i],
                 py::bytes(tensor.data<std::string>()[i]).release().ptr());
    }
  } else {
    CopyElements(tensor.dtype(), tensor.data(), data, tensor.size());
  }
  return copy ? Own(PyArray_Return(AsArray(array.release()))) : array;
}

std::string_view TextOf(py::handle text) {
  if (PyBytes_Check(text.ptr())) {
    return {PyBytes_AS_STRING(text.ptr()), static_cast<size_t>(PyBytes_GET_SIZE(text.ptr()))};
  }
  if (!PyUnicode_Check(text.ptr()))
    Raise(PyExc_TypeError, StrCat("Expected a string, but got ", Brief(text), "."));
  Py_ssize_t size;
  const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (!data) throw py::error_already_set();
  return {data, static_cast<size_t>(size)};
}

}  // namespace rillflow::python
