// Passes that replace patterns of a specialized function by ops that only plans hold.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "tensorflow/core/graph/function.h"
#include "tensorflow/core/runtime/apply.h"

namespace rillflow {

// Returns the function itself if it finds nothing to change. The result takes the same inputs.
using Rewrite = Ref<Function> (*)(Ref<Function>);

// Passes run by stage, and within one in the order of their names.
enum class RewriteStage { kLoops, kWindows, kProducts, kLast };
bool RegisterRewrite(RewriteStage stage, std::string_view name, Rewrite rewrite);
Ref<Function> RunRewrites(Ref<Function> function);

// A record that is not in the registry, so no graph of a user's can hold it. It lasts forever.
OpDef& PlanOp(std::string_view signature);

// One reading of a value: as an input of a node or, if that is null, as a result of the function.
struct Use {
  const Node* node;
  int input;
};

// A pass looks at a function's nodes, says which to replace, and calls Finish. That traces the
// function again, without the pure nodes that nothing reads any more.
class Rewriter {
 public:
  explicit Rewriter(Ref<Function> function);

  const Function& function() const { return *function_; }
  // In program order.
  std::span<const Use> Uses(Output value);
  // The node that is the value's one use, or null.
  const Node* OnlyUser(Output value);
  // Whether no node from `first` up to `last`, both excluded, has side effects.
  bool IsUndisturbed(const Node& first, const Node& last);
  // Whether `value`, as read at `at`, follows from constants and from variables that the function
  // only reads, so that it is likely to be the same in the next call.
  bool IsSteady(Output value, const Node& at);

  // `build` runs in the node's place, during Finish. It applies ops, and returns the node's
  // outputs.
  void Replace(const Node& node, std::function<Values()> build);
  bool IsReplaced(const Node& node) const { return builders_.contains(node.index); }
  Ref<Function> Finish();

  // The rest is for use inside `build`. This is what a value of an earlier node has become.
  const Value& Now(Output value) const { return values_[value.node->index][value.index]; }
  // Applies `prepare` to the sources. If all are steady, its ops run only after one of their
  // variables has been written, and plans with the same preparation share one result. So that they
  // can, its ops must be pure and have no objects as attributes, and it must capture no value.
  Values Prepare(std::span<const Output> sources, FunctionRef<Values(ValueSpan)> prepare);

 private:
  void Index();
  // Adds the nodes that a steady value follows from.
  bool CollectSteady(Output value, const Node& at, std::vector<const Node*>& nodes);

  Ref<Function> function_;
  bool is_indexed_ = false;
  std::unordered_map<ValueId, std::vector<Use>> uses_;
  // For each node, how many with side effects come before it.
  std::vector<int> effects_before_;
  std::unordered_map<int, std::function<Values()>> builders_;
  std::vector<Values> values_;
  const Node* current_ = nullptr;
};

// The node's first output.
inline Output ResultOf(const Node& node) { return {const_cast<Node*>(&node), 0}; }
// Whether the node is one, and its op has this name.
inline bool IsOp(const Node* node, std::string_view name) { return node && node->op->name == name; }
// The given value, or else the default.
inline const AttrValue& AttrOf(const Node& node, std::string_view name) {
  return OpContext(*node.op, node.attrs).attr(name);
}

}  // namespace rillflow
