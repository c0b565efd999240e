// The functions of a saved graph, and what using them takes.
#pragma once

#include <set>

#include "tensorflow/core/formats/graphs/node_order.h"

namespace rillflow {

class LibraryIndex {
 public:
  explicit LibraryIndex(const GraphProto* graph);

  // Null if there is none.
  const FunctionProto* Find(std::string_view name) const;
  // The name of the gradient function that is registered as `type`, or else an empty one.
  std::string_view GradientFunction(std::string_view type) const;

  // Throws unless the nodes, and all that they call, can be read and inlined: every op and function
  // exists, and calls are neither recursive, nor nested too deeply, nor too many.
  void RequireUsable(NodeProtos nodes, std::string_view what);

 private:
  // Of some nodes with their calls inlined.
  struct Extent {
    int depth = 0;
    int64_t nodes = 0;
    std::set<std::string_view> missing_ops;
  };
  Extent Measure(NodeProtos nodes, int depth);
  const Extent& MeasureFunction(std::string_view name, int depth);
  bool IsMissing(const NodeProto* node) const;

  std::unordered_map<std::string_view, const FunctionProto*> functions_;
  std::unordered_map<std::string_view, std::string_view> gradients_;
  std::unordered_map<std::string_view, Extent> extents_;
};

}  // namespace rillflow
