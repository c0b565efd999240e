// For ops that broadcast only their leading axes.
#pragma once

#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {

// Whether nothing can have been broadcast between these shapes.
inline bool AreKnownEqual(const Shape& a, const Shape& b) { return a.is_fully_defined() && a == b; }

// Sums `x` over the axes along which a tensor of `shape` was broadcast to x's shape.
inline Value SumToShape(const Value& x, const Value& shape) {
  const Value axes = Apply("BroadcastGradientArgs", {shape, ShapeOf(x)})[0];
  return Reshape(Call("Sum", {x, axes}), shape);
}

}  // namespace rillflow
