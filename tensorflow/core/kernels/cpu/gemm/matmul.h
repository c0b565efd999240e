#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Matrices in the last two axes of a tensor, and how a product reads them.
struct MatMulOperand {
  const Tensor& tensor;
  bool transpose = false;
  bool conjugate = false;
};

// Multiplies matrices, broadcasting the axes before them. The shapes have been checked, and all
// three tensors are float32, float64, complex, int32 or int64. Integers wrap around.
void MatMul(const MatMulOperand& a, const MatMulOperand& b, const Tensor& output);

}  // namespace rillflow
