#include "tensorflow/core/formats/graphs/freezing.h"

#include <algorithm>

#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/runtime/context.h"
#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {
namespace {

bool IsFrozen(const Value& value) {
  return !value.is_symbolic() && value.dtype() == DType::kResource;
}

// A branch or a loop keeps its inputs' places, so a number takes that of each variable.
Ref<Function> FreezeCallee(const Function& callee, ValueSpan node_inputs) {
  RF_REQUIRE(callee.inputs().size() <= node_inputs.size(), "the function '", callee.name(),
             "' cannot be frozen");
  const ValueSpan outer = node_inputs.last(callee.inputs().size());
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(callee.name()));
  const TraceScope scope(tracer);
  Values inputs;
  for (Output input : callee.inputs()) {
    const Value& given = outer[inputs.size()];
    const Value own =
        tracer->AddInput(IsFrozen(given) ? ValueInfo(TensorType{DType::kInt32, {}}) : input.info(),
                         input.node->name);
    inputs.push_back(IsFrozen(given) ? given : own);
  }
  Values outputs = AddFrozen(callee, inputs);
  for (Value& output : outputs) {
    if (IsFrozen(output)) output = Int(0);
  }
  return tracer->Finish(callee.name(), outputs);
}

Values FreezeControlFlow(const Node& node, ValueSpan inputs) {
  Attrs attrs = node.attrs;
  for (const auto& [name, value] : node.attrs) {
    if (value.kind() == AttrKind::kFunction) {
      attrs.Set(name, FreezeCallee(*value.as_function(), inputs));
    } else if (name == "branches") {
      std::vector<AttrValue> branches;
      for (const AttrValue& branch : value.as_list()) {
        branches.push_back(FreezeCallee(*branch.as_function(), inputs));
      }
      attrs.Set(name, AttrValue::List(branches));
    }
  }
  Values arguments;
  for (const Value& input : inputs) arguments.push_back(IsFrozen(input) ? Int(0) : input);
  Values outputs = Apply(*node.op, arguments, attrs.Remove("T").Remove("Tin"), node.name);
  for (int i = 0; attrs.Find("body") && i < outputs.size(); ++i) {
    if (IsFrozen(inputs[i])) outputs[i] = inputs[i];
  }
  return outputs;
}

Values FreezeNode(const Node& node, ValueSpan inputs) {
  const std::string_view op = node.op->name;
  if (op.ends_with("PartitionedCall")) {
    ThreadState& thread = ThreadState::Get();
    const ScopedAssignment<std::string> scope(thread.name_scope,
                                              thread.name_scope + node.name + "/");
    return AddFrozen(*node.attrs.Find("f")->as_function(), inputs);
  }
  if (std::ranges::none_of(inputs, IsFrozen)) return Apply(*node.op, inputs, node.attrs, node.name);
  if (op == "Identity" || op == "IdentityN") return Values(inputs);
  if (op.ends_with("If") || op.ends_with("Case") || op.ends_with("While")) {
    return FreezeControlFlow(node, inputs);
  }
  auto value = [&] { return Constant(Variable::From(inputs[0].tensor()).Read(), node.name); };
  const OpContext context(*node.op, node.attrs);
  if (op == "ReadVariableOp") return {value()};
  if (op == "VariableShape") return {ShapeOf(value(), node.outputs[0].dtype)};
  if (op == "ResourceGatherNd") return Apply("GatherNd", {value(), inputs[1]});
  if (op == "ResourceGather") {
    const AttrValue& batch_dims = context.attr("batch_dims");
    return Apply("GatherV2", {value(), inputs[1], Int(batch_dims.as_int())},
                 {{"batch_dims", batch_dims}});
  }
  Throw(Mistake::kValue, "only a variable that is just read can become a constant, but the op ", op,
        " uses a resource");
}

}  // namespace

Values AddFrozen(const Function& function, ValueSpan inputs) {
  Values arguments;
  for (const Value& input : inputs) {
    const bool is_kept = input.is_symbolic() || IsFrozen(input);
    arguments.push_back(is_kept ? input : Constant(TensorOn(HostDevice(), input)));
  }
  return Replay(function, arguments,
                [](const Node& node, ValueSpan given) { return FreezeNode(node, given); });
}

}  // namespace rillflow
