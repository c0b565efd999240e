#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Axis i of the result is axis perm[i] of `input`; `perm` must be a permutation of the axes. If
// no element has to move, the result shares the input's data.
Tensor Transpose(const Tensor& input, IntSpan perm);

// The same into `output`, which has as many elements.
void TransposeInto(const Tensor& input, IntSpan perm, const Tensor& output);

// Whether the permutation moves only axes of size 1.
bool KeepsElementOrder(IntSpan dims, IntSpan perm);

// The items at perm[0], perm[1] and so on.
Dims Permute(IntSpan items, IntSpan perm);

}  // namespace rillflow
