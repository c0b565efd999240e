#pragma once

#include "tensorflow/core/kernels/cpu/reduction/reduce.h"

namespace rillflow {

struct ScanOptions {
  // Whether each result leaves out its own element.
  bool exclusive = false;
  bool reverse = false;
};

// Running sums (kSum) or products (kProd) along the middle axis, for any numeric dtype.
void Scan(Reducer reducer, DType dtype, const void* input, AxisView view, ScanOptions options,
          void* output);

}  // namespace rillflow
