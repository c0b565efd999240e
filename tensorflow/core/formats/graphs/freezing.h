// Building a function's variables into it, so that its graph alone is the whole model.
#pragma once

#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {

// Adds the function's nodes to the current trace, with calls inlined. Eager `inputs` become
// constants, and so do the reads of eager variables. Throws if it changes one of those.
Values AddFrozen(const Function& function, ValueSpan inputs);

}  // namespace rillflow
