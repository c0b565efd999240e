#include "tensorflow/core/compiler/loops/boxes.h"

#include <algorithm>
#include <cstring>

namespace rillflow::loops {
namespace {

Selection Select(const Node& node, std::span<const ValueInfo> inputs, const Shape& whole) {
  SmallVector<const ValueInfo*, 5> pointers;
  for (const ValueInfo& input : inputs) pointers.push_back(&input);
  return SelectStrided(ShapeContext(*node.op, node.attrs, pointers), whole);
}

Layout LayoutOf(const KernelContext& context) {
  return {context.attr("offset").as_int(), context.attr("strides").as_ints()};
}

OpDef& BoxOp(std::string_view signature) {
  return PlanOp(signature).Shape(
      [](ShapeContext& context) { context.set_output_shape(0, context.attr("shape").as_shape()); });
}

Attrs BoxAttrs(const Layout& layout, const Shape& result) {
  return {{"offset", layout.offset}, {"strides", layout.strides}, {"shape", result}};
}

bool IsAllOf(const Selection& box, const Shape& whole) {
  return box.shape == whole && box.layout.strides == Strides(whole.dims());
}

}  // namespace

std::optional<Selection> FixedBox(const Node& node) {
  const bool is_read = IsOp(&node, "StridedSlice");
  if (!is_read && !IsOp(&node, "StridedSliceGrad")) return std::nullopt;
  const Shape& whole = is_read ? node.inputs[0].info().shape : node.outputs[0].shape;
  SmallVector<ValueInfo, 5> inputs;
  for (Output input : node.inputs) inputs.push_back(input.info());
  if (whole.num_elements() <= 0 ||
      !std::ranges::all_of(std::span(&inputs[1], 3), &ValueInfo::constant)) {
    return std::nullopt;
  }
  return Select(node, inputs, whole);
}

std::optional<Selection> MovingBox(const ScanBuilder& scan, const Node& node, ValueSpan inputs,
                                   const Shape& whole) {
  SmallVector<ValueInfo, 5> infos;
  for (const Value& input : inputs) infos.push_back(input.info());
  SmallVector<std::pair<int, Tensor>, 3> tables;
  for (int i = 1; i <= 3; ++i) {
    if (inputs[i].constant()) continue;
    const Value rows = scan.RowsOf(inputs[i]);
    if (!rows || !rows.constant()) return std::nullopt;
    tables.push_back({i, *rows.constant()});
  }
  if (tables.empty() || whole.num_elements() <= 0) return std::nullopt;
  Selection first;
  int64_t step = 0;
  for (int64_t row = 0; row < scan.turns(); ++row) {
    for (const auto& [i, table] : tables) {
      infos[i].value = table.View(row * infos[i].shape.num_elements(), infos[i].shape);
      infos[i].is_partial = false;
    }
    const Selection box = Select(node, infos, whole);
    if (row == 0) first = box;
    if (row == 1) step = box.layout.offset - first.layout.offset;
    if (box.shape != first.shape || box.layout.strides != first.layout.strides ||
        box.layout.offset != first.layout.offset + row * step || box.shape.num_elements() == 0) {
      return std::nullopt;
    }
  }
  first.shape = scan.Stacked(first.shape);
  first.layout.strides.insert(0, step);
  return first;
}

bool IsDisjoint(const Selection& box) {
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (int axis = 0; axis < box.shape.rank(); ++axis) {
    if (box.shape[axis] > 1) axes.emplace_back(std::abs(box.layout.strides[axis]), box.shape[axis]);
  }
  std::ranges::sort(axes);
  int64_t reach = 0;
  for (const auto& [stride, size] : axes) {
    if (stride <= reach) return false;
    reach += stride * (size - 1);
  }
  return true;
}

Value ReadBox(Simplifier& graph, const Value& whole, const Selection& box) {
  static const OpDef& op =
      BoxOp("_ReadBox(input: T; offset: int, strides: list(int), shape: shape) -> output: T")
          .Cpu([](KernelContext& context) {
            const Dims& sizes = context.output_shape(0).dims();
            StridedCopy(sizes, context.input(0), LayoutOf(context), context.output(), Dense(sizes));
          });
  if (IsAllOf(box, whole.shape())) return whole;
  return graph.Add(op, {whole}, BoxAttrs(box.layout, box.shape))[0];
}

Value WriteBox(Simplifier& graph, const Value& contents, const Selection& box, const Shape& whole) {
  static const OpDef& op =
      BoxOp("_WriteBox(input: T; offset: int, strides: list(int), shape: shape) -> output: T")
          .Cpu([](KernelContext& context) {
            const Tensor &input = context.input(0), &output = context.output();
            if (input.size() < output.size()) std::memset(output.mutable_data(), 0, output.bytes());
            const Dims& sizes = input.shape().dims();
            StridedCopy(sizes, input, Dense(sizes), output, LayoutOf(context));
          });
  if (IsAllOf(box, whole)) return contents;
  return graph.Add(op, {contents}, BoxAttrs(box.layout, whole))[0];
}

}  // namespace rillflow::loops
