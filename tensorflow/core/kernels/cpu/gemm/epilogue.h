#pragma once

#include <cstdint>

#include "tensorflow/core/framework/loop.h"

namespace rillflow::gemm {

// What happens to a product on its way to memory, in this order.
template <typename T>
struct Epilogue {
  // Adds what the output already holds.
  bool accumulate = false;
  // Each has one number for each column.
  const T* scale = nullptr;
  const T* bias = nullptr;
  // Laid out like the output, which it must not overlap.
  const T* residual = nullptr;
  // Limits to [lower, upper], which is how ReLU and ReLU6 are written. NaN passes through.
  bool clamp = false;
  T lower = 0;
  T upper = 0;
  // Any other unary function, run while the results are still in cache.
  Loop activation = nullptr;

  // The same, for the part of the output that starts at `column`, `offset` elements in.
  Epilogue At(int64_t offset, int64_t column) const {
    Epilogue part = *this;
    if (scale) part.scale += column;
    if (bias) part.bias += column;
    if (residual) part.residual += offset;
    return part;
  }
};

}  // namespace rillflow::gemm
