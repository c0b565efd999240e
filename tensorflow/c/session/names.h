// Finding what files and the older sessions refer to by name.
#pragma once

#include "tensorflow/c/graph/graph.h"

namespace rillflow::c {

// These throw a not-found error if the graph has no such thing. Tensors are named as "add:0".
TF_Operation* OperationNamed(const TF_Graph& graph, std::string_view name);
TF_Output TensorNamed(const TF_Graph& graph, std::string_view name);

}  // namespace rillflow::c
