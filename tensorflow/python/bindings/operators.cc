// Python's operators and subscripts on tensors and variables.
#include <utility>

#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/python/bindings/conversion.h"

namespace rillflow::python {
namespace {

PythonName matmul("framework.operators", "matmul");
PythonName getitem("ops.indexing", "getitem");

using Operation = Value (*)(const Value& x, const Value& y);

template <size_t kSize>
struct Text {
  constexpr Text(const char (&text)[kSize]) { std::copy_n(text, kSize, letters); }
  char letters[kSize];
};

// Applies an op, with the node name that the operator has in TensorFlow's graphs.
template <Text kOp, Text kName, typename... Operands>
Value Run(const Operands&... operands) {
  static const OpDef& op = GetOp(kOp.letters);
  return std::move(Apply(op, {operands...}, {}, kName.letters)[0]);
}

Value Add(const Value& x, const Value& y) {
  return x.dtype() == DType::kString ? Run<"Add", "add">(x, y) : Run<"AddV2", "add">(x, y);
}

Value Multiply(const Value& x, const Value& y) {
  const bool are_masks = x.dtype() == DType::kBool && y.dtype() == DType::kBool;
  return are_masks ? Run<"LogicalAnd", "mul">(x, y) : Run<"Mul", "mul">(x, y);
}

Value TrueDivide(const Value& x, const Value& y) {
  if (x.dtype() != y.dtype()) {
    Throw(Mistake::kType, "`x` and `y` must have the same dtype, got ", x.dtype(),
          " != ", y.dtype(), ".");
  }
  if (!kIntegers.contains(x.dtype())) return Run<"RealDiv", "truediv">(x, y);
  const DType floating = DTypeSize(x.dtype()) <= 2 ? DType::kFloat32 : DType::kFloat64;
  return Run<"RealDiv", "truediv">(Cast(x, floating), Cast(y, floating));
}

template <Text kLogical, Text kBitwise, Text kName>
Value Bits(const Value& x, const Value& y) {
  return x.dtype() == DType::kBool ? Run<kLogical, kName>(x, y) : Run<kBitwise, kName>(x, y);
}

template <Text kOp>
Value Equality(const Value& x, const Value& y) {
  return Call(kOp.letters, {x, y}, {{"incompatible_shape_error", false}});
}

Value Absolute(const Value& x) {
  if (!kComplex.contains(x.dtype())) return Run<"Abs", "Abs">(x);
  return Call("ComplexAbs", {x}, {{"Tout", RealDType(x.dtype())}});
}

Value Invert(const Value& x) {
  return x.dtype() == DType::kBool ? Run<"LogicalNot", "LogicalNot">(x)
                                   : Run<"Invert", "Invert">(x);
}

// Whether a failure to convert `object` should give its own class a turn at the operator.
bool MayHandle(py::handle object, int slot) {
  PyTypeObject* type = Py_TYPE(object.ptr());
  return PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) && !PyType_IsSubtype(type, operand_type) &&
         PyType_GetSlot(type, slot);
}

// Plain data takes the dtype of the other operand.
py::object Operate(py::handle left, py::handle right, Operation operation, int slot, bool is_hint) {
  if (IsTensor(left) && IsTensor(right)) return Wrap(operation(Unwrap(left), Unwrap(right)));
  if (!PyObject_TypeCheck(left.ptr(), operand_type)) {
    const Value y = ToValue(right);
    return Wrap(operation(ToValue(left, y.dtype(), is_hint), y));
  }
  const Value x = ToValue(left);
  Value y;
  try {
    y = ToValue(right, x.dtype(), is_hint);
  } catch (const py::error_already_set& error) {
    const bool is_refusal = error.matches(PyExc_TypeError) || error.matches(PyExc_ValueError);
    if (!is_refusal || !MayHandle(right, slot)) throw;
    return py::reinterpret_borrow<py::object>(Py_NotImplemented);
  }
  return Wrap(operation(x, y));
}

template <int kSlot, Operation kOperation>
PyType_Slot Binary() {
  binaryfunc function = [](PyObject* left, PyObject* right) {
    constexpr bool kIsHint = kSlot == Py_nb_add || kSlot == Py_nb_true_divide;
    return Guard([&] { return Operate(left, right, kOperation, kSlot, kIsHint); });
  };
  return {kSlot, reinterpret_cast<void*>(function)};
}

template <Value (*kOperation)(const Value&)>
PyObject* Unary(PyObject* operand) {
  return Guard([&] { return Wrap(kOperation(ToValue(operand))); });
}

PyObject* Power(PyObject* base, PyObject* exponent, PyObject* modulus) {
  if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  return Guard([&] { return Operate(base, exponent, Run<"Pow", "pow">, Py_nb_power, false); });
}

PyObject* MatrixProduct(PyObject* left, PyObject* right) {
  return Guard([&] {
    Operation product = [](const Value& x, const Value& y) {
      if (x.shape().rank() == 2 && y.shape().rank() == 2) return Run<"MatMul", "matmul">(x, y);
      return ToValue((*matmul)(Wrap(x), Wrap(y)));
    };
    return Operate(left, right, product, Py_nb_matrix_multiply, false);
  });
}

PyObject* Compare(PyObject* left, PyObject* right, int relation) {
  if (right == Py_None && (relation == Py_EQ || relation == Py_NE))
    return PyBool_FromLong(relation == Py_NE);
  // In the order of Py_LT to Py_GE.
  static constexpr Operation kRelations[] = {
      Run<"Less", "Less">,  Run<"LessEqual", "LessEqual">, Equality<"Equal">,
      Equality<"NotEqual">, Run<"Greater", "Greater">,     Run<"GreaterEqual", "GreaterEqual">};
  return Guard(
      [&] { return Operate(left, right, kRelations[relation], Py_tp_richcompare, false); });
}

// The arguments of StridedSlice for a key of Python ints, slices, None and Ellipsis.
class BasicKey {
 public:
  // False if the item is of any other kind.
  bool Add(PyObject* item) {
    if (begin_.size() >= 32) return false;
    const int64_t bit = int64_t{1} << begin_.size();
    int64_t begin = 0, end = 0, stride = 1;
    if (PySlice_Check(item)) {
      const auto* slice = reinterpret_cast<PySliceObject*>(item);
      if (slice->start == Py_None) begin_mask_ |= bit;
      if (slice->stop == Py_None) end_mask_ |= bit;
      for (auto [part, number] :
           {std::pair(slice->start, &begin), {slice->stop, &end}, {slice->step, &stride}}) {
        if (part != Py_None && !ReadInt(part, *number)) return false;
      }
    } else if (item == Py_None || item == Py_Ellipsis) {
      (item == Py_None ? new_axis_mask_ : ellipsis_mask_) |= bit;
    } else {
      if (!ReadInt(item, begin)) return false;
      end = begin + 1;
      shrink_axis_mask_ |= bit;
    }
    begin_.push_back(begin);
    end_.push_back(end);
    strides_.push_back(stride);
    return true;
  }

  Value Slice(const Value& input) const {
    static const OpDef& op = GetOp("StridedSlice");
    Attrs attrs;
    for (auto [name, mask] : {std::pair("begin_mask", begin_mask_),
                              {"end_mask", end_mask_},
                              {"ellipsis_mask", ellipsis_mask_},
                              {"new_axis_mask", new_axis_mask_},
                              {"shrink_axis_mask", shrink_axis_mask_}}) {
      if (mask) attrs.Set(name, mask);
    }
    return Apply(op, {input, Ints(begin_), Ints(end_), Ints(strides_)}, attrs, "strided_slice")[0];
  }

 private:
  static bool ReadInt(PyObject* object, int64_t& number) {
    if (!PyLong_CheckExact(object)) return false;
    int overflow;
    number = PyLong_AsLongLongAndOverflow(object, &overflow);
    return !overflow && number > INT32_MIN && number < INT32_MAX;
  }

  Dims begin_, end_, strides_;
  int64_t begin_mask_ = 0, end_mask_ = 0, ellipsis_mask_ = 0, new_axis_mask_ = 0,
          shrink_axis_mask_ = 0;
};

}  // namespace

PyObject* Subscript(PyObject* tensor, PyObject* key) {
  return Guard([&] {
    const bool is_tuple = PyTuple_CheckExact(key);
    const std::span<PyObject*> items(is_tuple ? PySequence_Fast_ITEMS(key) : &key,
                                     is_tuple ? PyTuple_GET_SIZE(key) : 1);
    BasicKey basic;
    bool is_basic = !items.empty();
    for (PyObject* item : items) is_basic = is_basic && basic.Add(item);
    return is_basic ? Wrap(basic.Slice(Unwrap(tensor)))
                    : (*getitem)(py::handle(tensor), py::handle(key));
  });
}

PyTypeObject* MakeOperandType() {
  PyType_Slot slots[] = {Binary<Py_nb_add, Add>(),
                         Binary<Py_nb_subtract, Run<"Sub", "sub">>(),
                         Binary<Py_nb_multiply, Multiply>(),
                         Binary<Py_nb_true_divide, TrueDivide>(),
                         Binary<Py_nb_floor_divide, Run<"FloorDiv", "floordiv">>(),
                         Binary<Py_nb_remainder, Run<"FloorMod", "mod">>(),
                         Binary<Py_nb_and, Bits<"LogicalAnd", "BitwiseAnd", "and">>(),
                         Binary<Py_nb_or, Bits<"LogicalOr", "BitwiseOr", "or">>(),
                         Binary<Py_nb_xor, Bits<"NotEqual", "BitwiseXor", "xor">>(),
                         {Py_nb_power, reinterpret_cast<void*>(Power)},
                         {Py_nb_matrix_multiply, reinterpret_cast<void*>(MatrixProduct)},
                         {Py_nb_negative, reinterpret_cast<void*>(Unary<Run<"Neg", "Neg">>)},
                         {Py_nb_absolute, reinterpret_cast<void*>(Unary<Absolute>)},
                         {Py_nb_invert, reinterpret_cast<void*>(Unary<Invert>)},
                         {Py_tp_richcompare, reinterpret_cast<void*>(Compare)},
                         {}};
  PyType_Spec spec = {"tensorflow.python.bindings._core.Operand", sizeof(PyObject), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  return reinterpret_cast<PyTypeObject*>(Own(PyType_FromSpec(&spec)).release().ptr());
}

}  // namespace rillflow::python
