#include "tensorflow/core/compiler/nodes.h"

#include <algorithm>

namespace rillflow {

// Shape functions read only shapes, integers and what objects hold. Those of the ops that only
// plans have do not look into their packed weights.
bool IsSettled(const Node& node) {
  const auto is_fixed_or_unread = [&](Output input) {
    const ValueInfo& info = input.info();
    if (info.constant()) return true;
    if (info.dtype == DType::kVariant) return !FindOp(node.op->name);
    return info.shape.is_fully_defined() && (kInexact | DType::kBool).contains(info.dtype);
  };
  return std::ranges::all_of(node.inputs, is_fixed_or_unread) &&
         std::ranges::all_of(node.outputs, &Shape::is_fully_defined, &ValueInfo::shape);
}

LoopStep ElementwiseLoop(const Node& node) {
  if (!node.op->find_loop || node.outputs.size() != 1) return {};
  SmallVector<const ValueInfo*, 4> inputs;
  for (Output input : node.inputs) {
    const ValueInfo& info = input.info();
    if (!kPlainData.contains(info.dtype) || !info.shape.is_fully_defined()) return {};
    inputs.push_back(&info);
  }
  return node.op->find_loop(ShapeContext(*node.op, node.attrs, inputs));
}

bool IsAddition(const Node& node) {
  const std::string_view name = node.op->name;
  return (name == "AddV2" || name == "Add" || name == "AddN") && node.inputs.size() == 2;
}

int BroadcastSource(const OpDef& op) {
  static const OpDef* const broadcast_to = FindOp("BroadcastTo");
  static const OpDef* const fill = FindOp("Fill");
  return &op == broadcast_to ? 0 : &op == fill ? 1 : -1;
}

}  // namespace rillflow
