#include "tensorflow/c/session/names.h"

#include "tensorflow/core/formats/graphs/node_order.h"

namespace rillflow::c {

TF_Operation* OperationNamed(const TF_Graph& graph, std::string_view name) {
  const std::lock_guard lock(graph.mutex);
  TF_Operation* operation = graph.Find(InputName(name).node);
  if (!operation) Throw(Code::kNotFound, "the graph has nothing named '", name, "'");
  return operation;
}

TF_Output TensorNamed(const TF_Graph& graph, std::string_view name) {
  return {OperationNamed(graph, name), InputName(name).index};
}

}  // namespace rillflow::c
