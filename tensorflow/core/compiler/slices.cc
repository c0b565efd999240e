#include "tensorflow/core/compiler/slices.h"

#include <algorithm>
#include <bit>

namespace rillflow {
namespace {

// The one axis along which two shapes differ, or -1.
int CutAxis(const Shape& whole, const Shape& part) {
  if (!whole.is_fully_defined() || whole.rank() != part.rank()) return -1;
  int cut = -1;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (whole[axis] != part[axis] && std::exchange(cut, axis) >= 0) return -1;
  }
  return cut;
}

std::optional<int64_t> StridedStart(const Node& node, int axis) {
  const OpContext context(*node.op, node.attrs);
  const auto mask = [&](std::string_view name) -> uint64_t { return context.attr(name).as_int(); };
  const Dims steps = node.inputs[3].info().constant()->ToInts();
  if (mask("new_axis_mask") || mask("shrink_axis_mask") || steps.size() >= 64 ||
      std::ranges::count(steps, 1) != steps.size()) {
    return std::nullopt;
  }
  const Shape& shape = node.inputs[0].info().shape;
  const int ellipsis = std::countr_zero(mask("ellipsis_mask"));
  const int entry =
      axis < ellipsis || ellipsis >= steps.size() ? axis : axis - shape.rank() + steps.size();
  if (mask("begin_mask") >> entry & 1) return 0;
  const int64_t start = node.inputs[1].info().constant()->IntAt(entry);
  return std::max<int64_t>(start < 0 ? start + shape[axis] : start, 0);
}

std::optional<int64_t> Start(Output value, int axis) {
  const Node& node = *value.node;
  if (node.op->name == "Slice") return node.inputs[1].info().constant()->IntAt(axis);
  if (node.op->name == "StridedSlice") return StridedStart(node, axis);
  int64_t start = 0;
  for (int i = 0; i < value.index; ++i) start += node.outputs[i].shape[axis];
  return start;
}

}  // namespace

std::optional<SliceSource> FindSliceSource(Output value) {
  // Finding a part's start takes time linear in their number.
  constexpr int kMostParts = 64;
  const Node& node = *value.node;
  const std::string_view name = node.op->name;
  if (name != "Split" && name != "SplitV" && name != "Slice" && name != "StridedSlice") return {};
  const int data = name == "Split" ? 1 : 0;
  for (int i = 0; i < node.inputs.size(); ++i) {
    if (i != data && !node.inputs[i].info().constant()) return {};
  }
  const Shape &whole = node.inputs[data].info().shape, &part = value.info().shape;
  const int axis = CutAxis(whole, part);
  if (axis < 0 || node.outputs.size() > kMostParts) return {};
  const std::optional<int64_t> start = Start(value, axis);
  if (!start) return {};
  return SliceSource{node.inputs[data], Band::Of(whole, axis, *start, part[axis])};
}

}  // namespace rillflow
