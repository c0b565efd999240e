#pragma once

#include <span>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// A tensor with a number on each axis. Axes with one label have one size, or else size 1.
struct LabeledTensor {
  Tensor tensor;
  Dims labels;
};

// Multiplies one or two operands, and sums over the labels that `output` lacks. A label that is
// repeated in an operand reads its diagonal, and in the output writes one. The dtype is one that
// MatMul takes.
void Contract(std::span<const LabeledTensor> operands, const LabeledTensor& output);

}  // namespace rillflow
