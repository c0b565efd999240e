// Adding the nodes and functions of a GraphDef to a graph.
#pragma once

#include "tensorflow/c/basics/messages.h"
#include "tensorflow/c/graph/graph.h"

struct TF_ImportGraphDefOptions {
  // A node's name and the index of an output, or kControl.
  using Name = std::pair<std::string, int>;
  static constexpr int kControl = -1;

  std::string prefix;
  std::string default_device;
  bool uniquifies_names = false;
  bool uniquifies_prefix = false;
  bool checks_colocations = true;
  std::map<Name, TF_Output> mappings;
  std::vector<TF_Operation*> control_inputs;
  std::vector<Name> return_outputs;
  std::vector<std::string> return_operations;
  TF_Status status;

  // Whether the nodes may use those that the graph has already.
  bool extends = false;
  // Leaves out the nodes whose ops are missing, and those that depend on them.
  bool skips_missing_ops = false;
  std::optional<std::string> confined_to;
};

struct TF_ImportGraphDefResults {
  std::vector<TF_Output> outputs;
  std::vector<TF_Operation*> operations;
  std::vector<std::string> unused_names;
  std::vector<const char*> unused_name_pointers;
  std::vector<int> unused_indices;
  // For each node that was left out, the op that is missing.
  std::map<std::string, std::string, std::less<>> skipped;
};

namespace rillflow::c {

// All or nothing. It may rewrite `proto`, which lies in `arena`.
TF_ImportGraphDefResults Import(TF_Graph& graph, GraphProto* proto, MessageArena& arena,
                                const TF_ImportGraphDefOptions& options);

void AddFunctions(TF_Graph& graph, const GraphProto* proto,
                  const std::optional<std::string>& confined_to);
// An operation with the node's type and attributes.
TF_Operation OperationLike(TF_Graph& graph, const NodeProto* node);

}  // namespace rillflow::c
