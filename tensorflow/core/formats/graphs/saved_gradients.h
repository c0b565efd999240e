// Custom gradients as functions of a graph's library.
#pragma once

#include "tensorflow/core/runtime/gradients.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {

// The function takes a gradient for each output of its node, and then the captures.
class SavedGradient : public GradientOverride {
 public:
  void Compute(GradContext& context) override;

  Ref<Function> function;
  // For each input of the node, how many of the function's results make up its gradient.
  std::vector<int> parts;
  std::vector<Value> captures;
  // Without a function: why there is none.
  std::string obstacle;
};

// Traces the override of a node of `scope`'s graph. Its symbolic captures belong to that graph or
// to those of `scope`'s ancestors.
Ref<SavedGradient> TraceGradient(const Ref<Tracer>& scope, Node& node);

// Applies the call op that suits the function.
Values ApplyCall(const Ref<Function>& function, ValueSpan inputs, std::string_view name = {});

}  // namespace rillflow
