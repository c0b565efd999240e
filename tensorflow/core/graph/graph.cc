#include "tensorflow/core/graph/graph.h"

#include <algorithm>
#include <atomic>

namespace rillflow {
namespace {

bool HoldsFunction(const AttrValue& value) {
  if (value.kind() != AttrKind::kList) return value.kind() == AttrKind::kFunction;
  return !value.as_list().empty() && HoldsFunction(value.as_list()[0]);
}

bool HoldsReference(const AttrValue& value) {
  return value.kind() == AttrKind::kObject || HoldsFunction(value);
}

}  // namespace

ValueId NewValueIds(int count) {
  static std::atomic<ValueId> next = 1;
  return next.fetch_add(count, std::memory_order_relaxed);
}

Graph::Graph(std::string name) : name_(std::move(name)) {}

Graph::~Graph() = default;

Node* Graph::Find(std::string_view node_name) const {
  const auto found = by_name_.find(node_name);
  return found == by_name_.end() ? nullptr : found->second;
}

Node& Graph::Add(Node node) {
  // A name that ends in a slash is that of a scope, which its last node takes as it is.
  if (node.name.ends_with('/')) {
    node.name.pop_back();
    if (Find(node.name)) node.name = UniqueName(node.name);
    name_uses_.try_emplace(node.name, 1);
  } else {
    node.name = UniqueName(node.name);
  }
  node.index = size();
  const bool may_grow = std::ranges::any_of(node.attrs, HoldsFunction, &Attr::value);
  node.first_id =
      NewValueIds(std::max<int>(node.outputs.size(), may_grow ? kIdsOfFunctionalNode : 0));
  Node& added = *nodes_.emplace_back(std::make_unique<Node>(std::move(node)));
  by_name_.emplace(added.name, &added);
  return added;
}

std::string Graph::UniqueName(const std::string& wanted) {
  int& uses = name_uses_[wanted];
  if (uses++ == 0) return wanted;
  for (;; ++uses) {
    std::string name = wanted + "_" + std::to_string(uses - 1);
    if (name_uses_.try_emplace(name, 1).second) return name;
  }
}

GraphOwner::GraphOwner(Ref<Graph> graph) : graph_(std::move(graph)) {
  ++std::atomic_ref(graph_->owners_);
}

GraphOwner::~GraphOwner() {
  if (--std::atomic_ref(graph_->owners_) > 0) return;
  for (const auto& node : graph_->nodes_) {
    if (std::ranges::none_of(node->attrs, HoldsReference, &Attr::value)) continue;
    for (const auto& [name, value] : Attrs(node->attrs)) {
      if (HoldsReference(value)) node->attrs.Remove(name);
    }
  }
}

void AppendOrigin(Error& error, const Node& node) {
  error.Append(StrCat("\n  in the node '", node.name, "'"));
  if (const Origin* origin = node.origin.get()) {
    error.Append(StrCat(", made at File \"", origin->file, "\", line ", origin->line, ", in ",
                        origin->function));
  }
}

}  // namespace rillflow
