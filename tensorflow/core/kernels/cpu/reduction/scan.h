#pragma once

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/reduction/reducer.h"

namespace rillflow {

struct ScanOptions {
  // Whether each result leaves out its own element.
  bool exclusive = false;
  bool reverse = false;
};

// Running sums (kSum) or products (kProd) along `axis`, for any numeric dtype.
void Scan(Reducer reducer, const Tensor& input, int axis, ScanOptions options,
          const Tensor& output);

// The logarithms of the running sums of exponentials, for floating dtypes.
void ScanLogSumExp(const Tensor& input, int axis, ScanOptions options, const Tensor& output);

}  // namespace rillflow
