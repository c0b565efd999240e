#include "tensorflow/core/ops/functional/faithful_replay.h"

#include <algorithm>
#include <unordered_set>

#include "tensorflow/core/ops/functional/gradient_parts.h"
#include "tensorflow/core/ops/functional/subgraphs.h"

namespace rillflow {
namespace {

bool HoldsCustomGradient(const Function& function);

bool HasCustomGradient(const Node* node) {
  return node->attrs.Find(kGradientAttr) ||
         std::ranges::any_of(FunctionsOf(node->attrs),
                             [](const Ref<Function>& f) { return HoldsCustomGradient(*f); });
}

bool HoldsCustomGradient(const Function& function) {
  struct Answer : RefCounted {
    std::once_flag once;
    bool holds = false;
  };
  Answer& answer = function.attachment<Answer>();
  std::call_once(answer.once,
                 [&] { answer.holds = std::ranges::any_of(function.nodes(), HasCustomGradient); });
  return answer.holds;
}

// A closure may use what was computed for it alone, and what the function therefore leaves out.
Ref<Function> WithUnusedNodes(const Function& function) {
  std::unordered_set<const Node*> members(function.nodes().begin(), function.nodes().end());
  std::unordered_set<ValueId> available;
  for (Output input : function.inputs()) available.insert(input.id());
  std::vector<Node*> targets;
  for (int i = 0; i < function.graph()->size(); ++i) {
    Node& node = function.graph()->node(i);
    const bool can_run =
        node.op->name != "Placeholder" && !HasSideEffects(node) && node.control_inputs.empty() &&
        std::ranges::all_of(node.inputs, [&](Output in) { return available.contains(in.id()); });
    if (!can_run && !members.contains(&node)) continue;
    targets.push_back(&node);
    for (int k = 0; k < node.outputs.size(); ++k) available.insert(node.first_id + k);
  }
  return MakeRef<Function>(function.name(), function.graph(), function.inputs(), function.outputs(),
                           targets);
}

// Where the copies of some graphs' values are. The graph of the copies holds this, so this must not
// hold that graph.
class Copies : public RefCounted {
 public:
  void Add(const Value& original, const Value& copy) {
    if (!IsOriginal(original)) originals_.push_back(original.graph());
    const Output output = ThreadState::Get().tracer->Import(copy).output();
    places_[original.id()] = {output.node->index, output.index, output.id()};
  }

  bool IsOriginal(const Value& value) const {
    return std::ranges::count(originals_, value.graph());
  }

  // A tracer in which the originals are in scope, as well as all that is in scope now.
  Ref<Tracer> NewTracer() const {
    Ref<Tracer> parent = Ref<Tracer>::Share(ThreadState::Get().tracer);
    for (const Ref<Graph>& graph : originals_) parent = MakeRef<Tracer>(graph, parent);
    return MakeRef<Tracer>(MakeRef<Graph>("custom_gradient"), parent);
  }

  // The original itself if no copy is in scope, which then fails as any stray tensor does.
  Value CopyOf(const Value& original) const {
    const auto found = places_.find(original.id());
    if (found == places_.end()) return original;
    const auto [node, index, id] = found->second;
    for (Tracer* tracer = ThreadState::Get().tracer; tracer; tracer = tracer->parent().get()) {
      const Ref<Graph>& graph = tracer->graph();
      if (node >= graph->size()) continue;
      const Output output{&graph->node(node), index};
      if (index < output.node->outputs.size() && output.id() == id) return Value(graph, output);
    }
    return original;
  }

 private:
  struct Place {
    int node, index;
    ValueId id;
  };

  std::vector<Ref<Graph>> originals_;
  std::unordered_map<ValueId, Place> places_;
};

// Traces a gradient aside, and then replays that with copies in place of the originals it used.
class RedirectedGradient : public GradientOverride {
 public:
  // Without a `custom` gradient it is the op's own, whose functions hold custom ones.
  RedirectedGradient(const AttrValue* custom, Ref<Copies> copies)
      : custom_(custom ? *custom : AttrValue()), copies_(std::move(copies)) {}

  void Compute(GradContext& context) override {
    const Ref<Tracer> aside = copies_->NewTracer();
    Values parts;
    const std::vector<GradientForm> forms = FlattenGradients(Trace(aside, context), parts);
    const Ref<Function> function = aside->Finish(aside->graph()->name(), parts);
    Values inputs;
    std::vector<Capture> aliases;
    for (const Capture& capture : aside->captures()) {
      inputs.push_back(copies_->CopyOf(capture.outer));
      if (copies_->IsOriginal(capture.outer)) aliases.push_back({capture.outer, inputs.back()});
    }
    std::vector<Gradient> gradients =
        AssembleGradients(forms, ReplayFaithfully(*function, inputs, aliases));
    for (int i = 0; i < gradients.size(); ++i) context.set(i, std::move(gradients[i]));
  }

 private:
  std::vector<Gradient> Trace(const Ref<Tracer>& tracer, const GradContext& context) const {
    const TraceScope scope(tracer);
    SmallVector<bool, 8> needed;
    std::vector<Gradient> upstream, results(context.num_inputs());
    for (int i = 0; i < context.num_inputs(); ++i) needed.push_back(context.needs(i));
    for (int i = 0; i < context.num_outputs(); ++i) upstream.push_back(context.raw_grad(i));
    GradContext inner(context.recorded(), upstream, needed, results);
    if (custom_.kind() == AttrKind::kNone) {
      context.op().gradient(inner);
    } else {
      dynamic_cast<GradientOverride&>(custom_.as_object()).Compute(inner);
    }
    return results;
  }

  const AttrValue custom_;
  const Ref<Copies> copies_;
};

}  // namespace

Values ReplayFaithfully(const Function& function, ValueSpan inputs,
                        std::span<const Capture> aliases) {
  Ref<Function> widened;
  Ref<Copies> copies;
  if (ThreadState::Get().tracer && HoldsCustomGradient(function)) {
    widened = WithUnusedNodes(function);
    copies = MakeRef<Copies>();
    for (const Capture& alias : aliases) copies->Add(alias.outer, alias.inner);
    for (int i = 0; i < std::min(inputs.size(), function.inputs().size()); ++i) {
      copies->Add(Value(function.graph(), function.inputs()[i]), inputs[i]);
    }
  }
  return Replay(widened ? *widened : function, inputs, [&](const Node& node, ValueSpan arguments) {
    Attrs attrs = node.attrs;
    const AttrValue* custom = node.attrs.Find(kGradientAttr);
    if (copies && (custom || node.op->gradient) && HasCustomGradient(&node)) {
      attrs.Set(kGradientAttr, MakeRef<RedirectedGradient>(custom, copies));
    }
    const Values outputs = Apply(*node.op, arguments, attrs, node.name);
    for (int i = 0; i < node.outputs.size(); ++i) {
      Refine(outputs[i], node.outputs[i]);
      if (!copies) continue;
      copies->Add(Value(function.graph(), {&function.graph()->node(node.index), i}), outputs[i]);
    }
    return outputs;
  });
}

}  // namespace rillflow
