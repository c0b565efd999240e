#include "tensorflow/core/batching/vectorize.h"

#include <algorithm>
#include <unordered_set>

#include "tensorflow/core/batching/batch_loop.h"
#include "tensorflow/core/runtime/gradients.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

using NodeTest = bool (*)(const Node&);

bool HoldsNode(const AttrValue& value, NodeTest test);

// Whether the node passes the test, or one in the functions that it holds does.
bool Reaches(const Node& node, NodeTest test) {
  return test(node) || std::ranges::any_of(node.attrs, [&](const Attr& attr) {
           return HoldsNode(attr.value, test);
         });
}

bool HoldsNode(const AttrValue& value, NodeTest test) {
  if (value.kind() == AttrKind::kFunction) {
    return std::ranges::any_of(value.as_function()->nodes(),
                               [&](const Node* node) { return Reaches(*node, test); });
  }
  return value.kind() == AttrKind::kList &&
         std::ranges::any_of(value.as_list(),
                             [&](const auto& item) { return HoldsNode(item, test); });
}

bool HasEffect(const Node& node) {
  return node.op->traits & (kStateful | kDoesIo) && !node.op->has(kOnlyReads);
}

bool WritesResource(const Node& node) {
  return HasEffect(node) && std::ranges::any_of(node.inputs, [](Output input) {
           return input.info().dtype == DType::kResource;
         });
}

bool HoldsFunction(const Node& node) {
  return std::ranges::any_of(node.attrs, [](const Attr& attr) {
    return HoldsNode(attr.value, [](const Node&) { return true; });
  });
}

bool IsCall(const Node& node) { return node.op->name.ends_with("PartitionedCall"); }

// The node's expansion, as a function of its inputs.
Ref<Function> TraceExpansion(const Node& node) {
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(node.name));
  const TraceScope scope(tracer);
  for (Output input : node.inputs) tracer->AddInput(input.info());
  return tracer->Finish(node.name, Expand(*node.op, tracer->inputs(), node.attrs));
}

// Rules compute shapes with ops, which may hide what was known of the example's.
void RestoreShape(const BatchValue& result, const Shape& example, const Value& batch_size) {
  if (!result.value || !result.value.is_symbolic() || !example.has_rank()) return;
  const int64_t count = batch_size.constant() ? batch_size.constant()->IntAt(0) : kUnknownDim;
  const Shape known = result.is_batched ? Concatenate({count}, example) : example;
  const Output output = result.value.output();
  Shape& shape = output.node->outputs[output.index].shape;
  if (Compatible(shape, known)) shape = MergeShapes(shape, known);
}

// A graph's outputs, and what stands for each.
struct Bindings : RefCounted {
  std::vector<Output> outputs;
  BatchValues values;
};

// Runs a node's custom gradient on the batch. It was written for one example, and may use any
// value of the example's graph, so it is traced inside that graph and vectorized in turn.
class BatchedGradient : public GradientOverride {
 public:
  BatchedGradient(Ref<Graph> graph, const Node& node, std::vector<bool> batched_inputs,
                  Ref<Bindings> bindings, Value batch_size)
      : graph_(std::move(graph)),
        node_(node),
        batched_inputs_(std::move(batched_inputs)),
        bindings_(std::move(bindings)),
        batch_size_(std::move(batch_size)) {}

  // The op takes the node's batched outputs and then its inputs.
  void Compute(GradContext& context) override {
    const int first = node_.outputs.size(), count = node_.inputs.size();
    const auto home = MakeRef<Tracer>(graph_, Ref<Tracer>::Share(ThreadState::Get().tracer));
    const auto tracer = MakeRef<Tracer>(MakeRef<Graph>("gradient"), home);
    BatchValues arguments;
    std::vector<Gradient> upstream(first), results(count);
    Values inputs, outputs, gradients;
    for (Output input : node_.inputs) inputs.push_back(Value(graph_, input));
    for (int i = 0; i < first; ++i) {
      outputs.push_back(Value(graph_, {&graph_->node(node_.index), i}));
      if (!context.raw_grad(i)) continue;
      arguments.push_back({context.grad(i), true});
      upstream[i] = tracer->AddInput(TensorType(node_.outputs[i]));
    }
    {
      const TraceScope scope(tracer);
      const RecordedOp recorded(*node_.op, node_.attrs, inputs, outputs);
      SmallVector<bool, 8> needed;
      for (int i = 0; i < count; ++i) needed.push_back(context.needs(first + i));
      GradContext example(recorded, upstream, needed, results);
      ComputeGradient(example);
      for (const Gradient& result : results) {
        if (result) gradients.push_back(Densify(result));
      }
    }
    const Ref<Function> function = tracer->Finish("gradient", gradients);
    AddCaptures(*tracer, arguments);
    const BatchValues batched = Vectorize(function, arguments, batch_size_);
    for (int i = 0, next = 0; i < count; ++i) {
      if (!results[i]) continue;
      const Value stacked = Stacked(batched[next++], batch_size_);
      context.set(first + i, batched_inputs_[i] ? stacked : Sum(stacked, {0}));
    }
  }

 private:
  // What only the gradient uses has not been computed yet.
  void AddCaptures(const Tracer& tracer, BatchValues& arguments) const {
    std::vector<Output> wanted;
    for (const Capture& capture : tracer.captures()) {
      if (capture.outer.graph() == graph_) wanted.push_back(capture.outer.output());
    }
    const auto rest = MakeRef<Function>("saved", graph_, bindings_->outputs, std::move(wanted),
                                        std::span<Node* const>());
    const BatchValues saved = Vectorize(rest, bindings_->values, batch_size_);
    for (int next = 0; const Capture& capture : tracer.captures()) {
      arguments.push_back(capture.outer.graph() == graph_ ? saved[next++]
                                                          : BatchValue{capture.outer});
    }
  }

  Ref<Graph> graph_;
  const Node& node_;
  std::vector<bool> batched_inputs_;
  Ref<Bindings> bindings_;
  Value batch_size_;
};

class Vectorizer {
 public:
  Vectorizer(const Function& function, const Value& batch_size, std::vector<std::string>* unruled)
      : function_(function), batch_size_(batch_size), unruled_(unruled) {
    for (const Node* node : function.nodes()) {
      for (Output input : node->inputs) used_.insert(input.id());
      if (node->attrs.Find(kGradientAttr) && !bindings_) bindings_ = MakeRef<Bindings>();
    }
    for (Output output : function.outputs()) used_.insert(output.id());
  }

  bool MustLoop(std::span<const BatchValue> inputs) const {
    std::unordered_set<ValueId> varying;
    for (int i = 0; i < inputs.size(); ++i) {
      if (inputs[i].is_batched) varying.insert(function_.inputs()[i].id());
    }
    const auto varies = [&](Output input) { return varying.contains(input.id()); };
    for (const Node* node : function_.nodes()) {
      if (Reaches(*node, WritesResource)) return true;
      if (std::ranges::none_of(node->inputs, varies) && !Reaches(*node, HasEffect)) continue;
      for (int i = 0; i < node->outputs.size(); ++i) {
        varying.insert(node->first_id + i);
        if (kObjects.contains(node->outputs[i].dtype) && used_.contains(node->first_id + i)) {
          return true;
        }
      }
    }
    return false;
  }

  BatchValues Run(std::span<const BatchValue> inputs) {
    Values values;
    for (int i = 0; i < inputs.size(); ++i)
      values.push_back(Bind(function_.inputs()[i], inputs[i]));
    return Tagged(
        function_.outputs(), Replay(function_, values, [&](const Node& node, ValueSpan given) {
          const BatchValues arguments = Tagged(node.inputs, given);
          const BatchValues results = node.attrs.Find(kGradientAttr)
                                          ? ApplyWithGradient(node, arguments)
                                          : ApplyNode(node, node.attrs, arguments);
          Values outputs;
          for (int i = 0; i < results.size(); ++i) {
            RestoreShape(results[i], node.outputs[i].shape, batch_size_);
            outputs.push_back(Bind({&function_.graph()->node(node.index), i}, results[i]));
          }
          return outputs;
        }));
  }

 private:
  const Value& Bind(Output output, const BatchValue& value) {
    if (value.is_batched) batched_.insert(output.id());
    if (bindings_ && value.value) {
      bindings_->outputs.push_back(output);
      bindings_->values.push_back(value);
    }
    return value.value;
  }

  BatchValues Tagged(std::span<const Output> outputs, ValueSpan values) const {
    BatchValues tagged;
    for (int i = 0; i < values.size(); ++i) {
      tagged.push_back({values[i], batched_.contains(outputs[i].id())});
    }
    return tagged;
  }

  BatchValues ApplyNode(const Node& node, const Attrs& attrs, const BatchValues& inputs) {
    const OpDef& op = *node.op;
    if (IsCall(node))
      return Vectorize(attrs.Find("f")->as_function(), inputs, batch_size_, unruled_);
    if (Reaches(node, HasEffect)) return Loop(node, attrs, inputs);
    BatchContext context(op, attrs, inputs, node.outputs, batch_size_);
    if (std::ranges::none_of(inputs, &BatchValue::is_batched)) {
      for (Value& output : Apply(op, context.inputs(), attrs, node.name)) {
        context.AddOutput(std::move(output), /*is_batched=*/false);
      }
    } else if (op.batch || op.has(kElementwise)) {
      try {
        op.batch ? op.batch(context) : BatchElementwise(context);
      } catch (const BatchContext::Declined&) {
        return Loop(node, attrs, inputs);
      }
    } else if (op.expansion) {
      return Vectorize(TraceExpansion(node), inputs, batch_size_, unruled_);
    } else {
      if (unruled_ && !HoldsFunction(node)) unruled_->emplace_back(op.name);
      return Loop(node, attrs, inputs);
    }
    return std::move(context.outputs());
  }

  // Outputs that nothing uses are left absent, so their shapes may differ between examples.
  BatchValues Loop(const Node& node, const Attrs& attrs, const BatchValues& inputs) {
    std::vector<int> kept;
    for (int i = 0; i < node.outputs.size(); ++i) {
      const bool may_be_used = bindings_ || used_.contains(node.first_id + i);
      if (may_be_used && !kObjects.contains(node.outputs[i].dtype)) kept.push_back(i);
    }
    const auto apply = [&](ValueSpan example) {
      const Values all = Apply(*node.op, example, attrs, node.name);
      Values results;
      for (int i : kept) results.push_back(all[i]);
      return results;
    };
    const Values stacked = LoopOverBatch(apply, inputs, batch_size_);
    BatchValues outputs(node.outputs.size());
    for (int i = 0; i < kept.size(); ++i) outputs[kept[i]] = {stacked[i], true};
    return outputs;
  }

  BatchValues ApplyWithGradient(const Node& node, const BatchValues& inputs) {
    BatchValues outputs = ApplyNode(node, Attrs(node.attrs).Remove(kGradientAttr), inputs);
    Values linked;
    std::vector<bool> batched_inputs;
    for (BatchValue& output : outputs) {
      // Each example has its own gradient, even for an output that they share.
      if (!output.value) output = {Int(0)};
      if (!kObjects.contains(output.value.dtype())) output = {Stacked(output, batch_size_), true};
      linked.push_back(output.value);
    }
    for (const auto& [value, is_batched] : inputs) {
      linked.push_back(value);
      batched_inputs.push_back(is_batched);
    }
    const Ref<Object> gradient = MakeRef<BatchedGradient>(
        function_.graph(), node, std::move(batched_inputs), bindings_, batch_size_);
    linked = Apply("IdentityN", linked, {{kGradientAttr, gradient}});
    for (int i = 0; i < outputs.size(); ++i) outputs[i].value = linked[i];
    return outputs;
  }

  const Function& function_;
  const Value& batch_size_;
  std::vector<std::string>* unruled_;
  std::unordered_set<ValueId> used_;
  std::unordered_set<ValueId> batched_;
  // Null unless there is a custom gradient, since it keeps every value alive.
  Ref<Bindings> bindings_;
};

}  // namespace

BatchValues Vectorize(const Ref<Function>& function, std::span<const BatchValue> inputs,
                      const Value& batch_size, std::vector<std::string>* unruled) {
  RF_REQUIRE(inputs.size() == function->inputs().size(), "the function '", function->name(),
             "' takes ", function->inputs().size(), " inputs, but got ", inputs.size());
  Vectorizer vectorizer(*function, batch_size, unruled);
  return vectorizer.MustLoop(inputs) ? CallOnEach(function, inputs, batch_size)
                                     : vectorizer.Run(inputs);
}

BatchValues CallOnEach(const Ref<Function>& function, std::span<const BatchValue> inputs,
                       const Value& batch_size) {
  std::vector<DType> dtypes;
  for (Output output : function->outputs()) dtypes.push_back(output.info().dtype);
  const auto call = [&](ValueSpan example) {
    return Apply(function->is_stateful() ? "StatefulPartitionedCall" : "PartitionedCall", example,
                 {{"Tout", AttrValue::ListOf(dtypes)}, {"f", function}});
  };
  BatchValues outputs;
  for (Value& stacked : LoopOverBatch(call, inputs, batch_size)) {
    outputs.push_back({std::move(stacked), true});
  }
  return outputs;
}

}  // namespace rillflow
