// From the tensor arrays of TensorFlow 1 to tensor lists.
//
// An array was a resource, whose writes were ordered by a number, the flow, that each passed to the
// next. The list takes the place of the flow, and the handle goes unused.
#include <algorithm>

#include "tensorflow/core/formats/graphs/upgrade/draft.h"
#include "tensorflow/core/formats/tensor_proto.h"

namespace rillflow::upgrade {
namespace {

struct Replacement {
  std::string_view old_op;
  const char* new_op;
  // The old op's inputs, in the new order. "s" is the shape of an element.
  std::string_view inputs;
  bool gives_flow;
};

constexpr Replacement kReplacements[] = {
    {"TensorArrayCloseV3", "NoOp", "", false},
    {"TensorArrayConcatV3", "TensorListConcat", "1", false},
    {"TensorArrayGatherV3", "TensorListGather", "21s", false},
    {"TensorArrayReadV3", "TensorListGetItem", "21s", false},
    {"TensorArrayScatterV3", "TensorListScatterIntoExistingList", "321", true},
    {"TensorArraySizeV3", "TensorListLength", "1", false},
    {"TensorArraySplitV3", "TensorListSplit", "1s2", true},
    {"TensorArrayV3", "TensorListReserve", "s0", true},
    {"TensorArrayWriteV3", "TensorListSetItem", "312", true},
};

const Replacement* FindReplacement(std::string_view op) {
  const Replacement* found = std::ranges::find(kReplacements, op, &Replacement::old_op);
  return found == std::end(kReplacements) ? nullptr : found;
}

// Tells the Merges that flows reach of their new dtype.
void RetypeFlows(Body& body, Workshop& workshop) {
  const Wiring wiring(body);
  std::vector<bool> is_flow(body.nodes.size());
  std::vector<int> pending;
  for (int i = 0; i < body.nodes.size(); ++i) {
    const Replacement* replacement = FindReplacement(body.nodes[i].op);
    if (replacement && replacement->gives_flow) pending.push_back(i);
  }
  for (size_t next = 0; next < pending.size(); ++next) {
    const DraftNode& source = body.nodes[pending[next]];
    const auto carries_flow = [&](const Edge& edge) {
      return edge.node == source.name && (source.op != "TensorArrayV3" || edge.index == 1);
    };
    for (const int position : wiring.consumers(pending[next])) {
      DraftNode& node = body.nodes[position];
      const bool passes = node.op == "Enter" || node.op == "Exit" || node.op == "Identity" ||
                          node.op == "Merge" || node.op == "NextIteration" || node.op == "Switch";
      if (!passes || is_flow[position] || std::ranges::none_of(node.inputs, carries_flow)) continue;
      is_flow[position] = true;
      node.attrs["T"] = workshop.Attr(DType::kVariant);
      pending.push_back(position);
    }
  }
}

Tensor ElementShape(const DraftNode& node) {
  const AttrProto* attr = node.attr("element_shape");
  const Shape shape =
      attr ? ShapeFromProto(tensorflow_AttrValue_shape(attr)) : Shape::UnknownRank();
  return shape.has_rank() ? Tensor::Ints(shape.dims()) : Tensor::Int(-1);
}

void Replace(DraftNode& node, const Replacement& replacement, std::vector<DraftNode>& nodes,
             Workshop& workshop) {
  std::vector<Edge> inputs;
  for (const char which : replacement.inputs) {
    inputs.push_back(which == 's' ? workshop.AddConstant(node, nodes, ElementShape(node))
                                  : node.input(which - '0'));
  }
  node.attrs["element_dtype"] = node.attr("dtype");
  node.attrs["resize_if_index_out_of_bounds"] = workshop.Attr(true);
  if (node.op != "TensorArrayV3") return node.Become(replacement.new_op, std::move(inputs));
  const Edge list = workshop.AddFor(node, nodes, replacement.new_op, std::move(inputs));
  nodes.back().attrs["element_dtype"] = node.attr("dtype");
  node.attrs.clear();
  node.Become("IdentityN", {node.input(0), list});
}

}  // namespace

bool IsTensorArrayOp(std::string_view op) { return FindReplacement(op); }

void ReplaceTensorArrays(Body& body, Workshop& workshop) {
  RetypeFlows(body, workshop);
  std::vector<DraftNode> nodes;
  for (DraftNode& node : body.nodes) {
    if (const Replacement* found = FindReplacement(node.op)) Replace(node, *found, nodes, workshop);
    nodes.push_back(std::move(node));
  }
  body.nodes = std::move(nodes);
}

}  // namespace rillflow::upgrade
