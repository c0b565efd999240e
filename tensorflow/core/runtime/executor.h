// Running a function on tensors, as the kernels of calls, branches and loops do.
#pragma once

#include <span>

#include "tensorflow/core/graph/function.h"

namespace rillflow {

using TensorPointers = std::span<const Tensor* const>;

// Runs the function's compiled plan for these shapes. It is cheap enough to call for each turn of
// a loop, and safe on several threads at once. `outputs` has a place per output, and must not
// overlap the inputs. No tape hears of the ops inside.
void RunFunction(const Function& function, TensorPointers inputs, std::span<Tensor> outputs);

// The same without compiling: it applies the nodes one by one.
void InterpretFunction(const Function& function, TensorPointers inputs, std::span<Tensor> outputs);

// The compiler, which lies above the ops, sets this as it is loaded.
bool SetFunctionRunner(void (*run)(const Function&, TensorPointers, std::span<Tensor>));

}  // namespace rillflow
