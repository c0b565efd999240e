#include "tensorflow/core/cuda/plans/forwarding.h"

#include <map>

#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow::cuda {
namespace {

class Forwarder {
 public:
  explicit Forwarder(ValueSpan inputs) {
    for (const Value& input : inputs) {
      if (input.dtype() == DType::kResource) variables_[input.id()].handle = input;
    }
  }

  Values Add(const Node& node, ValueSpan inputs) {
    const auto found = inputs.empty() ? variables_.end() : variables_.find(inputs[0].id());
    const std::string_view op = node.op->name;
    if (found != variables_.end()) {
      Known& known = found->second;
      if (op == "ReadVariableOp") {
        if (!known.value) known.value = Apply(*node.op, inputs, node.attrs, node.name)[0];
        return {known.value};
      }
      // An increment of a value that was not read stays one step, which other threads cannot split.
      const bool combines =
          known.value && (op == "AssignAddVariableOp" || op == "AssignSubVariableOp");
      if ((combines || op == "AssignVariableOp") && Fits(inputs[0], inputs[1])) {
        known.value = !combines                     ? inputs[1]
                      : op == "AssignAddVariableOp" ? known.value + inputs[1]
                                                    : known.value - inputs[1];
        known.is_pending = true;
        return {};
      }
    }
    for (const Value& input : inputs) {
      if (input.dtype() != DType::kResource) continue;
      const auto named = variables_.find(input.id());
      // A handle that the function computed could be any of them.
      named == variables_.end() ? FlushAll() : Flush(named->second);
    }
    return Apply(*node.op, inputs, node.attrs, node.name);
  }

  void FlushAll() {
    for (auto& [id, known] : variables_) Flush(known);
  }

 private:
  struct Known {
    Value handle, value;
    // Whether the value has yet to be assigned.
    bool is_pending = false;
  };

  // Whether assigning the value cannot fail.
  static bool Fits(const Value& handle, const Value& value) {
    return value.shape().is_fully_defined() &&
           handle.info().contents == Contents{{value.dtype(), value.shape()}};
  }

  static void Flush(Known& known) {
    if (known.is_pending) Apply("AssignVariableOp", {known.handle, known.value});
    known = {known.handle};
  }

  std::map<ValueId, Known> variables_;
};

}  // namespace

Ref<Function> ForwardVariables(const Function& function) {
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(function.name()));
  const TraceScope scope(tracer);
  for (Output input : function.inputs()) tracer->AddInput(input.info());
  const std::vector<Value> inputs = tracer->inputs();
  Forwarder forwarder(inputs);
  const Values outputs = Replay(function, inputs, [&](const Node& node, ValueSpan arguments) {
    return forwarder.Add(node, arguments);
  });
  forwarder.FlushAll();
  return tracer->Finish(function.name(), outputs);
}

}  // namespace rillflow::cuda
