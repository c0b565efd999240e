#pragma once

#include "tensorflow/core/graph/function.h"

namespace rillflow::cuda {

// The same function with each variable read once and assigned once, as late as can be, so that its
// update can join a fused program. The handles among its inputs must be of distinct variables.
Ref<Function> ForwardVariables(const Function& function);

}  // namespace rillflow::cuda
