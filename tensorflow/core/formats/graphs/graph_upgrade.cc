#include "tensorflow/core/formats/graphs/graph_upgrade.h"

#include "tensorflow/core/formats/tensor_proto.h"

namespace rillflow {
namespace {

// Up to this version, a placeholder's empty shape meant an unknown one.
constexpr int kLastWithoutScalarPlaceholders = 21;

// Ops that were only renamed.
constexpr std::pair<std::string_view, std::string_view> kNewNames[] = {
    {"DebugGradientIdentity", "Identity"},
    {"GuaranteeConst", "Identity"},
    {"Inv", "Reciprocal"},
    {"InvGrad", "ReciprocalGrad"},
    {"PlaceholderV2", "Placeholder"},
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

}  // namespace

void UpgradeGraph(GraphProto* graph, MessageArena& arena) {
  const auto* versions = tensorflow_GraphDef_versions(graph);
  const int producer = versions ? tensorflow_VersionDef_producer(versions) : 0;
  for (const NodeProto* node : Items(graph, tensorflow_GraphDef_node)) {
    UpgradeNode(const_cast<NodeProto*>(node), producer);
  }
  for (const FunctionProto* function :
       Items(tensorflow_GraphDef_library(graph), tensorflow_FunctionDefLibrary_function)) {
    for (const NodeProto* node : Items(function, tensorflow_FunctionDef_node_def)) {
      UpgradeNode(const_cast<NodeProto*>(node), producer);
    }
  }
}

}  // namespace rillflow
