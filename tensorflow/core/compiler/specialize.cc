#include "tensorflow/core/compiler/specialize.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

// The function that a call, or a branch on a known value, runs on its last inputs. Null otherwise.
Ref<Function> KnownCallee(const Attrs& attrs, ValueSpan inputs) {
  if (const AttrValue* callee = attrs.Find("f")) return callee->as_function();
  const AttrValue* then_branch = attrs.Find("then_branch");
  const AttrValue* branches = attrs.Find("branches");
  const Tensor* choice = then_branch || branches ? inputs[0].constant() : nullptr;
  if (!choice || choice->rank() != 0 || !(kIndices | DType::kBool).contains(choice->dtype())) {
    return nullptr;
  }
  const int64_t index = choice->IntAt(0);
  if (then_branch) return (index ? then_branch : attrs.Find("else_branch"))->as_function();
  const std::span<const AttrValue> list = branches->as_list();
  return (index >= 0 && index < list.size() ? list[index] : list.back()).as_function();
}

bool IsControlFlow(const OpDef& op) {
  static const OpDef* const kOps[] = {FindOp("PartitionedCall"),
                                      FindOp("StatefulPartitionedCall"),
                                      FindOp("If"),
                                      FindOp("StatelessIf"),
                                      FindOp("Case"),
                                      FindOp("StatelessCase")};
  return std::ranges::count(kOps, &op);
}

std::string KeyOf(const OpDef& op, const Attrs& attrs, ValueSpan inputs) {
  std::string key(op.name);
  for (const Value& input : inputs) AttrValue(input.id()).AppendKey(key);
  for (const auto& [name, value] : attrs) value.AppendKey(key += name);
  return key;
}

// Runs a pure op on constants, unless its result would be much larger than they are. A broadcast
// is never worth storing: fused programs read its source instead.
std::optional<std::vector<Tensor>> Evaluate(const OpDef& op, const Attrs& attrs, ValueSpan inputs,
                                            ValueSpan outputs) {
  if (!op.cpu || op.has(kMayBlock)) return std::nullopt;
  SmallVector<const Tensor*, 4> tensors;
  constexpr int64_t kMostGrowth = 1 << 16;
  int64_t room = BroadcastSource(op) < 0 ? kMostGrowth : 0;
  for (const Value& input : inputs) {
    if (!input.constant()) return std::nullopt;
    tensors.push_back(input.constant());
    room += tensors.back()->size();
  }
  for (const Value& output : outputs) {
    const int64_t size = output.shape().num_elements();
    if (size < 0 || (room -= size) < 0 || kObjects.contains(output.dtype())) return std::nullopt;
  }
  try {
    KernelContext kernel(op, attrs, tensors);
    kernel.Run();
    return std::vector(kernel.results().begin(), kernel.results().end());
  } catch (const Error&) {
    return std::nullopt;  // It is raised when the plan gets there.
  }
}

// Applies the nodes of a function to the current trace, simplifying each as it goes.
class Simplifier {
 public:
  Values Inline(const Function& function, ValueSpan inputs) {
    return Replay(function, inputs,
                  [this](const Node& node, ValueSpan arguments) { return Add(node, arguments); });
  }

 private:
  Values Add(const Node& node, ValueSpan inputs) {
    static const OpDef& constant = GetOp("Const");
    static const OpDef& identity_n = GetOp("IdentityN");
    const OpDef& op = *node.op;
    if (&op == &constant) return {SharedConstant(node.attrs.Find("value")->as_tensor())};
    if (&op == &identity_n) return Values(inputs);
    if (!op.cpu && op.expansion) return InlineExpansion(node, inputs);
    if (const Ref<Function> callee =
            IsControlFlow(op) ? KnownCallee(node.attrs, inputs) : nullptr) {
      return Inline(*callee, inputs.last(callee->inputs().size()));
    }
    if (IsStateful(op, node.attrs)) return AddStateful(node, inputs);
    const auto [entry, is_new] = known_.try_emplace(KeyOf(op, node.attrs, inputs));
    Values& outputs = entry->second;
    if (is_new) outputs = AddPure(node, inputs);
    return outputs;
  }

  // An optimizer reads its rate and its step count anew for each variable. Reads of a scalar merge
  // unless something between could write it, which assigning to an array cannot.
  Values AddStateful(const Node& node, ValueSpan inputs) {
    const std::string_view name = node.op->name;
    const bool reads = name == "ReadVariableOp";
    const bool assigns = name.starts_with("Assign") && name.ends_with("VariableOp");
    const Contents held = reads || assigns ? inputs[0].info().contents : Contents();
    const int rank = held.size() == 1 ? held[0].shape.rank() : -1;
    if (!node.op->has(kOnlyReads) && rank <= 0) scalar_reads_.clear();
    if (!reads || rank != 0) return Apply(*node.op, inputs, node.attrs, node.name);
    Values& outputs = scalar_reads_[inputs[0].id()];
    if (outputs.empty()) outputs = Apply(*node.op, inputs, node.attrs, node.name);
    return outputs;
  }

  Values AddPure(const Node& node, ValueSpan inputs) {
    Values outputs = Apply(*node.op, inputs, node.attrs, node.name);
    if (node.op->has(kView) && outputs.size() == 1 && inputs[0].dtype() == outputs[0].dtype() &&
        inputs[0].shape().is_fully_defined() && inputs[0].shape() == outputs[0].shape() &&
        std::ranges::all_of(inputs.subspan(1), &Value::constant)) {
      return {inputs[0]};
    }
    std::optional<std::vector<Tensor>> results;
    if (!std::ranges::all_of(outputs, &Value::constant)) {
      results = Evaluate(*node.op, node.attrs, inputs, outputs);
    }
    for (int i = 0; i < outputs.size(); ++i) {
      if (const Tensor* value = results ? &(*results)[i] : outputs[i].constant()) {
        outputs[i] = SharedConstant(*value);
      }
    }
    return outputs;
  }

  Value SharedConstant(const Tensor& tensor) {
    std::string key;
    AttrValue(tensor).AppendKey(key);
    Value& constant = constants_[key];
    if (!constant) constant = Constant(tensor);
    return constant;
  }

  // The expansion is traced apart first, so that its nodes are simplified too.
  Values InlineExpansion(const Node& node, ValueSpan inputs) {
    const Ref<Tracer> tracer = Tracer::Nested(node.name);
    Ref<Function> expansion;
    {
      const TraceScope scope(tracer);
      for (const Value& input : inputs) tracer->AddInput(input.info());
      expansion = tracer->Finish(node.name, Expand(*node.op, tracer->inputs(), node.attrs));
    }
    return Inline(*expansion, inputs);
  }

  std::unordered_map<std::string, Values> known_;
  std::unordered_map<std::string, Value> constants_;
  std::map<ValueId, Values> scalar_reads_;
};

}  // namespace

int BroadcastSource(const OpDef& op) {
  static const OpDef* const broadcast_to = FindOp("BroadcastTo");
  static const OpDef* const fill = FindOp("Fill");
  return &op == broadcast_to ? 0 : &op == fill ? 1 : -1;
}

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

}  // namespace rillflow
