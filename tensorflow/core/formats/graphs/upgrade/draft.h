// Saved nodes in a form that is easy to rewrite. Nodes refer to each other by name, so one that
// takes another's name takes its place.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "tensorflow/core/formats/graphs/node_order.h"

namespace rillflow::upgrade {

// A tensor. In a function it may name the output that `index` counts within.
struct Edge {
  friend auto operator<=>(const Edge&, const Edge&) = default;

  std::string node;
  int index = 0;
  std::string output;
};

struct DraftNode {
  // Null if there is none.
  const AttrProto* attr(const std::string& attr_name) const;
  bool flag(const std::string& attr_name) const;
  // Throws if there is none.
  const Edge& input(size_t i) const;
  // Turns it into another op, with only the attributes of the old one that the new one declares.
  void Become(std::string new_op, std::vector<Edge> new_inputs);
  // Of its inputs and its controls.
  std::vector<std::string_view> sources() const;

  std::string name;
  std::string op;
  std::vector<Edge> inputs;
  std::vector<std::string> controls;
  std::map<std::string, const AttrProto*> attrs;
  std::string_view device;
  // A constant that a pass added. It lies in no loop or branch, and those that use it get a copy.
  bool is_free = false;
};

// The nodes of a graph or a function, and the tensors that it returns.
struct Body {
  std::vector<DraftNode> nodes;
  std::vector<Edge> results;
};

// Valid until the body's nodes are added to, removed or renamed.
class Wiring {
 public:
  explicit Wiring(const Body& body);

  // A position in the body, or -1 for something outside it, such as an argument.
  int Find(std::string_view name) const;
  const std::vector<int>& consumers(int node) const { return consumers_[node]; }
  // All positions, each after those of its sources. Throws at a cycle, unless NextIteration closes
  // it.
  std::vector<int> Sorted() const;

 private:
  const Body& body_;
  std::unordered_map<std::string_view, int> positions_;
  std::vector<std::vector<int>> consumers_;
};

// What the functions of one If or While node take from around it.
class Captures {
 public:
  // The argument that stands for `outer`.
  Edge Add(const Edge& outer);
  // Copies the nodes among `members` that `results` need, as a body whose other inputs are
  // arguments. Returns their positions too.
  std::pair<Body, std::vector<int>> Extract(const Body& from, const Wiring& wiring,
                                            std::vector<Edge> results,
                                            FunctionRef<bool(int)> is_member);

  std::vector<Edge> inputs;
  std::vector<std::string> controls;

 private:
  std::map<Edge, int> positions_;
};

// The graph that is being upgraded.
class Workshop {
 public:
  Workshop(GraphProto* graph, MessageArena& arena) : graph_(graph), arena_(arena) {}

  const AttrProto* Attr(const AttrValue& value);
  // A name that no other node has.
  std::string NewName(std::string_view stem, std::string_view purpose);
  // Adds to `nodes` one that runs when `user` does, and returns its output.
  Edge AddFor(const DraftNode& user, std::vector<DraftNode>& nodes, std::string op,
              std::vector<Edge> inputs);
  Edge AddConstant(const DraftNode& user, std::vector<DraftNode>& nodes, const Tensor& value);

  // Adds a function to the library, and returns an attribute that names it. Its first arguments
  // have `dtypes` and any shape, and the rest are like what the one call passes.
  const AttrProto* AddFunction(std::string_view stem, const Body& body, int num_arguments,
                               const std::vector<int32_t>& dtypes = {});
  void Write(const DraftNode& node, NodeProto* proto);

 private:
  GraphProto* graph_;
  MessageArena& arena_;
  int64_t names_ = 0;
  int64_t function_nodes_ = 0;
};

std::vector<DraftNode> ReadDrafts(NodeProtos protos);
Edge ReadEdge(std::string_view text);
std::string ToString(const Edge& edge);

// The dtype number in a node's attribute T.
int32_t TypeOf(const DraftNode& node);

// The passes, in their order. The predicates tell which ops they remove.
void ReplaceReferences(Body& body, Workshop& workshop);
bool IsReferenceOp(std::string_view op);
void ReplaceOlderOps(Body& body, Workshop& workshop);
bool IsOlderOp(std::string_view op);
void ReplaceTensorArrays(Body& body, Workshop& workshop);
bool IsTensorArrayOp(std::string_view op);
// `depth` counts the loops and branches around the body.
void ReplaceLoops(Body& body, Workshop& workshop, int depth);
void ReplaceConditionals(Body& body, Workshop& workshop, int depth);
// Both of those.
void ReplaceControlFlow(Body& body, Workshop& workshop, int depth);

// For control flow that tf.cond and tf.while_loop would not have made.
[[noreturn]] void ThrowIrregular(const DraftNode& node, std::string_view problem);

}  // namespace rillflow::upgrade
