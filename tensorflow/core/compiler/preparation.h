// Values that follow from variables and constants alone, such as packed weights.
#pragma once

#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/runtime/value.h"

namespace rillflow {

// Adds a node that gives the results of `function`, which only reads its variables. They are kept
// until one of those is written, or until the last plan that holds an equal function is gone.
Values ApplyPreparation(Ref<Function> function, ValueSpan variables);

}  // namespace rillflow
