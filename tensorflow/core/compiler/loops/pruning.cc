#include "tensorflow/core/compiler/loops/pruning.h"

#include <algorithm>
#include <unordered_set>

#include "tensorflow/core/compiler/loops/scan.h"
#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {
namespace {

using Mask = std::vector<bool>;

// What is left of a loop's inputs and outputs, and its attributes then.
struct Pruned {
  Mask inputs, outputs;
  Attrs attrs;
};

template <typename Items>
auto Kept(const Items& items, const Mask& mask) {
  std::vector<std::decay_t<decltype(items[0])>> kept;
  for (int i = 0; i < mask.size(); ++i) {
    if (mask[i]) kept.push_back(items[i]);
  }
  return kept;
}

Ref<Function> Restricted(const Function& function, const Mask& inputs, const Mask& outputs) {
  return MakeRef<Function>(function.name(), function.graph(), Kept(function.inputs(), inputs),
                           Kept(function.outputs(), outputs));
}

// Widens the masks to all that they and the side effects depend on. The first `carried` inputs are
// the outputs of the turn before.
void AddDependencies(const Function& function, int carried, Mask& inputs, Mask& outputs) {
  std::unordered_map<const Node*, int> places;
  for (int i = 0; i < inputs.size(); ++i) places[function.inputs()[i].node] = i;
  std::vector<const Node*> pending;
  for (const Node* node : function.nodes()) {
    if (HasSideEffects(*node)) pending.push_back(node);
  }
  for (Output output : Kept(function.outputs(), outputs)) pending.push_back(output.node);
  for (int i = 0; i < carried; ++i) {
    if (inputs[i] || outputs[i]) pending.push_back(function.inputs()[i].node);
  }
  for (Mask seen(function.graph()->size()); !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    if (seen[node->index]) continue;
    seen[node->index] = true;
    for (Output input : node->inputs) pending.push_back(input.node);
    const auto place = places.find(node);
    if (place == places.end()) continue;
    inputs[place->second] = true;
    if (place->second >= carried) continue;
    outputs[place->second] = true;
    pending.push_back(function.outputs()[place->second].node);
  }
}

void PruneWhile(const Node& node, Pruned& pruned) {
  const Ref<Function> condition = Flattened(*AttrOf(node, "cond").as_function());
  const Ref<Function> body = Flattened(*AttrOf(node, "body").as_function());
  Mask test = {true};
  AddDependencies(*condition, 0, pruned.inputs, test);
  AddDependencies(*body, pruned.inputs.size(), pruned.inputs, pruned.outputs);
  const Mask& kept = pruned.inputs;
  pruned.attrs.Set("cond", Restricted(*condition, kept, test));
  pruned.attrs.Set("body", Restricted(*body, kept, kept)).Remove("T");
  if (const std::span shapes = AttrOf(node, "output_shapes").as_list(); !shapes.empty()) {
    pruned.attrs.Set("output_shapes", AttrValue::List(Kept(shapes, kept)));
  }
}

void PruneScan(const Node& node, Pruned& pruned) {
  Scan scan = Scan::From(node.attrs);
  for (const Ref<Function>& body : scan.bodies) {
    AddDependencies(*body, scan.num_carried(), pruned.inputs, pruned.outputs);
  }
  for (Ref<Function>& body : scan.bodies) body = Restricted(*body, pruned.inputs, pruned.outputs);
  scan.roles = Kept(scan.roles, pruned.inputs);
  scan.is_batched = Kept(scan.is_batched, pruned.inputs);
  pruned.attrs = scan.ToAttrs();
}

std::optional<Pruned> Prune(const Node& node, const Mask& wanted) {
  if (!IsWhile(node) && node.op != &Scan::Op()) return std::nullopt;
  Pruned pruned{Mask(node.inputs.size()), wanted, node.attrs};
  try {
    IsWhile(node) ? PruneWhile(node, pruned) : PruneScan(node, pruned);
  } catch (const Error&) {
    return std::nullopt;  // It is raised if the loop gets there.
  }
  return pruned;
}

}  // namespace

Ref<Function> PruneLoops(Ref<Function> function) {
  std::unordered_set<ValueId> wanted;
  std::unordered_map<const Node*, std::optional<Pruned>> live;
  for (Output output : function->outputs()) wanted.insert(output.id());
  for (int n = function->nodes().size() - 1; n >= 0; --n) {
    const Node& node = *function->nodes()[n];
    Mask outputs;
    for (int i = 0; i < node.outputs.size(); ++i)
      outputs.push_back(wanted.contains(node.first_id + i));
    if (!HasSideEffects(node) && !std::ranges::count(outputs, true)) continue;
    const std::optional<Pruned>& pruned = live[&node] = Prune(node, outputs);
    for (int i = 0; i < node.inputs.size(); ++i) {
      if (!pruned || pruned->inputs[i]) wanted.insert(node.inputs[i].id());
    }
  }
  return Retrace(*function, [&](const Node& node, ValueSpan inputs) {
    const auto found = live.find(&node);
    if (found == live.end()) return Values();
    const std::optional<Pruned>& pruned = found->second;
    if (!pruned) return Apply(*node.op, inputs, node.attrs, node.name);
    const Values kept = Apply(*node.op, Kept(inputs, pruned->inputs), pruned->attrs, node.name);
    Values outputs;
    const Value* next = kept.begin();
    for (bool is_kept : pruned->outputs) outputs.push_back(is_kept ? *next++ : Value());
    return outputs;
  });
}

}  // namespace rillflow::loops
