// What the stateful and the stateless random ops share.
#pragma once

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/random/distributions.h"

namespace rillflow {

// Checks that the inputs from `first` on, if there are any, are the scalars minval and maxval.
void RequireScalarBounds(const ShapeContext& context, int first);

// For ops whose first inputs are logits and num_samples.
void CategoricalShape(ShapeContext& context);

// Sets output 0 to the rows of input 0 in a random order. `reserve` gives a stream with that many
// blocks to spare, and is not called if there is only one order.
void ShuffleRows(KernelContext& context, FunctionRef<Philox(uint64_t)> reserve);

}  // namespace rillflow
