#include "tensorflow/core/compiler/loops/sinking.h"

#include <algorithm>
#include <memory>

#include "tensorflow/core/compiler/loops/boxes.h"
#include "tensorflow/core/compiler/loops/hoisting.h"
#include "tensorflow/core/compiler/loops/turn_product.h"

namespace rillflow::loops {
namespace {

constexpr int kDeepestTotal = 16;

bool IsSum(const Node& node) {
  return (IsOp(&node, "AddN") || IsOp(&node, "AddV2") || IsOp(&node, "Add")) &&
         std::ranges::all_of(node.inputs, [&](Output input) {
           return input.info().shape == node.outputs[0].shape;
         });
}

// Whether its result is linear in its floating-point inputs, taken together.
bool IsLinear(const Node& node) {
  static constexpr std::string_view kOps[] = {
      "BiasAddGrad", "ConcatV2", "ExpandDims",       "Mean", "Pack",     "Pad",
      "Reshape",     "Squeeze",  "StridedSliceGrad", "Sum",  "Transpose"};
  return IsSum(node) || std::ranges::count(kOps, node.op->name);
}

// Multiplies the transpose of one of `lefts` by `right`, with the rows of all turns. If they are
// narrow, joining them costs less than packing `right` for each, and the products merge into one.
Value MultiplyStacks(Simplifier& graph, Values lefts, int index, const Value& right) {
  auto multiply = [&](const Value& left) {
    return graph.Call("MatMul", {JoinTurns(graph, left), JoinTurns(graph, right)},
                      {{"transpose_a", true}});
  };
  int64_t begin = 0, width = 0;
  for (int i = 0; i < lefts.size(); ++i) {
    if (i == index) begin = width;
    width += lefts[i].shape()[2];
  }
  if (lefts.size() == 1 || 2 * width > right.shape()[2]) return multiply(lefts[index]);
  lefts.push_back(graph.SharedConstant(Tensor::Int(2)));
  return SliceAlong(graph, multiply(graph.Call("ConcatV2", lefts)), 0, begin,
                    lefts[index].shape()[2]);
}

}  // namespace

Sinker::Sinker(ScanBuilder& scan, std::span<const Variable> variables, ValueSpan stacked)
    : scan_(scan), is_recurrent_(scan.body().size()) {
  const Graph& body = scan.body();
  std::unordered_map<ValueId, int> uses;
  // Other loops keep the order of their sums, since they would gain nothing.
  bool gains = false;
  for (int i = 0; i < body.size(); ++i) {
    const Node& node = body.node(i);
    for (Output input : node.inputs) ++uses[input.id()];
    gains |= IsOp(&node, "MatMul") || IsOp(&node, "StridedSliceGrad");
    const auto is_worth = [&](Output term) -> bool { return is_worth_sinking_[term.node->index]; };
    is_worth_sinking_.push_back(IsSum(node) ? std::ranges::any_of(node.inputs, is_worth)
                                            : IsOp(&node, "MatMul") || IsLinear(node));
  }
  for (const Value& value : stacked) ++uses[value.id()];
  for (const Variable& variable : variables) ++uses[variable.next.id()];

  for (const auto& [carried, next] : variables) {
    const Node& sum = MakerOf(next);
    if (gains && kFullFloats.contains(carried.dtype()) && IsSum(sum) && sum.inputs.size() == 2 &&
        std::ranges::count(sum.inputs, carried.output()) && uses[carried.id()] == 1 &&
        uses[next.id()] == 1) {
      terms_[carried.id()] = OperandsOf(next)[sum.inputs[0] == carried.output()];
    } else {
      scan.SetNext(carried, next);
      is_recurrent_[sum.index] = true;
    }
  }
  for (int i = body.size() - 1; i >= 0; --i) {
    if (!is_recurrent_[i]) continue;
    for (Output input : body.node(i).inputs) is_recurrent_[input.node->index] = true;
  }
}

Sinker::Later Sinker::Final(const Value& carried) {
  const auto term = terms_.find(carried.id());
  if (term == terms_.end()) return scan_.Final(carried);
  const Value initial = scan_.InitialOf(carried);
  const Later total = Total(term->second);
  if (IsZeros(initial.output())) return total;
  return [this, initial, total] { return scan_.outer().Call("AddV2", {initial, total()}); };
}

Sinker::Later Sinker::Stack(const Value& inner) {
  const Node& node = MakerOf(inner);
  if (!CanUsePackedWeights(node) || is_recurrent_[node.index]) return scan_.Stack(inner);
  const Values operands = OperandsOf(inner);
  const Value weights = scan_.WholeOf(operands[1]);
  if (!weights || !scan_.IsWorthGathering(inner.dtype(), operands[0].shape())) {
    return scan_.Stack(inner);
  }
  return [this, weights, rows = scan_.Stack(operands[0]), &node] {
    return MultiplyRows(scan_.outer(), rows(), weights, AttrOf(node, "transpose_b").as_bool());
  };
}

Sinker::Later Sinker::Last(const Value& inner) {
  const Value carried = scan_.Carry(ZerosOf(scan_.outer(), inner.dtype(), inner.shape()));
  scan_.SetNext(carried, inner);
  return scan_.Final(carried);
}

Sinker::Later Sinker::Total(const Value& inner) {
  if (const auto found = totals_.find(inner.id()); found != totals_.end()) return found->second;
  const ScopedAssignment<int> deeper(depth_, depth_ + 1);
  Later total = TotalOfProducts(inner);
  if (!total) total = TotalOfSlices(inner);
  if (!total && depth_ < kDeepestTotal) total = TotalOfLinear(inner);
  if (!total) total = Accumulate(inner);
  return totals_[inner.id()] = [total, value = std::make_shared<Value>()] {
    return *value ? *value : *value = total();
  };
}

// The sum of each turn's a' b is A' B, where the capitals have the rows of all turns.
Sinker::Later Sinker::TotalOfProducts(const Value& product) {
  const Node& node = MakerOf(product);
  if (!IsOp(&node, "MatMul") || !AttrOf(node, "transpose_a").as_bool() ||
      AttrOf(node, "transpose_b").as_bool()) {
    return nullptr;
  }
  const Values operands = OperandsOf(product);
  // A gradient's loop reads as much from the forward one as this keeps.
  if (!std::ranges::all_of(operands, [&](const Value& operand) {
        return IsStatic(operand) && (scan_.is_reversed() || scan_.RowsOf(operand) ||
                                     scan_.IsWorthGathering(operand.dtype(), operand.shape()));
      })) {
    return nullptr;
  }
  std::vector<Later>& sharers = left_operands_[operands[1].id()];
  sharers.push_back(Stack(operands[0]));
  return [this, &sharers, index = sharers.size() - 1, b = Stack(operands[1])] {
    Values lefts;
    for (const Later& sharer : sharers) lefts.push_back(sharer());
    return MultiplyStacks(scan_.outer(), lefts, index, b());
  };
}

// The gradient of x[:, t] is written to its place, rather than padded and added on each turn.
Sinker::Later Sinker::TotalOfSlices(const Value& padded) {
  if (!IsOp(&MakerOf(padded), "StridedSliceGrad")) return nullptr;
  const Values operands = OperandsOf(padded);
  const std::optional<Selection> box = MovingBox(scan_, MakerOf(padded), operands, padded.shape());
  if (!box || !IsDisjoint(*box) || operands.back().shape() != box->shape.Slice(1)) return nullptr;
  return [this, box, whole = padded.shape(), rows = Stack(operands.back())] {
    return WriteBox(scan_.outer(), rows(), *box, whole);
  };
}

Sinker::Later Sinker::TotalOfLinear(const Value& result) {
  const Node& node = MakerOf(result);
  const Values operands = OperandsOf(result);
  auto is_data = [&](const Value& operand) { return operand.dtype() == result.dtype(); };
  if (!IsLinear(node) || !is_worth_sinking_[node.index] || is_recurrent_[node.index] ||
      !std::ranges::all_of(operands, [&](const Value& operand) {
        return is_data(operand) ? IsStatic(operand) : operand.constant() != nullptr;
      })) {
    return nullptr;
  }
  std::vector<Later> arguments;
  for (const Value& operand : operands) {
    arguments.push_back(is_data(operand) ? Total(operand)
                                         : [whole = scan_.WholeOf(operand)] { return whole; });
  }
  return [this, &node, arguments] {
    Values inputs;
    for (const Later& argument : arguments) inputs.push_back(argument());
    return scan_.outer().Add(*node.op, inputs, node.attrs)[0];
  };
}

Sinker::Later Sinker::Accumulate(const Value& inner) {
  const Value sum = scan_.Carry(ZerosOf(scan_.outer(), inner.dtype(), inner.shape()));
  scan_.SetNext(sum, scan_.Call("AddV2", {sum, inner}));
  return scan_.Final(sum);
}

}  // namespace rillflow::loops
