// The parts of the target for GraphDefs.
#pragma once

#include "tensorflow/core/formats/graphs/messages.h"
#include "tensorflow/fuzzing/target.h"

namespace rillflow::fuzzing {

// The nodes of a graph's top level, or with a function those of that.
struct NodeList {
  std::span<NodeProto*> nodes() const;
  NodeProto* Add(std::string_view name, std::string_view op) const;
  void AddInput(NodeProto* node, std::string_view input) const;
  void SetAttr(NodeProto* node, std::string_view name, const AttrProto* value) const;
  void SetAttr(NodeProto* node, std::string_view name, const AttrValue& value) const;

  MessageArena& arena;
  GraphProto* graph;
  FunctionProto* function = nullptr;
};

// Imports a graph and each of its functions, which runs no op that has effects, and returns the
// graph as our writer writes it.
std::string Reimport(std::string_view serialized);

// Ops of TensorFlow 1 that the reader rewrites.
std::span<const std::string> OlderOps();

std::vector<std::string> GraphSeeds();
std::string MutateGraph(std::string_view serialized, Mutator& mutator);

}  // namespace rillflow::fuzzing
