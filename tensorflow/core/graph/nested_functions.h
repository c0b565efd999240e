// Questions about the functions among an op's attributes.
#pragma once

#include "tensorflow/core/graph/function.h"

namespace rillflow {

bool HoldsFunction(const Attrs& attrs);

// Whether the op, or one inside its functions at any depth, touches files, the terminal or Python.
bool DoesIo(const OpDef& op, const Attrs& attrs);

}  // namespace rillflow
