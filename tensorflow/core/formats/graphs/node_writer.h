// Writes the nodes of one graph or function.
#pragma once

#include <unordered_set>

#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/formats/graphs/messages.h"

namespace rillflow {

// Only letters, digits and `others` remain, and it starts with a letter or a digit.
std::string ValidName(std::string_view name, std::string_view others);

class NodeWriter {
 public:
  NodeWriter(MessageArena& arena, const WritingOptions& options, FunctionNamer name_function,
             bool in_function, bool keeps_order)
      : arena_(arena),
        options_(options),
        name_function_(name_function),
        in_function_(in_function),
        keeps_order_(keeps_order) {}

  // Each returns a new name that a FunctionDef's signature allows.
  std::string AddArgument(Output input);
  std::string NewArgumentName(std::string_view wanted);

  // A node that is not written here keeps its name, as an input of those that are.
  void Write(const Node& node, NodeProto* proto);
  void SetAttr(NodeProto* proto, std::string_view name, const AttrValue& value);

  // As an input of a node, and as a tensor of the graph that a reader will make.
  std::string InputName(Output value) const;
  std::string TensorName(Output value) const;
  // The stateful nodes that no other waits for.
  std::vector<std::string> LastEffects() const;

 private:
  std::string UniqueName(std::string name);
  const std::string& NameOfNode(const Node& node) const;
  void WriteAttrs(const Node& node, NodeProto* proto);
  void WriteInputs(const Node& node, NodeProto* proto);

  MessageArena& arena_;
  const WritingOptions& options_;
  const FunctionNamer name_function_;
  const bool in_function_, keeps_order_;
  std::unordered_map<ValueId, std::string> arguments_;
  std::unordered_map<const Node*, std::string> names_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, int> clashes_;
  std::unordered_set<const Node*> lowered_;
  const Node* last_write_ = nullptr;
  std::vector<const Node*> reads_since_;
};

}  // namespace rillflow
