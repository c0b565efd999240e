#include "tensorflow/core/compiler/loops/hoisting.h"

#include <algorithm>

#include "tensorflow/core/compiler/loops/boxes.h"
#include "tensorflow/core/compiler/loops/turn_product.h"

namespace rillflow::loops {
namespace {

bool IsLastAxis(const Value& axis, const Shape& shape) {
  return axis.constant() &&
         CanonicalAxis(axis.constant()->IntAt(0), shape.rank()) == shape.rank() - 1;
}

// The inner value of every turn, computed before the scan. Null unless a few simple ops do that.
Value AllRows(ScanBuilder& scan, const Value& inner, int depth = 4) {
  if (const Value rows = scan.RowsOf(inner)) return rows;
  if (depth == 0 || !scan.IsWorthGathering(inner.dtype(), inner.shape())) return {};
  const Node& node = MakerOf(inner);
  const Values operands = OperandsOf(inner);
  if (node.op->has(kView) && operands[0].dtype() == inner.dtype()) {
    const Value rows = AllRows(scan, operands[0], depth - 1);
    return rows ? Reshaped(scan.outer(), rows, scan.Stacked(inner.shape())) : rows;
  }
  if (!ElementwiseLoop(node).loop || node.attrs.Find("data_format")) return {};
  Values arguments;
  for (const Value& operand : operands) {
    const bool broadcasts = node.op->has(kElementwise) && !IsOp(&node, "AddN");
    if (const Value whole = broadcasts ? scan.WholeOf(operand) : Value()) {
      arguments.push_back(whole);
      continue;
    }
    const Value rows = AllRows(scan, operand, depth - 1);
    if (!rows || operand.shape().rank() != inner.shape().rank()) return {};
    arguments.push_back(rows);
  }
  return scan.outer().Add(*node.op, arguments, node.attrs)[0];
}

Value Multiply(ScanBuilder& scan, const Value& a, const Value& weights, bool is_transposed);

// [x, h] W is x U + h V, of which the first needs no loop.
Value MultiplyParts(ScanBuilder& scan, const Value& joined, const Value& weights,
                    bool is_transposed) {
  if (!IsOp(&MakerOf(joined), "ConcatV2")) return {};
  Values parts = OperandsOf(joined);
  if (!IsLastAxis(parts.back(), joined.shape())) return {};
  parts.pop_back();
  if (std::ranges::none_of(parts, [&](const Value& part) { return bool(AllRows(scan, part)); })) {
    return {};
  }
  Value sum;
  int64_t begin = 0;
  for (const Value& part : parts) {
    const int64_t size = part.shape()[1];
    const Value share = SliceAlong(scan.outer(), weights, is_transposed, begin, size);
    const Value product = Multiply(scan, part, share, is_transposed);
    sum = sum ? scan.Call("AddV2", {sum, product}) : product;
    begin += size;
  }
  return sum;
}

// An inner matrix times outer weights.
Value Multiply(ScanBuilder& scan, const Value& a, const Value& weights, bool is_transposed) {
  if (scan.IsWorthGathering(a.dtype(), {a.shape()[0], weights.shape()[!is_transposed]})) {
    if (const Value rows = AllRows(scan, a)) {
      return scan.Row(MultiplyRows(scan.outer(), rows, weights, is_transposed));
    }
    if (const Value sum = MultiplyParts(scan, a, weights, is_transposed)) return sum;
  }
  return scan.Call("MatMul", {a, scan.Whole(weights)}, {{"transpose_b", is_transposed}});
}

// The gradient of [x, h] W is cut into those of x and h. The next turn needs only the second.
void SeparateProducts(ScanBuilder& scan, ValueSpan inputs, Values& parts) {
  const Node& product = MakerOf(inputs[0]);
  if (!CanUsePackedWeights(product) || !AttrOf(product, "transpose_b").as_bool() ||
      !IsLastAxis(inputs[2], inputs[0].shape()) || !inputs[1].constant()) {
    return;
  }
  const Values operands = OperandsOf(inputs[0]);
  const Value weights = scan.WholeOf(operands[1]);
  if (!weights) return;
  int64_t begin = 0;
  for (Value& part : parts) {
    const int64_t size = part.shape()[1];
    part = Multiply(scan, operands[0], SliceAlong(scan.outer(), weights, 0, begin, size), true);
    begin += size;
  }
}

// The gradient of slices that cover the last axis is a sum of padded parts, which is their join.
Value JoinSlices(ScanBuilder& scan, ValueSpan terms) {
  const Shape& whole = terms[0].shape();
  std::vector<std::pair<int64_t, Value>> parts;
  for (const Value& term : terms) {
    const std::optional<Selection> box = FixedBox(MakerOf(term));
    if (!box || !IsOp(&MakerOf(term), "StridedSliceGrad") || whole.rank() == 0 ||
        box->layout.strides != Strides(whole.dims()) ||
        box->shape.Slice(0, -1) != whole.Slice(0, -1)) {
      return {};
    }
    parts.emplace_back(box->layout.offset, OperandsOf(term).back());
  }
  std::ranges::sort(parts, {}, &std::pair<int64_t, Value>::first);
  Values inputs;
  int64_t end = 0;
  for (const auto& [begin, part] : parts) {
    if (begin != end) return {};
    end += part.shape().dim(-1);
    inputs.push_back(part);
  }
  if (end != whole.dim(-1) || inputs.size() < 2) return {};
  inputs.push_back(scan.Whole(scan.outer().SharedConstant(Tensor::Int(-1))));
  return scan.Call("ConcatV2", inputs);
}

// Looks up the indices of all turns at once.
Value GatherRows(ScanBuilder& scan, const Node& node, ValueSpan inputs, const Value& result) {
  const Value table = scan.WholeOf(inputs[0]), indices = AllRows(scan, inputs[1]);
  const bool has_axis = inputs.size() == 3;
  if (!table || !indices || AttrOf(node, "batch_dims").as_int() != 0 ||
      (has_axis && (!inputs[2].constant() || !table.shape().has_rank())) ||
      !scan.IsWorthGathering(result.dtype(), result.shape())) {
    return {};
  }
  Values arguments = {table, indices};
  if (has_axis) arguments.push_back(scan.WholeOf(inputs[2]));
  const Value rows = scan.outer().Add(*node.op, arguments, node.attrs)[0];
  const int axis =
      has_axis ? CanonicalAxis(inputs[2].constant()->IntAt(0), table.shape().rank()) : 0;
  if (axis == 0) return rows;
  Dims order = {axis};
  for (int other = 0; other < rows.shape().rank(); ++other) {
    if (other != axis) order.push_back(other);
  }
  return scan.outer().Call("Transpose", {rows, IntsConstant(scan.outer(), order)});
}

Value SliceRows(ScanBuilder& scan, const Node& node, ValueSpan inputs) {
  const Value whole = scan.WholeOf(inputs[0]);
  if (!whole || !IsStatic(whole)) return {};
  const std::optional<Selection> box = MovingBox(scan, node, inputs, whole.shape());
  if (!box) return {};
  const bool fits = IsDisjoint(*box) || scan.IsWorthGathering(whole.dtype(), box->shape.Slice(1));
  return fits ? ReadBox(scan.outer(), whole, *box) : Value();
}

}  // namespace

Values AddOrHoist(ScanBuilder& scan, const Node& node, ValueSpan inputs) {
  Values wholes;
  for (const Value& input : inputs) wholes.push_back(scan.WholeOf(input));
  if (!HasSideEffects(node) && std::ranges::all_of(wholes, &Value::operator bool)) {
    Values outputs = scan.outer().Add(*node.op, wholes, node.attrs, node.name);
    for (Value& output : outputs) output = scan.Whole(output);
    return outputs;
  }
  Values outputs = scan.Add(*node.op, inputs, node.attrs, node.name);
  Value rows;
  if (IsOp(&node, "StridedSlice")) {
    rows = SliceRows(scan, node, inputs);
  } else if (IsOp(&node, "GatherV2") || IsOp(&node, "ResourceGather")) {
    rows = GatherRows(scan, node, inputs, outputs[0]);
  } else if (IsOp(&node, "MatMul") && CanUsePackedWeights(MakerOf(outputs[0])) && wholes[1]) {
    outputs[0] = Multiply(scan, inputs[0], wholes[1], AttrOf(node, "transpose_b").as_bool());
  } else if (IsOp(&node, "SplitV")) {
    SeparateProducts(scan, inputs, outputs);
  } else if (const Value joined = IsOp(&node, "AddN") ? JoinSlices(scan, inputs) : Value()) {
    outputs[0] = joined;
  }
  return rows ? Values{scan.Row(rows)} : outputs;
}

Value JoinTurns(Simplifier& graph, const Value& matrices) {
  const Shape& shape = matrices.shape();
  return Reshaped(graph, matrices, {shape[0] * shape[1], shape[2]});
}

Value MultiplyRows(Simplifier& graph, const Value& rows, const Value& weights, bool is_transposed) {
  const Value product =
      graph.Call("MatMul", {JoinTurns(graph, rows), weights}, {{"transpose_b", is_transposed}});
  return Reshaped(graph, product, {rows.shape()[0], rows.shape()[1], product.shape()[1]});
}

}  // namespace rillflow::loops
