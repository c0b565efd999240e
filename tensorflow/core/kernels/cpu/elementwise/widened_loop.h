#pragma once

#include <cstdint>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/loop.h"

namespace rillflow {

// Gives a float32 loop of up to three inputs blocks of them that are widened from the half type
// `dtype`, so each result is rounded once. Those of a test are bool, and stay so.
void RunWidened(Loop loop, int arity, bool is_test, DType dtype, const void* const* inputs,
                void* output, int64_t count, unsigned scalars);

}  // namespace rillflow
