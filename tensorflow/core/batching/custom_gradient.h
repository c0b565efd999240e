// Carrying a node's own gradient over to its batched form.
#pragma once

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/graph/graph.h"

namespace rillflow {

// A graph's outputs, and what stands for each.
struct Bindings : RefCounted {
  std::vector<Output> outputs;
  BatchValues values;
};

// Replaces the `outputs` that stand for the node's by ones whose gradient is its custom one.
void KeepCustomGradient(const Ref<Graph>& graph, const Node& node, const Ref<Bindings>& bindings,
                        const Value& batch_size, const BatchValues& inputs, BatchValues& outputs);

}  // namespace rillflow
