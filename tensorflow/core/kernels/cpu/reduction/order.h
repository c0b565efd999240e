// Finding the largest and smallest elements. Of equal elements the first one wins.
#pragma once

#include <cstdint>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"

namespace rillflow {

// Writes the position of the maximum (kMax) or minimum (kMin) along the middle axis, which must
// not be empty, or that of the first NaN. `positions` is an integer tensor of [outer, inner].
void FindExtremes(Reducer reducer, const Tensor& input, AxisView view, const Tensor& positions);

// Writes the largest elements of each row, in descending order, and their positions. The outputs'
// last axis says how many. NaN counts as larger than any number.
void TopK(const Tensor& input, const Tensor& values, const Tensor& positions);

// For each row of a float32 matrix, whether fewer than `k` scores exceed that of its target. It is
// false where the target is out of range or a score is not finite.
void InTopK(const Tensor& scores, const Tensor& targets, int64_t k, bool* output);

}  // namespace rillflow
