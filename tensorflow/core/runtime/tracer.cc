#include "tensorflow/core/runtime/tracer.h"

#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/promise.h"

namespace rillflow {
namespace {

// A composite op without a shape function has the outputs that its expansion has.
std::vector<ValueInfo> InferByExpanding(const OpDef& op, const Attrs& attrs,
                                        std::span<const ValueInfo* const> infos) {
  const auto scratch = MakeRef<Tracer>(MakeRef<Graph>(std::string(op.name)));
  const TraceScope scope(scratch);
  for (const ValueInfo* info : infos) scratch->AddInput(*info);
  std::vector<ValueInfo> outputs;
  for (const Value& output : Expand(op, scratch->inputs(), attrs)) outputs.push_back(output.info());
  return outputs;
}

}  // namespace

Tracer::Tracer(Ref<Graph> graph, Ref<Tracer> parent)
    : graph_(std::move(graph)), parent_(std::move(parent)) {}

Ref<Tracer> Tracer::Nested(std::string name) {
  Ref<Tracer> parent = Ref<Tracer>::Share(ThreadState::Get().tracer);
  Ref<Tracer> tracer = MakeRef<Tracer>(MakeRef<Graph>(std::move(name)), parent);
  if (parent) tracer->origin = parent->origin;
  return tracer;
}

Tracer::~Tracer() = default;

Node& Tracer::Add(Node node, std::string_view name) {
  const ThreadState& thread = ThreadState::Get();
  if (name.empty()) name = node.op->name.substr(node.op->name.starts_with('_'));
  if (thread.tracer == this && !name.ends_with('/')) node.name = thread.name_scope;
  node.name += name;
  if (thread.device && !thread.device->is_custom()) node.device = thread.device->name();
  node.origin = origin || !host_language.current_origin ? origin : host_language.current_origin();
  return graph_->Add(std::move(node));
}

Value Tracer::AddPlaceholder(const ValueInfo& info, std::string_view name) {
  static const OpDef& placeholder = GetOp("Placeholder");
  Node node{.op = &placeholder,
            .attrs = {{"dtype", info.dtype}, {"shape", info.shape}},
            .outputs = {info}};
  return Value(graph_, {&Add(std::move(node), name), 0});
}

Value Tracer::AddInput(const ValueInfo& info, std::string_view name) {
  return inputs_.emplace_back(AddPlaceholder(info, name));
}

Value Tracer::AddConstant(const Tensor& tensor, std::string_view name) {
  static const OpDef& constant = GetOp("Const");
  return AddNode(constant, {}, {{"value", tensor}, {"dtype", tensor.dtype()}}, name)[0];
}

Values Tracer::AddNode(const OpDef& op, ValueSpan inputs, const Attrs& attrs,
                       std::string_view name) {
  Node node{.op = &op, .attrs = attrs, .control_inputs = control_inputs};
  SmallVector<const ValueInfo*, 6> infos;
  for (const Value& input : inputs) {
    node.inputs.push_back(Import(input).output());
    infos.push_back(&node.inputs.back().info());
  }
  try {
    ShapeContext context(op, attrs, infos);
    node.outputs = op.shape || !op.expansion ? context.Infer() : InferByExpanding(op, attrs, infos);
  } catch (Error& error) {
    if (error.code() == Code::kInvalidArgument && error.mistake() == Mistake::kNone) {
      error.set_mistake(Mistake::kValue);
    }
    throw;
  }
  if (op.has(kKeepsState) && !attrs.Find(kStateAttr)) node.attrs.Set(kStateAttr, NewKernelState());
  Node& added = Add(std::move(node), name);
  Values outputs;
  for (int i = 0; i < added.outputs.size(); ++i) outputs.push_back(Value(graph_, {&added, i}));
  return outputs;
}

Value Tracer::Import(const Value& value) {
  const Ref<Graph> home = value.graph();
  if (home == graph_) return value;
  if (const auto found = imported_.find(value.id()); found != imported_.end()) return found->second;
  const Tracer* ancestor = parent_.get();
  while (home && ancestor && ancestor->graph_ != home) ancestor = ancestor->parent_.get();
  if (home && !ancestor) {
    Error error(
        Code::kInvalidArgument,
        StrCat("a tensor of the graph '", home->name(), "' is out of scope in '", graph_->name(),
               "'. Return it from the function, branch or loop body that made it, or "
               "collect it in a tf.TensorArray or tf.Variable, rather than in a Python object"),
        Mistake::kValue);
    AppendOrigin(error, *value.output().node);
    throw error;
  }
  const ScopedAssignment<std::vector<Node*>> independent(control_inputs, {});
  const bool has_data = value.is_ready() || dynamic_cast<Promise*>(value.deferred());
  if (has_data && !kDifferentiable.contains(value.dtype())) {
    return imported_[value.id()] = AddConstant(TensorOn(HostDevice(), value));
  }
  captures_.push_back({value, AddPlaceholder(value.info(), "capture")});
  return imported_[value.id()] = captures_.back().inner;
}

Ref<Function> Tracer::Finish(std::string name, ValueSpan outputs) {
  std::vector<Output> arguments, results;
  for (const Value& output : outputs) results.push_back(Import(output).output());
  for (const Value& input : inputs_) arguments.push_back(input.output());
  for (const Capture& capture : captures_) arguments.push_back(capture.inner.output());
  return MakeRef<Function>(std::move(name), graph_, std::move(arguments), std::move(results));
}

TraceScope::TraceScope(Ref<Tracer> tracer)
    : tracer_(std::move(tracer)),
      current_(ThreadState::Get().tracer, tracer_.get()),
      name_scope_(ThreadState::Get().name_scope, {}) {}

TraceScope::~TraceScope() = default;

Values Replay(const Function& function, ValueSpan inputs) {
  return Replay(function, inputs, [](const Node& node, ValueSpan arguments) {
    return Apply(*node.op, arguments, node.attrs, node.name);
  });
}

Values Replay(const Function& function, ValueSpan inputs, NodeApplier apply) {
  RF_REQUIRE(inputs.size() == function.inputs().size(), "the function '", function.name(),
             "' takes ", function.inputs().size(), " inputs, but got ", inputs.size());
  struct Slot {
    Value value;
    int uses = 0;
  };
  std::unordered_map<ValueId, Slot> slots;
  for (const Node* node : function.nodes()) {
    for (Output input : node->inputs) ++slots[input.id()].uses;
  }
  for (Output output : function.outputs()) ++slots[output.id()].uses;
  auto give = [&](ValueId id, const Value& value) {
    const auto found = slots.find(id);
    if (found != slots.end() && !found->second.value) found->second.value = value;
  };
  // A value is dropped at its last use, so that memory is freed and variables are not copied.
  auto take = [&](std::span<const Output> wanted) {
    Values values;
    for (Output output : wanted) {
      Slot& slot = slots[output.id()];
      values.push_back(--slot.uses ? slot.value : std::move(slot.value));
    }
    return values;
  };
  for (int i = 0; i < inputs.size(); ++i) give(function.inputs()[i].id(), inputs[i]);
  Tracer* tracer = ThreadState::Get().tracer;
  Ref<Origin> unused;
  for (const Node* node : function.nodes()) {
    const ScopedAssignment<Ref<Origin>> origin(tracer ? tracer->origin : unused, node->origin);
    try {
      const Values outputs = apply(*node, take(node->inputs));
      for (int i = 0; i < outputs.size() && i < node->outputs.size(); ++i) {
        give(node->first_id + i, outputs[i]);
      }
    } catch (Error& error) {
      AppendOrigin(error, *node);
      throw;
    }
  }
  return take(function.outputs());
}

}  // namespace rillflow
