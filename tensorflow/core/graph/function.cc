#include "tensorflow/core/graph/function.h"

#include <algorithm>
#include <unordered_set>

namespace rillflow {
namespace {

std::vector<Node*> NodesWithSideEffects(const Graph& graph) {
  std::vector<Node*> nodes;
  for (int i = 0; i < graph.size(); ++i) {
    if (HasSideEffects(graph.node(i))) nodes.push_back(&graph.node(i));
  }
  return nodes;
}

bool HoldsStatefulFunction(const AttrValue& value) {
  if (value.kind() == AttrKind::kFunction) return value.as_function()->is_stateful();
  return value.kind() == AttrKind::kList &&
         std::ranges::any_of(value.as_list(), HoldsStatefulFunction);
}

}  // namespace

Function::Function(std::string name, Ref<Graph> graph, std::vector<Output> inputs,
                   std::vector<Output> outputs)
    : Function(std::move(name), graph, std::move(inputs), std::move(outputs),
               NodesWithSideEffects(*graph)) {}

Function::Function(std::string name, Ref<Graph> graph, std::vector<Output> inputs,
                   std::vector<Output> outputs, std::span<Node* const> targets)
    : name_(std::move(name)),
      graph_(std::move(graph)),
      inputs_(std::move(inputs)),
      outputs_(std::move(outputs)) {
  std::unordered_set<ValueId> given;
  for (Output input : inputs_) given.insert(input.id());
  std::vector<bool> needed(graph_->size());
  auto need_value = [&](Output value) {
    if (!given.contains(value.id())) needed[value.node->index] = true;
  };
  auto need_node = [&](Node* node) {
    if (node->outputs.size() != 1 || !given.contains(node->first_id)) needed[node->index] = true;
  };
  std::ranges::for_each(outputs_, need_value);
  std::ranges::for_each(targets, need_node);
  for (int i = graph_->size() - 1; i >= 0; --i) {
    if (!needed[i]) continue;
    Node& node = graph_->node(i);
    std::ranges::for_each(node.inputs, need_value);
    std::ranges::for_each(node.control_inputs, need_node);
    is_stateful_ |= IsStateful(*node.op, node.attrs);
    nodes_.push_back(&node);
  }
  std::ranges::reverse(nodes_);
}

Function::~Function() = default;

RefCounted& Function::Attachment(std::type_index type, Ref<RefCounted> (*make)()) const {
  std::lock_guard lock(mutex_);
  for (const auto& [key, attachment] : attachments_) {
    if (key == type) return *attachment;
  }
  return *attachments_.emplace_back(type, make()).second;
}

bool IsStateful(const OpDef& op, const Attrs& attrs) {
  return op.traits & (kStateful | kDoesIo) ||
         std::ranges::any_of(attrs, HoldsStatefulFunction, &Attr::value);
}

bool HasSideEffects(const Node& node) {
  return IsStateful(*node.op, node.attrs) && !node.op->has(kOnlyReads);
}

}  // namespace rillflow
