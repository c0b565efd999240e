// Checks of inputs that many families need. Those that name an input take the name from the op's
// signature, so the op must have no list among its inputs.
#pragma once

#include "tensorflow/core/framework/op_context.h"

namespace rillflow {

// Throws unless the inputs from `first` on are scalars.
void RequireScalars(const ShapeContext& context, int first);

// The scalar in input i, or kUnknownDim. The first refuses a negative one, and the second zero too.
int64_t CountInput(const ShapeContext& context, int i);
int64_t PositiveInput(const ShapeContext& context, int i);

// The shape of the part of `data` that each element of `labels`, which `what` names, stands for.
Shape ShapeOfLabelled(const Shape& data, const Shape& labels, std::string_view what);

// Throws a resource-exhausted error unless so many items fit in the memory that tensors leave. It
// is for containers and small objects whose number an input's value sets. The system would grant
// them, and then end the process.
void RequireRoom(int64_t count, int64_t bytes_each);

// Roughly what a small tensor takes, with the object that holds it.
inline constexpr int64_t kBytesPerHeldTensor = 160;

}  // namespace rillflow
