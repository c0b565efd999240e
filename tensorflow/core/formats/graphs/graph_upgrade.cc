#include "tensorflow/core/formats/graphs/graph_upgrade.h"

#include <algorithm>

#include "tensorflow/core/formats/graphs/node_reader.h"
#include "tensorflow/core/formats/graphs/readable_ops.h"
#include "tensorflow/core/formats/graphs/upgrade/draft.h"
#include "tensorflow/core/formats/tensor_proto.h"

namespace rillflow {
namespace {

using namespace upgrade;  // NOLINT(build/namespaces)

// Up to this version, a placeholder's empty shape meant an unknown one.
constexpr int kLastWithoutScalarPlaceholders = 21;

// Ops that were only renamed.
constexpr std::pair<std::string_view, std::string_view> kNewNames[] = {
    {"DebugGradientIdentity", "Identity"},
    {"GuaranteeConst", "Identity"},
    {"Inv", "Reciprocal"},
    {"InvGrad", "ReciprocalGrad"},
    {"PlaceholderV2", "Placeholder"},
    {"ExperimentalGroupByReducerDataset", "GroupByReducerDataset"},
};

void UpgradeNode(NodeProto* node, int producer) {
  if (OpOf(node) == "Placeholder" && producer <= kLastWithoutScalarPlaceholders) {
    const AttrProto* shape = FindAttr(node, "shape");
    if (shape && ShapeFromProto(tensorflow_AttrValue_shape(shape)).is_scalar()) {
      tensorflow_NodeDef_attr_delete(node, ToField("shape"));
    }
  }
  for (const auto& [old_name, new_name] : kNewNames) {
    if (OpOf(node) == old_name) tensorflow_NodeDef_set_op(node, ToField(new_name));
  }
}

bool IsControlFlowOp(std::string_view op) {
  return op == "Enter" || op == "Exit" || op == "LoopCond" || op == "Merge" ||
         op == "NextIteration" || op == "Switch";
}

bool IsRewritten(std::string_view op) {
  return !FindOp(op) &&
         (IsControlFlowOp(op) || IsReferenceOp(op) || IsTensorArrayOp(op) || IsOlderOp(op));
}

// Upgrades each node by itself, and returns whether the passes over all of them are needed.
bool UpgradeNodes(NodeProtos nodes, int producer) {
  for (const NodeProto* node : nodes) UpgradeNode(const_cast<NodeProto*>(node), producer);
  return std::ranges::any_of(nodes, IsRewritten, OpOf);
}

// The ops that stand in for old ones have other names for their outputs.
void NumberOutputs(Body& body) {
  const Wiring wiring(body);
  const auto number = [&](Edge& edge) {
    const int producer = wiring.Find(edge.node);
    if (producer < 0 || !IsRewritten(body.nodes[producer].op)) return;
    for (const char* second :
         {"counter", "flow", "indices", "lengths", "output_true", "value_index"}) {
      if (edge.output == second) edge.index = 1;
    }
    if (edge.output == "alg" && body.nodes[producer].op != "StatelessRandomGetAlg") edge.index = 2;
    edge.output.clear();
  };
  std::ranges::for_each(body.results, number);
  for (DraftNode& node : body.nodes) std::ranges::for_each(node.inputs, number);
}

void Rewrite(Body& body, Workshop& workshop) {
  NumberOutputs(body);
  ReplaceReferences(body, workshop);
  ReplaceOlderOps(body, workshop);
  ReplaceTensorArrays(body, workshop);
  ReplaceControlFlow(body, workshop, 0);
}

void RewriteFunction(FunctionProto* function, Workshop& workshop, MessageArena& arena) {
  Body body = {ReadDrafts(Items(function, tensorflow_FunctionDef_node_def))};
  const auto outputs =
      Items(tensorflow_FunctionDef_signature(function), tensorflow_OpDef_output_arg);
  for (const ArgProto* output : outputs) {
    upb_StringView tensor = {};
    tensorflow_FunctionDef_ret_get(function, tensorflow_OpDef_ArgDef_name(output), &tensor);
    body.results.push_back(ReadEdge(FromField(tensor)));
  }
  Rewrite(body, workshop);
  tensorflow_FunctionDef_resize_node_def(function, 0, arena.get());
  for (const DraftNode& node : body.nodes) {
    workshop.Write(node, Allocated(tensorflow_FunctionDef_add_node_def(function, arena.get())));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    Allocated(tensorflow_FunctionDef_ret_set(function, tensorflow_OpDef_ArgDef_name(outputs[i]),
                                             CopyToField(ToString(body.results[i]), arena),
                                             arena.get()));
  }
}

}  // namespace

bool IsReadableOp(std::string_view name) {
  const auto is_old_name = [&](const auto& names) { return names.first == name; };
  return FindPublicOp(name) || IsRewritten(name) || std::ranges::any_of(kNewNames, is_old_name);
}

void UpgradeGraph(GraphProto* graph, MessageArena& arena) {
  const auto* versions = tensorflow_GraphDef_versions(graph);
  const int producer = versions ? tensorflow_VersionDef_producer(versions) : 0;
  Workshop workshop(graph, arena);
  // A copy, since rewriting adds to the library.
  const auto listed =
      Items(tensorflow_GraphDef_library(graph), tensorflow_FunctionDefLibrary_function);
  for (const FunctionProto* function : std::vector(listed.begin(), listed.end())) {
    if (!UpgradeNodes(Items(function, tensorflow_FunctionDef_node_def), producer)) continue;
    try {
      RewriteFunction(const_cast<FunctionProto*>(function), workshop, arena);
    } catch (const Error&) {
      // It keeps its old ops, which are reported as missing only if it is called.
    }
  }
  if (!UpgradeNodes(Items(graph, tensorflow_GraphDef_node), producer)) return;
  Body body = {ReadDrafts(Items(graph, tensorflow_GraphDef_node))};
  Rewrite(body, workshop);
  tensorflow_GraphDef_resize_node(graph, 0, arena.get());
  for (const DraftNode& node : body.nodes) {
    workshop.Write(node, Allocated(tensorflow_GraphDef_add_node(graph, arena.get())));
  }
}

}  // namespace rillflow
