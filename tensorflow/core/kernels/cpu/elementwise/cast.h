#pragma once

#include <cstdint>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/loop.h"

namespace rillflow {

// The loop that converts between two numeric, quantized or bool dtypes, or null for any others. A
// float saturates at an integer's limits and NaN becomes zero; a complex number gives its real
// part.
Loop CastLoop(DType from, DType to);

// Converts `count` contiguous elements on the calling thread, as kernels do to widen a block of
// halves and to narrow their results.
inline void CastElements(DType from, const void* input, DType to, void* output, int64_t count) {
  CastLoop(from, to)(&input, output, count, 0);
}

}  // namespace rillflow
