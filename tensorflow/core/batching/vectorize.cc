#include "tensorflow/core/batching/vectorize.h"

#include <algorithm>
#include <unordered_set>

#include "tensorflow/core/batching/batch_loop.h"
#include "tensorflow/core/batching/custom_gradient.h"
#include "tensorflow/core/runtime/gradients.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

using NodeTest = bool (*)(const Node&);

bool HoldsNode(const AttrValue& value, NodeTest test);

// Whether a node passes the test, at any depth of the functions that this one holds.
bool Holds(const Node& node, NodeTest test) {
  return std::ranges::any_of(node.attrs,
                             [&](const Attr& attr) { return HoldsNode(attr.value, test); });
}

bool Reaches(const Node& node, NodeTest test) { return test(node) || Holds(node, test); }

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

bool IsCall(const Node& node) { return node.op->name.ends_with("PartitionedCall"); }

// A custom gradient in a branch or a loop may use the example's tensors from outside it.
bool HidesCustomGradient(const Node& node) {
  return !IsCall(node) &&
         Holds(node, [](const Node& inner) { return inner.attrs.Find(kGradientAttr) != nullptr; });
}

std::unordered_set<ValueId> UsedValues(const Function& function) {
  std::unordered_set<ValueId> used;
  for (const Node* node : function.nodes()) {
    for (Output input : node->inputs) used.insert(input.id());
  }
  for (Output output : function.outputs()) used.insert(output.id());
  return used;
}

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
  const Shape known = result.is_batched ? BatchShape(example, batch_size) : example;
  const Output output = result.value.output();
  Shape& shape = output.node->outputs[output.index].shape;
  if (Compatible(shape, known)) shape = MergeShapes(shape, known);
}

class Vectorizer {
 public:
  Vectorizer(const Function& function, const Value& batch_size, std::vector<std::string>* unruled)
      : function_(function),
        batch_size_(batch_size),
        unruled_(unruled),
        used_(UsedValues(function)) {
    for (const Node* node : function.nodes()) {
      if (node->attrs.Find(kGradientAttr) && !bindings_) bindings_ = MakeRef<Bindings>();
    }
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
      if (unruled_) unruled_->emplace_back(op.name);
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
    KeepCustomGradient(function_.graph(), node, bindings_, batch_size_, inputs, outputs);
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
  if (MustLoop(*function, inputs)) return CallOnEach(function, inputs, batch_size);
  return Vectorizer(*function, batch_size, unruled).Run(inputs);
}

bool MustLoop(const Function& function, std::span<const BatchValue> inputs) {
  const std::unordered_set<ValueId> used = UsedValues(function);
  std::unordered_set<ValueId> varying;
  for (int i = 0; i < inputs.size(); ++i) {
    if (inputs[i].is_batched) varying.insert(function.inputs()[i].id());
  }
  const auto varies = [&](Output input) { return varying.contains(input.id()); };
  for (const Node* node : function.nodes()) {
    if (Reaches(*node, WritesResource) || Reaches(*node, HidesCustomGradient)) return true;
    if (std::ranges::none_of(node->inputs, varies) && !Reaches(*node, HasEffect)) continue;
    for (int i = 0; i < node->outputs.size(); ++i) {
      varying.insert(node->first_id + i);
      if (kObjects.contains(node->outputs[i].dtype) && used.contains(node->first_id + i)) {
        return true;
      }
    }
  }
  return false;
}

Shape BatchShape(const Shape& example, const Value& batch_size) {
  const Tensor* count = batch_size.constant();
  return Concatenate({count ? count->IntAt(0) : kUnknownDim}, example);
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
