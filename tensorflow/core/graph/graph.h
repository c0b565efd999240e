// Graphs of ops, as tracing builds them.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "tensorflow/core/framework/op.h"

namespace rillflow {

// Identifies a graph output or an eager value to the tapes. Never zero, and never used twice.
using ValueId = uint64_t;
// The first of `count` consecutive new ones.
ValueId NewValueIds(int count = 1);

// The user's line that made a node. Copies of the node, inlined or differentiated, share it.
struct Origin : RefCounted {
  Origin(std::string file, int line, std::string function)
      : file(std::move(file)), line(line), function(std::move(function)) {}
  const std::string file;
  const int line;
  const std::string function;
};

// A node that holds a function has this many value ids. Differentiating it without a tape adds
// outputs for its intermediates, and a node's ids must be consecutive.
inline constexpr int kIdsOfFunctionalNode = 1 << 20;

struct Node;

struct Output {
  const ValueInfo& info() const;
  ValueId id() const;
  friend bool operator==(Output, Output) = default;

  Node* node = nullptr;
  int index = 0;
};

struct Node {
  std::string name;
  // Its place in the graph.
  int index = 0;
  const OpDef* op = nullptr;
  Attrs attrs;
  SmallVector<Output, 2> inputs;
  // Nodes that must run first. Stateful nodes need none, since they keep their order.
  std::vector<Node*> control_inputs;
  std::vector<ValueInfo> outputs;
  ValueId first_id = 0;
  // As requested by a device scope, or empty.
  std::string device;
  Ref<Origin> origin;
};

inline const ValueInfo& Output::info() const { return node->outputs[index]; }
inline ValueId Output::id() const { return node->first_id + index; }

// Nodes in program order, so each comes after its inputs. They are only ever added.
class Graph : public RefCounted {
 public:
  explicit Graph(std::string name);
  ~Graph() override;

  const std::string& name() const { return name_; }
  int size() const { return nodes_.size(); }
  Node& node(int index) const { return *nodes_[index]; }
  // Null if there is none.
  Node* Find(std::string_view node_name) const;

  // Gives the node its index, its ids and a unique name.
  Node& Add(Node node);

  // `wanted`, or else the first of `wanted_1`, `wanted_2`, ... that no node or scope has taken.
  std::string UniqueName(const std::string& wanted);

 private:
  friend class GraphOwner;

  int owners_ = 0;
  std::string name_;
  std::vector<std::unique_ptr<Node>> nodes_;
  std::unordered_map<std::string_view, Node*> by_name_;
  std::unordered_map<std::string, int> name_uses_;
};

// A reference through which a graph can still be extended or run: a tracer's or a function's.
//
// A node's attribute may hold a Python closure over the graph's own tensors, a cycle that Python's
// collector cannot see. So when the last owner goes, the nodes let go of objects and functions.
class GraphOwner {
 public:
  explicit GraphOwner(Ref<Graph> graph);
  GraphOwner(const GraphOwner&) = delete;
  ~GraphOwner();

 private:
  Ref<Graph> graph_;
};

// Adds to the error's message where the node was made.
void AppendOrigin(Error& error, const Node& node);

}  // namespace rillflow
