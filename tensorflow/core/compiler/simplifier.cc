#include "tensorflow/core/compiler/simplifier.h"

#include <algorithm>
#include <optional>
#include <string>

#include "tensorflow/core/compiler/nodes.h"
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

// Whether the one output is certain to be the first input.
bool ChangesNothing(const OpDef& op, ValueSpan inputs, ValueSpan outputs) {
  if (!op.has(kView) && op.name != "Sum") return false;
  return outputs.size() == 1 && inputs[0].dtype() == outputs[0].dtype() &&
         inputs[0].shape().is_fully_defined() && inputs[0].shape() == outputs[0].shape() &&
         std::ranges::all_of(inputs.subspan(1), &Value::constant) &&
         (op.has(kView) || inputs[1].constant()->size() == 0);
}

}  // namespace

Values Simplifier::Inline(const Function& function, ValueSpan inputs) {
  return Replay(function, inputs, [this](const Node& node, ValueSpan arguments) {
    return Add(*node.op, arguments, node.attrs, node.name);
  });
}

Values Simplifier::Add(const OpDef& op, ValueSpan inputs, const Attrs& attrs,
                       std::string_view name) {
  static const OpDef& constant = GetOp("Const");
  static const OpDef& identity_n = GetOp("IdentityN");
  if (&op == &constant) return {SharedConstant(attrs.Find("value")->as_tensor())};
  if (&op == &identity_n) return Values(inputs);
  if (!op.cpu && op.expansion) return InlineExpansion(op, inputs, attrs);
  if (const Ref<Function> callee = IsControlFlow(op) ? KnownCallee(attrs, inputs) : nullptr) {
    return Inline(*callee, inputs.last(callee->inputs().size()));
  }
  if (IsStateful(op, attrs)) return AddStateful(op, inputs, attrs, name);
  Values& outputs = known_[KeyOf(op, attrs, inputs)];
  if (outputs.empty()) outputs = AddPure(op, inputs, attrs, name);
  return outputs;
}

Value Simplifier::Call(std::string_view op, ValueSpan inputs, const Attrs& attrs) {
  return Add(GetOp(op), inputs, attrs)[0];
}

// An optimizer reads its rate and its step count anew for each variable. Reads of a scalar merge
// unless something between could write it, which assigning to an array cannot.
Values Simplifier::AddStateful(const OpDef& op, ValueSpan inputs, const Attrs& attrs,
                               std::string_view name) {
  const bool reads = op.name == "ReadVariableOp";
  const bool assigns = op.name.starts_with("Assign") && op.name.ends_with("VariableOp");
  const Contents held = reads || assigns ? inputs[0].info().contents : Contents();
  const int rank = held.size() == 1 ? held[0].shape.rank() : -1;
  if (!op.has(kOnlyReads) && rank <= 0) scalar_reads_.clear();
  if (!reads || rank != 0) return Apply(op, inputs, attrs, name);
  Values& outputs = scalar_reads_[inputs[0].id()];
  if (outputs.empty()) outputs = Apply(op, inputs, attrs, name);
  return outputs;
}

Values Simplifier::AddPure(const OpDef& op, ValueSpan inputs, const Attrs& attrs,
                           std::string_view name) {
  Values outputs = Apply(op, inputs, attrs, name);
  if (ChangesNothing(op, inputs, outputs)) return {inputs[0]};
  std::optional<std::vector<Tensor>> results;
  if (!std::ranges::all_of(outputs, &Value::constant)) {
    results = Evaluate(op, attrs, inputs, outputs);
  }
  for (int i = 0; i < outputs.size(); ++i) {
    if (const Tensor* value = results ? &(*results)[i] : outputs[i].constant()) {
      outputs[i] = SharedConstant(*value);
    }
  }
  return outputs;
}

Value Simplifier::SharedConstant(const Tensor& tensor) {
  std::string key;
  AttrValue(tensor).AppendKey(key);
  Value& constant = constants_[key];
  if (!constant) constant = Constant(tensor);
  return constant;
}

// The expansion is traced apart first, so that its nodes are simplified too.
Values Simplifier::InlineExpansion(const OpDef& op, ValueSpan inputs, const Attrs& attrs) {
  // An expansion may count on what the shape function checks, and the shapes are better known now.
  if (op.shape) {
    std::vector<const ValueInfo*> infos;
    for (const Value& input : inputs) infos.push_back(&input.output().info());
    ShapeContext(op, attrs, infos).Infer();
  }
  const Ref<Tracer> tracer = Tracer::Nested(std::string(op.name));
  Ref<Function> expansion;
  {
    const TraceScope scope(tracer);
    for (const Value& input : inputs) tracer->AddInput(input.info());
    expansion = tracer->Finish(std::string(op.name), Expand(op, tracer->inputs(), attrs));
  }
  return Inline(*expansion, inputs);
}

}  // namespace rillflow
