// What the stateful and the stateless random ops share.
#pragma once

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/random/distributions.h"

namespace rillflow {

// Checks that the inputs from `first` on, if there are any, are the scalars minval and maxval.
void RequireScalarBounds(const ShapeContext& context, int first);

// The part of a stateful op's own stream that output 0 takes.
Philox ReserveForOutput(KernelContext& context);

// For ops whose inputs 1 to 3 are a key, a counter and an algorithm.
void RequireKeyAndCounter(const ShapeContext& context);
Philox StreamOfKeyAndCounter(const KernelContext& context);

// For a pair of integers.
void RequireSeed(const Shape& seed);
Philox StreamOfSeed(const Tensor& seed);

// Moves a generator's state, a variable of the counter's words and then the key, past so many
// samples. Returns where it was.
Philox AdvanceGenerator(const Tensor& handle, const Tensor& algorithm, uint64_t samples);

// For ops whose first inputs are logits and num_samples.
void CategoricalShape(ShapeContext& context);

// Sets output 0 to the rows of input 0 in a random order. `reserve` gives a stream with that many
// blocks to spare, and is not called if there is only one order.
void ShuffleRows(KernelContext& context, FunctionRef<Philox(uint64_t)> reserve);

}  // namespace rillflow
