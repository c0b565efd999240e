// Many products of a few columns each, for which setting up tiles would cost more than the work.
#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/cpu/gemm/integer_product.h"

namespace rillflow::gemm {

// The matrices of an operand lie `step` elements apart.
template <typename T>
struct TinyProducts {
  StridedMatrix<T> a, b;
  int64_t a_step, b_step;
  int64_t rows, depth, columns;
  T* products;
};

inline bool IsTiny(int64_t rows, int64_t depth, int64_t columns) {
  return columns <= 4 && rows <= 8 && depth <= 8;
}

// Writes `count` dense products of float or double. Each sum is in the order of the depth.
template <typename T>
void MultiplyTiny(const TinyProducts<T>& batch, int64_t count);

}  // namespace rillflow::gemm
