// Running a fused program that writes variables.
#pragma once

#include "tensorflow/core/compiler/plan.h"
#include "tensorflow/core/runtime/executor.h"

namespace rillflow {

// Whether the plan's distinct_variables are that, and have values of the types that it expects.
bool VariablesFit(const Plan& plan, TensorPointers inputs);

// Runs the step's program under the locks of its variables, in place where nothing else sees their
// values. `addresses` has those of the inputs and the outputs, and room for the updates'.
void RunUpdates(const Step& step, std::span<Tensor> slots, void** addresses);

}  // namespace rillflow
