#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// As many as there are direction numbers for.
inline constexpr int64_t kMostSobolDimensions = 3667;

// Fills the rows of a float32 or float64 matrix with the points of Sobol's sequence that follow the
// origin and `skip` more, in Gray code order. There are fewer than 2^32 in all.
void FillSobol(int64_t skip, const Tensor& output);

}  // namespace rillflow
