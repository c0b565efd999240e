#include "tensorflow/python/bindings/literals.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/python/bindings/numpy_arrays.h"
#include "tensorflow/python/bindings/tensor_object.h"

namespace rillflow::python {
namespace {

PythonName converter_for("framework.conversion", "converter_for");
PythonName as_plain_data("framework.conversion", "as_plain_data");

// Data of one kind fits the dtypes of that kind and of the later numeric ones.
enum Kind { kBoolean, kInteger, kFloat, kComplexNumber, kText, kNoKind };

Kind KindOf(DType dtype) {
  if (dtype == DType::kBool) return kBoolean;
  if ((kIntegers | kQuantized).contains(dtype)) return kInteger;
  if (kFloating.contains(dtype)) return kFloat;
  if (kComplex.contains(dtype)) return kComplexNumber;
  return dtype == DType::kString ? kText : kNoKind;
}

Kind KindOfPython(PyObject* object) {
  if (PyFloat_CheckExact(object)) return kFloat;
  if (PyLong_Check(object)) return PyBool_Check(object) ? kBoolean : kInteger;
  if (PyUnicode_Check(object) || PyBytes_Check(object)) return kText;
  return PyComplex_CheckExact(object) ? kComplexNumber : kNoKind;
}

bool IsNumpy(py::handle object) { return IsNumpyArray(object) || IsNumpyScalar(object); }

template <typename T>
T IntegerElement(PyObject* number) {
  const py::object integer = PyLong_Check(number) ? py::reinterpret_borrow<py::object>(number)
                                                  : Own(PyNumber_Long(number));
  int overflow;
  const long long value = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (!overflow && std::in_range<T>(value)) return value;
  if (std::is_same_v<T, uint64_t> && overflow > 0) {
    const unsigned long long large = PyLong_AsUnsignedLongLong(integer.ptr());
    if (!PyErr_Occurred()) return large;
    PyErr_Clear();
  }
  Raise(PyExc_OverflowError, StrCat("The integer ", Brief(integer), " is out of range for ",
                                    std::is_signed_v<T> ? "int" : "uint", 8 * sizeof(T), "."));
}

template <typename T>
T Element(PyObject* object) {
  if constexpr (std::is_same_v<T, std::string>) {
    return std::string(TextOf(object));
  } else if constexpr (std::is_same_v<T, bool>) {
    return PyObject_IsTrue(object) > 0;
  } else if constexpr (std::is_integral_v<T>) {
    return IntegerElement<T>(object);
  } else {
    const Py_complex value =
        kIsComplex<T> ? PyComplex_AsCComplex(object) : Py_complex{PyFloat_AsDouble(object), 0};
    if (value.real == -1 && PyErr_Occurred()) throw py::error_already_set();
    return ConvertElement<T>(Complex128(value.real, value.imag));
  }
}

// The scalars and arrays of a nested sequence, in order, and the shape that they make.
class Literal {
 public:
  // False if something tensor-like is inside.
  bool Gather(py::handle object, int depth = 0) {
    PyObject* pointer = object.ptr();
    if (const Kind kind = KindOfPython(pointer); kind != kNoKind)
      return AddLeaf(object, kind, depth);
    if (PyList_CheckExact(pointer) || PyTuple_CheckExact(pointer))
      return GatherItems(object, depth);
    if (!IsNumpy(object)) return !IsTensorLike(object) && Gather((*as_plain_data)(object), depth);
    if (IsNumpyArray(object)) {
      const Shape shape = NumpyShape(object);
      for (int64_t size : shape.dims()) NoteSize(depth++, size);
    }
    const DType dtype = NumpyDType(object);
    if (kInexact.contains(dtype) && DTypeSize(dtype) > DTypeSize(widest_numpy_))
      widest_numpy_ = dtype;
    return AddLeaf(object, KindOf(dtype), depth);
  }

  bool Fits(DType dtype) const {
    const Kind target = KindOf(dtype);
    if (target == kNoKind || kinds_ == 0) return target != kNoKind;
    return target == kText ? kinds_ == 1u << kText : kinds_ >> (target + 1) == 0;
  }

  Tensor Build(DType dtype) const {
    Tensor tensor(dtype, shape_);
    VisitDType<kPlainData | DType::kString>(dtype, [&]<typename T>() {
      T* next = tensor.mutable_data<T>();
      const T* end = next + tensor.size();
      for (const py::object& leaf : leaves_) {
        if (!IsNumpyArray(leaf)) {
          *next++ = Element<T>(leaf.ptr());
          continue;
        }
        const Tensor block = TensorFromNumpy(leaf, dtype);
        if (block.size() > end - next) RaiseRagged();
        CopyElements(dtype, block.data(), next, block.size());
        next += block.size();
      }
    });
    return tensor;
  }

  Tensor BuildAsInferred() const {
    constexpr unsigned kNumbers = 1u << kInteger | 1u << kFloat | 1u << kComplexNumber;
    if (kinds_ == 1u << kBoolean) return Build(DType::kBool);
    if (kinds_ == 1u << kText) return Build(DType::kString);
    if (kinds_ & ~kNumbers) {
      Raise(PyExc_ValueError,
            "Can't convert Python sequence with mixed types to Tensor: it must hold "
            "only numbers, only booleans or only strings.");
    }
    if (kinds_ >> kComplexNumber) {
      return Build(widest_numpy_ == DType::kComplex64 ? widest_numpy_ : DType::kComplex128);
    }
    if (kinds_ == 1u << kInteger) return BuildIntegers();
    if (widest_numpy_ != DType::kInvalid) return Build(widest_numpy_);
    for (const py::object& leaf : leaves_) {
      const double value = PyFloat_CheckExact(leaf.ptr()) ? PyFloat_AS_DOUBLE(leaf.ptr()) : 0;
      if (std::isfinite(value) && std::isinf(static_cast<float>(value))) {
        Raise(PyExc_ValueError,
              StrCat(value, " is out of range for float32. Pass dtype=tf.float64."));
      }
    }
    return Build(DType::kFloat32);
  }

 private:
  [[noreturn]] static void RaiseRagged() {
    Raise(PyExc_ValueError,
          "Can't convert non-rectangular Python sequence to Tensor: its rows "
          "differ in length or depth.");
  }

  void NoteSize(int depth, int64_t size) {
    if (depth >= kMaxRank)
      Raise(PyExc_ValueError, StrCat("A tensor has at most ", kMaxRank, " axes."));
    if (depth == shape_.rank() && !is_rank_settled_) shape_.dims().push_back(size);
    if (depth >= shape_.rank() || shape_[depth] != size) RaiseRagged();
  }

  bool GatherItems(py::handle sequence, int depth) {
    const Py_ssize_t size = PySequence_Fast_GET_SIZE(sequence.ptr());
    NoteSize(depth, size);
    for (Py_ssize_t i = 0; i < size; ++i) {
      // Looking at an item may run Python code, which could shorten the list.
      if (!Gather(Own(PySequence_GetItem(sequence.ptr(), i)), depth + 1)) return false;
    }
    return true;
  }

  bool AddLeaf(py::handle leaf, Kind kind, int depth) {
    if (depth != shape_.rank()) RaiseRagged();
    is_rank_settled_ = true;
    kinds_ |= 1u << kind;
    leaves_.push_back(py::reinterpret_borrow<py::object>(leaf));
    return true;
  }

  // int32 if all fit, and otherwise int64.
  Tensor BuildIntegers() const {
    Tensor wide;
    try {
      wide = Build(DType::kInt64);
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_OverflowError)) throw;
      Raise(PyExc_ValueError, py::str(error.value()));
    }
    const IntSpan values(wide.data<int64_t>(), wide.size());
    if (!std::ranges::all_of(values, std::in_range<int32_t, int64_t>)) return wide;
    Tensor narrow(DType::kInt32, shape_);
    std::ranges::copy(values, narrow.mutable_data<int32_t>());
    return narrow;
  }

  Shape shape_;
  bool is_rank_settled_ = false;
  SmallVector<py::object, 8> leaves_;
  unsigned kinds_ = 0;
  DType widest_numpy_ = DType::kInvalid;
};

}  // namespace

bool IsTensorLike(py::handle object) {
  PyObject* pointer = object.ptr();
  if (KindOfPython(pointer) != kNoKind || PyList_CheckExact(pointer) ||
      PyTuple_CheckExact(pointer)) {
    return false;
  }
  if (IsTensor(object)) return true;
  return !IsNumpy(object) && !IsTensorShape(object) &&
         !(*converter_for)(py::type::handle_of(object)).is_none();
}

Tensor TensorFromLiteral(py::handle object, DType dtype, bool is_hint) {
  PyObject* pointer = object.ptr();
  if (PyFloat_CheckExact(pointer) && kInexact.contains(dtype)) {
    return Tensor::Scalar(dtype, PyFloat_AS_DOUBLE(pointer));
  }
  if (KindOfPython(pointer) == kNoKind && !PyList_Check(pointer) && !PyTuple_Check(pointer)) {
    if (!IsNumpy(object)) return TensorFromLiteral((*as_plain_data)(object), dtype, is_hint);
    const bool suits = kPlainData.contains(dtype) && kPlainData.contains(NumpyDType(object));
    return TensorFromNumpy(object, is_hint && !suits ? DType::kInvalid : dtype);
  }
  Literal literal;
  if (!literal.Gather(object)) return {};
  if (literal.Fits(dtype)) {
    try {
      return literal.Build(dtype);
    } catch (const py::error_already_set& error) {
      if (!is_hint || !error.matches(PyExc_OverflowError)) throw;
    }
  } else if (dtype != DType::kInvalid && !is_hint) {
    Raise(PyExc_TypeError,
          StrCat("Cannot convert ", Brief(object), " to EagerTensor of dtype ", dtype));
  }
  return literal.BuildAsInferred();
}

}  // namespace rillflow::python
