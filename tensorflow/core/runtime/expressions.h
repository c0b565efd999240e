// Shorthand for the ops that gradients and expansions use most. Each works on eager and symbolic
// values alike, and adds no op where static shapes make one needless.
#pragma once

#include "tensorflow/core/runtime/apply.h"

namespace rillflow {

Value Scalar(DType dtype, double value);
Value Int(int64_t value, DType dtype = DType::kInt32);
Value Ints(const Dims& values, DType dtype = DType::kInt32);

// A number takes the dtype of the other operand. Division is RealDiv.
Value operator-(const Value& x);
Value operator+(const Value& x, const Value& y);
Value operator-(const Value& x, const Value& y);
Value operator*(const Value& x, const Value& y);
Value operator/(const Value& x, const Value& y);
Value operator+(const Value& x, double y);
Value operator-(const Value& x, double y);
Value operator*(const Value& x, double y);
Value operator/(const Value& x, double y);
Value operator+(double x, const Value& y);
Value operator-(double x, const Value& y);
Value operator*(double x, const Value& y);
Value operator/(double x, const Value& y);

Value Cast(const Value& x, DType dtype);
// x itself unless it is complex.
Value Conj(const Value& x);
Value ShapeOf(const Value& x, DType dtype = DType::kInt32);
Value RankOf(const Value& x);
// The size of one axis, which may be negative, as a scalar.
Value SizeOf(const Value& x, int axis, DType dtype = DType::kInt32);
Value Reshape(const Value& x, const Value& shape);
Value Reshape(const Value& x, const Dims& shape);
// Along `axis`.
Value Concat(ValueSpan parts, int axis = 0);
Value Sum(const Value& x, const Dims& axes, bool keep_dims = false);
Value Zeros(DType dtype, const Value& shape);
// For a variable's handle, these are like its value.
Value ZerosLike(const Value& x);
Value OnesLike(const Value& x);

}  // namespace rillflow
