#pragma once

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/loop.h"

namespace rillflow {

// The SIMD loop for one of the common conversions to or from float32, or else null.
Loop VectorCastLoop(DType from, DType to);

}  // namespace rillflow
