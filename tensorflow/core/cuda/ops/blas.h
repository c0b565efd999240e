// Matrix products on cuBLASLt.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow::cuda {

// One row-major matrix for each in the product's batch, or one for all.
struct Factor {
  Tensor matrices;
  bool is_transposed = false;
};

// Sets `product`, of [batch, rows, columns], to a times b, whose shared axis has `depth` elements.
// All lie on the current GPU, are not empty and have one floating dtype. False if cuBLASLt has no
// algorithm for them.
bool MultiplyMatrices(const Factor& a, const Factor& b, int64_t depth, const Tensor& product);

}  // namespace rillflow::cuda
