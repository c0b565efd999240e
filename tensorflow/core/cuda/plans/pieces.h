// Running a function from a GPU. It is cut where an op must run on the CPU or was traced under
// another device's scope, and each piece is compiled for the shapes that reach it.
#pragma once

#include "tensorflow/core/runtime/executor.h"

namespace rillflow::cuda {

// As RunFunction, on the current GPU. Inputs and outputs may lie in any memory.
void RunPieces(const Function& function, TensorPointers inputs, std::span<Tensor> outputs);

}  // namespace rillflow::cuda
