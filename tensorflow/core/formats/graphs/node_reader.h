// Adds saved nodes to the current trace.
#pragma once

#include <map>

#include "tensorflow/core/formats/graphs/node_order.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {

// What nodes need of the graph that they came with.
class NodeSource {
 public:
  virtual ~NodeSource() = default;
  virtual bool HasFunction(std::string_view name) const = 0;
  // The names of the outputs of a function that it has.
  virtual std::vector<std::string_view> OutputNames(std::string_view function) const = 0;
  virtual Ref<Function> FindFunction(std::string_view name, ValueSpan last_inputs) = 0;
  // Null if the library has no such gradient.
  virtual Ref<Object> FindGradient(std::string_view type) = 0;

  // Null if I/O is not limited.
  Ref<Object> permission;
  std::string resource_suffix;
};

// Null for an op that is not implemented, or is not for files to use.
const OpDef* FindPublicOp(std::string_view name);

class NodeReader {
 public:
  // `prefix` goes before the names of the nodes. `given` values stand for tensors, by names such as
  // "x:0".
  NodeReader(NodeSource& source, std::string prefix, std::map<std::string, Value> given)
      : source_(source), prefix_(std::move(prefix)), given_(std::move(given)) {}

  bool IsGiven(const InputName& name) const;
  // Its inputs must have been added.
  Node& Add(const NodeProto* proto);
  Value Find(std::string_view tensor_name) const;

 private:
  Attrs ReadAttrs(const NodeProto* proto, const OpDef& op, ValueSpan inputs);
  void NameResource(const NodeProto* proto, const OpDef& op, Attrs& attrs) const;
  Node& AddUnchecked(const NodeProto* proto);

  NodeSource& source_;
  const std::string prefix_;
  const std::map<std::string, Value> given_;
  std::unordered_map<std::string_view, Node*> nodes_;
  // For each node whose op is a function, the names of its outputs.
  std::unordered_map<const Node*, std::vector<std::string_view>> output_names_;
};

}  // namespace rillflow
