#pragma once

#include "tensorflow/core/graph/function.h"

namespace rillflow::loops {

// Removes the variables, inputs and outputs of loops and scans that no result or side effect of the
// function depends on, such as what a loop keeps for a gradient that is not asked for.
Ref<Function> PruneLoops(Ref<Function> function);

}  // namespace rillflow::loops
