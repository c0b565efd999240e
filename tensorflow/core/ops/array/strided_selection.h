#pragma once

#include "tensorflow/core/framework/op_context.h"
#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"

namespace rillflow {

// The part of a tensor that a subscript selects.
struct Selection {
  // Partial while tracing.
  Shape shape;
  // Where the elements lie in the tensor, with a stride for each axis of `shape`. It has meaning
  // only if the tensor's shape and the subscript are fully known.
  Layout layout;
};

// Reads the subscript of a strided slice from inputs 1 to 3 (begin, end and strides) and the five
// masks, and applies it to `shape`.
Selection SelectStrided(const ShapeContext& context, const Shape& shape);

}  // namespace rillflow
