#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {
namespace {

Value ValueOf(const Value& x) {
  if (x.dtype() != DType::kResource) return x;
  const Contents contents = x.info().contents;
  RF_REQUIRE(contents.size() == 1, "a gradient needs the dtype of a resource, which is unknown");
  return Call("ReadVariableOp", {x}, {{"dtype", contents[0].dtype}});
}

}  // namespace

Value Scalar(DType dtype, double value) { return Constant(Tensor::Scalar(dtype, value)); }
Value Int(int64_t value, DType dtype) { return Constant(Tensor::Int(value, dtype)); }
Value Ints(const Dims& values, DType dtype) { return Constant(Tensor::Ints(values, dtype)); }

Value operator-(const Value& x) { return Call("Neg", {x}); }

#define RF_BINARY_OPERATOR(symbol, name)                                                    \
  Value operator symbol(const Value& x, const Value& y) {                                   \
    static const OpDef& op = GetOp(name);                                                   \
    return Apply(op, {x, y})[0];                                                            \
  }                                                                                         \
  Value operator symbol(const Value& x, double y) { return x symbol Scalar(x.dtype(), y); } \
  Value operator symbol(double x, const Value& y) { return Scalar(y.dtype(), x) symbol y; }
RF_BINARY_OPERATOR(+, "AddV2")
RF_BINARY_OPERATOR(-, "Sub")
RF_BINARY_OPERATOR(*, "Mul")
RF_BINARY_OPERATOR(/, "RealDiv")
#undef RF_BINARY_OPERATOR

Value Cast(const Value& x, DType dtype) {
  return x.dtype() == dtype ? x : Call("Cast", {x}, {{"DstT", dtype}});
}

Value Conj(const Value& x) { return kComplex.contains(x.dtype()) ? Call("Conj", {x}) : x; }

Value ShapeOf(const Value& x, DType dtype) {
  if (x.shape().is_fully_defined()) return Ints(x.shape().dims(), dtype);
  return Call("Shape", {x}, {{"out_type", dtype}});
}

Value RankOf(const Value& x) {
  return x.shape().has_rank() ? Int(x.shape().rank()) : Call("Rank", {x});
}

Value SizeOf(const Value& x, int axis, DType dtype) {
  if (const int64_t size = x.shape().dim(axis); size >= 0) return Int(size, dtype);
  return Call("StridedSlice", {ShapeOf(x, dtype), Ints({axis}), Ints({axis + 1}), Ints({1})},
              {{"shrink_axis_mask", 1}});
}

Value Reshape(const Value& x, const Value& shape) { return Call("Reshape", {x, shape}); }

Value Reshape(const Value& x, const Dims& shape) {
  if (x.shape().is_fully_defined() && x.shape().dims() == shape) return x;
  return Reshape(x, Ints(shape, DType::kInt64));
}

Value Concat(ValueSpan parts, int axis) {
  if (parts.size() == 1) return parts[0];
  Values inputs(parts);
  inputs.push_back(Int(axis));
  return Call("ConcatV2", inputs);
}

Value Sum(const Value& x, const Dims& axes, bool keep_dims) {
  return axes.empty() ? x : Call("Sum", {x, Ints(axes)}, {{"keep_dims", keep_dims}});
}

Value Zeros(DType dtype, const Value& shape) { return Call("Fill", {shape, Scalar(dtype, 0)}); }
Value ZerosLike(const Value& x) { return Call("ZerosLike", {ValueOf(x)}); }
Value OnesLike(const Value& x) { return Call("OnesLike", {ValueOf(x)}); }

}  // namespace rillflow
