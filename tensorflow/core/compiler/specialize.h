// The graph-to-graph half of compiling.
#pragma once

#include <span>
#include <vector>

#include "tensorflow/core/graph/function.h"

namespace rillflow {

// The function for inputs of these shapes, with calls and decided branches inlined, composite ops
// expanded, constants folded, and common and dead nodes removed. It computes the same bits.
// Throws if an op rejects the shapes.
Ref<Function> Specialize(const Function& function, std::span<const Shape> input_shapes);

// The shapes that the function was traced with.
std::vector<Shape> DeclaredInputShapes(const Function& function);

}  // namespace rillflow
