#include "tensorflow/core/formats/graphs/library_index.h"

#include <algorithm>

#include "tensorflow/core/formats/graphs/node_reader.h"

namespace rillflow {
namespace {

// Reading, inlining and differentiating all recurse once for each level.
constexpr int kDeepestNesting = 64;
// A few functions that each call the next twice would otherwise fill the memory.
constexpr int64_t kMostInlinedNodes = 1 << 22;

void RequireShallow(int depth, std::string_view name) {
  RF_REQUIRE(depth <= kDeepestNesting, "the function '", name,
             "' is recursive, or lies among more ", "than ", kDeepestNesting, " levels of calls");
}

}  // namespace

LibraryIndex::LibraryIndex(const GraphProto* graph) {
  const auto* library = tensorflow_GraphDef_library(graph);
  for (const FunctionProto* function : Items(library, tensorflow_FunctionDefLibrary_function)) {
    const tensorflow_OpDef* signature = tensorflow_FunctionDef_signature(function);
    RF_REQUIRE(signature, "a function of the graph has no signature");
    functions_.emplace(FromField(tensorflow_OpDef_name(signature)), function);
  }
  for (const auto* gradient : Items(library, tensorflow_FunctionDefLibrary_registered_gradients)) {
    gradients_.emplace(FromField(tensorflow_RegisteredGradient_registered_op_type(gradient)),
                       FromField(tensorflow_RegisteredGradient_gradient_func(gradient)));
  }
}

const FunctionProto* LibraryIndex::Find(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : found->second;
}

std::string_view LibraryIndex::GradientFunction(std::string_view type) const {
  const auto found = gradients_.find(type);
  return found == gradients_.end() ? "" : found->second;
}

bool LibraryIndex::IsMissing(const NodeProto* node) const {
  return !FindPublicOp(OpOf(node)) && !Find(OpOf(node));
}

const LibraryIndex::Extent& LibraryIndex::MeasureFunction(std::string_view name, int depth) {
  RequireShallow(depth, name);
  auto found = extents_.find(name);
  if (found == extents_.end()) {
    const FunctionProto* function = Find(name);
    if (!function) Throw(Code::kNotFound, "the graph has no function named '", name, "'");
    Extent extent = Measure(Items(function, tensorflow_FunctionDef_node_def), depth);
    found = extents_.emplace(name, std::move(extent)).first;
  }
  RequireShallow(depth + found->second.depth, name);
  return found->second;
}

LibraryIndex::Extent LibraryIndex::Measure(NodeProtos nodes, int depth) {
  Extent extent{.nodes = std::ssize(nodes)};
  auto add_callee = [&](std::string_view name) {
    const Extent& callee = MeasureFunction(name, depth + 1);
    extent.depth = std::max(extent.depth, callee.depth + 1);
    extent.nodes += callee.nodes;
    extent.missing_ops.insert(callee.missing_ops.begin(), callee.missing_ops.end());
    RF_REQUIRE(extent.nodes <= kMostInlinedNodes, "the calls of '", name, "' come to more than ",
               kMostInlinedNodes, " nodes");
  };
  for (const NodeProto* node : nodes) {
    if (IsMissing(node)) extent.missing_ops.insert(OpOf(node));
    if (Find(OpOf(node))) add_callee(OpOf(node));
    ForEachAttr(node, [&](std::string_view name, const AttrProto* value) {
      if (!name.starts_with('_')) std::ranges::for_each(FunctionNames(value), add_callee);
    });
  }
  return extent;
}

void LibraryIndex::RequireUsable(NodeProtos nodes, std::string_view what) {
  const std::set<std::string_view> needed = Measure(nodes, 0).missing_ops;
  if (needed.empty()) return;
  std::set<std::string_view> others;
  for (const auto& [name, function] : functions_) {
    for (const NodeProto* node : Items(function, tensorflow_FunctionDef_node_def)) {
      if (IsMissing(node) && !needed.contains(OpOf(node))) others.insert(OpOf(node));
    }
  }
  Throw(Code::kNotFound, what, " needs ops that Rillflow does not implement: ", StrJoin(needed),
        others.empty() ? "" : ". Other functions beside it also need: ", StrJoin(others));
}

}  // namespace rillflow
