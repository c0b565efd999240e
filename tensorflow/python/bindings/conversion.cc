#include "tensorflow/python/bindings/conversion.h"

#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/python/bindings/literals.h"
#include "tensorflow/python/bindings/numpy_arrays.h"

namespace rillflow::python {
namespace {

PythonName resource_variable("variables.resource_variable", "ResourceVariable");
PythonName convert_object("framework.conversion", "convert_object");

Value ReadVariable(py::handle variable, const Value& handle) {
  static const OpDef& read = GetOp("ReadVariableOp");
  static PyObject* dtype_name = PyUnicode_InternFromString("_dtype");
  return Apply(read, {handle}, {{"dtype", DTypeFromPython(py::getattr(variable, dtype_name))}})[0];
}

// Stacks a sequence that holds tensors. All items take the dtype that is required, if one is, and
// otherwise plain data takes that of the first tensor.
class Packer {
 public:
  Packer(DType dtype, bool is_hint)
      : dtype_(dtype), is_hint_(is_hint), casts_(!is_hint && dtype != DType::kInvalid) {}

  Value Pack(py::handle sequence, int depth = 0) {
    if (depth >= kMaxRank)
      Raise(PyExc_ValueError, StrCat("A tensor has at most ", kMaxRank, " axes."));
    const py::tuple items(py::reinterpret_borrow<py::object>(sequence));
    Values rows;
    bool has_tensor = false;
    for (py::handle item : items) {
      const bool is_sequence = PyList_Check(item.ptr()) || PyTuple_Check(item.ptr());
      Value row = TensorLikeToValue(item);
      if (!row && is_sequence) row = Pack(item, depth + 1);
      if (row && casts_) row = Cast(row, dtype_);
      if (row && !std::exchange(has_tensor, true)) dtype_ = row.dtype(), is_hint_ = false;
      rows.push_back(std::move(row));
    }
    if (!has_tensor) return {};
    for (int i = 0; i < rows.size(); ++i) {
      if (!rows[i]) rows[i] = ToValue(items[i], dtype_, is_hint_);
    }
    return Apply(GetOp("Pack"), rows, {}, "packed")[0];
  }

 private:
  DType dtype_;
  bool is_hint_;
  bool casts_;
};

// convert(value, dtype, dtype_hint, name)
PyObject* Convert(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  return Guard([&] {
    if (count != 4) Raise(PyExc_TypeError, "convert takes four arguments.");
    const py::handle object = arguments[0], name = arguments[3];
    const DType dtype = DTypeFromPython(arguments[1]);
    const bool is_hint = dtype == DType::kInvalid;
    const py::object tensor =
        IsTensor(object) ? py::reinterpret_borrow<py::object>(object)
                         : Wrap(ToValue(object, is_hint ? DTypeFromPython(arguments[2]) : dtype,
                                        is_hint, name.is_none() ? "" : TextOf(name)));
    if (!is_hint && Unwrap(tensor).dtype() != dtype) {
      Raise(PyExc_ValueError, StrCat("Tensor conversion requested dtype ", dtype,
                                     " for Tensor with dtype ", Unwrap(tensor).dtype(),
                                     " and shape ", Unwrap(tensor).shape(), ". Use tf.cast."));
    }
    return tensor;
  });
}

PyMethodDef functions[] = {{"convert", _PyCFunction_CAST(Convert), METH_FASTCALL}, {}};

RF_BINDINGS(Conversion) {
  if (PyModule_AddFunctions(module.ptr(), functions) < 0) throw py::error_already_set();
}

}  // namespace

Value VariableHandle(py::handle object) {
  static PyObject* name = PyUnicode_InternFromString("_handle");
  if (Py_TYPE(object.ptr()) != resource_variable.type()) return {};
  return ToValue(py::getattr(object, name));
}

Value TensorLikeToValue(py::handle object, DType dtype) {
  if (IsTensor(object)) return Unwrap(object);
  if (const Value handle = VariableHandle(object)) return ReadVariable(object, handle);
  if (!IsTensorLike(object)) return {};
  const py::object tensor = (*convert_object)(object, DTypeToPython(dtype));
  if (!IsTensor(tensor)) {
    Raise(PyExc_RuntimeError, StrCat("The conversion of ", Brief(object), " gave ", Brief(tensor),
                                     ", which is not a tensor."));
  }
  return Unwrap(tensor);
}

Value ToValue(py::handle object, DType dtype, bool is_hint, std::string_view name) {
  if (Value value = TensorLikeToValue(object, is_hint ? DType::kInvalid : dtype)) return value;
  if (Tensor tensor = TensorFromLiteral(object, dtype, is_hint))
    return Constant(std::move(tensor), name);
  Value packed = Packer(dtype, is_hint).Pack(object);
  if (!packed)
    Raise(PyExc_ValueError, StrCat("Cannot pack the tensors in ", Brief(object), ". Use lists."));
  return packed;
}

}  // namespace rillflow::python
