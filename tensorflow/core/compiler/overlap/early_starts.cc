// Moves an op that only starts work in the background, such as reducing a bucket of gradients, up
// to the last of its inputs. It passes nothing that does I/O, so collectives keep their order.
#include <algorithm>
#include <map>

#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/graph/nested_functions.h"

namespace rillflow {
namespace {

constexpr std::string_view kStartsEarly = "_starts_early";

bool StartsEarly(const Node* node) { return node->attrs.Find(kStartsEarly); }

Ref<Function> MoveStartsUp(Ref<Function> function) {
  const std::vector<Node*>& nodes = function->nodes();
  if (std::ranges::none_of(nodes, StartsEarly)) return function;
  // The starts that go just before each node.
  std::map<const Node*, std::vector<const Node*>> moved;
  int barrier = -1;
  for (const Node* node : nodes) {
    if (!StartsEarly(node)) {
      if (DoesIo(*node->op, node->attrs)) barrier = node->index;
      continue;
    }
    for (Output input : node->inputs) barrier = std::max(barrier, input.node->index);
    const Node* next = *std::ranges::upper_bound(nodes, barrier, {}, &Node::index);
    if (StartsEarly(next)) {
      barrier = node->index;
    } else {
      moved[next].push_back(node);
    }
  }

  Rewriter rewriter(function);
  std::map<const Node*, Values> results;
  auto apply = [&](const Node* node) {
    Values inputs;
    for (Output input : node->inputs) inputs.push_back(rewriter.Now(input));
    return Apply(*node->op, inputs, node->attrs, node->name);
  };
  for (const auto& [next, starts] : moved) {
    rewriter.Replace(*next, [&, next] {
      for (const Node* start : moved[next]) results[start] = apply(start);
      return apply(next);
    });
    for (const Node* start : starts)
      rewriter.Replace(*start, [&, start] { return results[start]; });
  }
  return rewriter.Finish();
}

const bool kRegistered = RegisterRewrite(RewriteStage::kLast, "early starts", MoveStartsUp);

}  // namespace
}  // namespace rillflow
