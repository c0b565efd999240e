#include "tensorflow/core/compiler/specialize.h"

#include "tensorflow/core/compiler/simplifier.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {

Ref<Function> Specialize(const Function& function, std::span<const Shape> input_shapes) {
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(function.name()));
  const TraceScope scope(tracer);
  for (int i = 0; i < input_shapes.size(); ++i) {
    const ValueInfo& declared = function.inputs()[i].info();
    tracer->AddInput({{declared.dtype, input_shapes[i]}, declared.contents},
                     function.inputs()[i].node->name);
  }
  const std::vector<Value> inputs = tracer->inputs();
  return tracer->Finish(function.name(), Simplifier().Inline(function, inputs));
}

std::vector<Shape> DeclaredInputShapes(const Function& function) {
  std::vector<Shape> shapes;
  for (Output input : function.inputs()) shapes.push_back(input.info().shape);
  return shapes;
}

}  // namespace rillflow
