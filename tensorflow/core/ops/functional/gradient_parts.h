// Passing gradients, which may be absent or sparse, in and out of functions.
#pragma once

#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {

// How a gradient is laid out as tensors.
struct GradientForm {
  explicit operator bool() const { return parts > 0; }
  bool is_sparse() const { return parts > 1; }

  // How many of values, indices and dense_shape it has.
  int parts = 0;
  DType index_dtype = DType::kInvalid;
};

// Appends the gradients' tensors to `parts`.
std::vector<GradientForm> FlattenGradients(std::span<const Gradient> gradients, Values& parts);
std::vector<Gradient> AssembleGradients(std::span<const GradientForm> forms, ValueSpan parts);

// The type of a dense gradient for such a value. For a variable it is that of the value inside.
ValueInfo GradientInfo(const ValueInfo& info);

// The shape of a dense gradient for `value`.
Value DenseShapeOf(const Value& value);

// The same with `rows` for its first size.
Value ShapeOfRows(const Value& value, int64_t rows);

}  // namespace rillflow
