// Stand-ins for the nodes that TensorFlow could not run as they are.
#pragma once

#include "tensorflow/core/graph/function.h"

namespace rillflow {

// A function of the node's inputs that gives its outputs, or null if the node needs none.
Ref<Function> Lower(const Node& node);

}  // namespace rillflow
