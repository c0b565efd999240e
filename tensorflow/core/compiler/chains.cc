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

void MergeChains(int num_inputs, std::span<FusedOp> ops, std::span<const int> outputs) {
  std::vector<int> uses(num_inputs + ops.size());
  for (int output : outputs) ++uses[output];
  for (const FusedOp& op : ops) {
    for (int operand : op.operands) ++uses[operand];
  }
  // The links of the chain that makes a value, if one more may be added.
  auto open_links = [&](int value) {
    if (value < num_inputs || uses[value] != 1) return 0;
    const FusedOp& maker = ops[value - num_inputs];
    const int links =
        maker.links != 0 || AsLink(maker, 0) != Link::kEnd ? maker.operands.size() - 1 : 0;
    return links < kMostLinks ? links : 0;
  };
  for (FusedOp& op : ops) {
    if (AsLink(op, 0) == Link::kEnd) continue;
    const int side = open_links(op.operands[1]) > open_links(op.operands[0]);
    const int links = open_links(op.operands[side]);
    if (links == 0) continue;
    FusedOp& head = ops[op.operands[side] - num_inputs];
    op.links = (head.links ? head.links : LinkBits(0, AsLink(head, 0))) |
               LinkBits(links, AsLink(op, side));
    head.operands.push_back(op.operands[1 - side]);
    op.operands = head.operands;
    head.operands.clear();
    op.loop = ChainLoop();
    head.loop = nullptr;
  }
}

}  // namespace rillflow
