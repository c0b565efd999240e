#include "tensorflow/core/compiler/chains.h"

#include "tensorflow/core/kernels/cpu/elementwise/chain.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"

namespace rillflow {
namespace {

// The op as a link whose running value is its operand `side`. kEnd if it is not a basic operation.
Link AsLink(const FusedOp& op, int side) {
  auto is = [&](Formula formula) { return op.loop == FormulaLoop(formula, DType::kFloat32); };
  if (op.dtype != DType::kFloat32 || op.operands.size() != 2) return Link::kEnd;
  if (is(Formula::kAdd)) return Link::kAdd;
  if (is(Formula::kMul)) return Link::kMultiply;
  if (is(Formula::kSub)) return side == 0 ? Link::kSubtract : Link::kSubtractFrom;
  if (is(Formula::kDiv)) return side == 0 ? Link::kDivide : Link::kDivideInto;
  return Link::kEnd;
}

}  // namespace

void MergeChains(std::span<const TensorType> inputs, std::span<FusedOp> ops,
                 std::span<const int> outputs) {
  const int num_inputs = inputs.size();
  std::vector<int> uses(num_inputs + ops.size());
  for (int output : outputs) ++uses[output];
  for (const FusedOp& op : ops) {
    for (int operand : op.operands) ++uses[operand];
  }
  auto maker_of = [&](int value) -> FusedOp& { return ops[value - num_inputs]; };
  auto is_scalar = [&](int value) {
    return value < num_inputs && inputs[value].shape.num_elements() == 1;
  };
  // The links of the chain that makes a value, if one more may be added.
  auto open_links = [&](int value) {
    if (value < num_inputs || uses[value] != 1) return 0;
    const FusedOp& maker = maker_of(value);
    const int links =
        maker.links != 0 || AsLink(maker, 0) != Link::kEnd ? maker.operands.size() - 1 : 0;
    return links < kMostLinks ? links : 0;
  };
  auto is_scaled = [&](int value) {
    return open_links(value) == 1 && AsLink(maker_of(value), 0) == Link::kMultiply &&
           is_scalar(maker_of(value).operands[0]) != is_scalar(maker_of(value).operands[1]);
  };
  // Appends the operands of an op that is merged away.
  auto absorb = [&](FusedOp& into, FusedOp& merged) {
    into.operands.append(merged.operands);
    merged.operands.clear();
    merged.loop = nullptr;
  };
  for (FusedOp& op : ops) {
    if (AsLink(op, 0) == Link::kEnd) continue;
    auto gain = [&](int side) {
      return 2 * open_links(op.operands[side]) - is_scaled(op.operands[side]);
    };
    const int side = gain(1) > gain(0), running = op.operands[side];
    const int other = op.operands[1 - side];
    int links = open_links(running);
    if (links == 0) continue;
    const Link link = AsLink(op, side);
    FusedOp& head = maker_of(running);
    op.links = head.links ? head.links : LinkBits(0, AsLink(head, 0));
    op.loop = ChainLoop();
    op.operands.clear();
    absorb(op, head);
    if (links + 2 <= kMostLinks && is_scaled(other)) {
      FusedOp& product = maker_of(other);
      if (!is_scalar(product.operands[0])) std::swap(product.operands[0], product.operands[1]);
      op.links |= LinkBits(links++, Link::kScaleNext);
      absorb(op, product);
    } else {
      op.operands.push_back(other);
    }
    op.links |= LinkBits(links, link);
  }
}

}  // namespace rillflow
