#pragma once

#include <cstdint>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/reduction/reducer.h"

namespace rillflow {

// What a segment without elements gives.
enum class EmptySegment {
  // 0 for a sum, 1 for a product, and the dtype's lowest or highest finite number for a maximum
  // or a minimum.
  kNeutral,
  kZero,
};

// Row i of `output` is the reduction of the rows of `data` whose id is i, in their order. `ids` is
// an integer tensor whose shape begins that of `data`. Rows with a negative id are left out, and
// an id that is too large is an error.
void ReduceSegments(Reducer reducer, const Tensor& data, const Tensor& ids, EmptySegment empty,
                    const Tensor& output);

}  // namespace rillflow
