#include "tensorflow/core/compiler/loops/turn_product.h"

#include <algorithm>

#include "tensorflow/core/compiler/products/product_op.h"

namespace rillflow::loops {
namespace {

// What `sum` adds to `value`, if that is all it does.
std::optional<Output> Addend(const Node* sum, Output value) {
  const bool adds = sum && (IsAddition(*sum) || IsOp(sum, "BiasAdd"));
  if (!adds || sum->outputs[0].shape != value.info().shape) return {};
  return sum->inputs[sum->inputs[0] == value];
}

}  // namespace

bool CanUsePackedWeights(const Node& node) {
  return IsOp(&node, "MatMul") && kFullFloats.contains(node.outputs[0].dtype) &&
         !AttrOf(node, "transpose_a").as_bool() &&
         std::ranges::all_of(node.inputs,
                             [](Output input) { return input.info().shape.num_elements() > 0; });
}

Ref<Function> UsePackedWeights(Ref<Function> body,
                               const std::unordered_map<const Node*, Output>& packed) {
  Rewriter rewriter(body);
  std::vector<const Node*> absorbed;
  for (const Node* node : body->nodes()) {
    const auto weights = packed.find(node);
    if (weights == packed.end()) continue;
    const Shape& shape = node->outputs[0].shape;
    std::vector<Output> operands = {node->inputs[0], weights->second};
    const Node* last = node;
    for (bool has_matrix = false, has_bias = false;;) {
      const Node* sum = rewriter.OnlyUser(ResultOf(*last));
      const std::optional<Output> addend = Addend(sum, ResultOf(*last));
      if (!addend || std::ranges::count(absorbed, sum)) break;
      const Shape& added = addend->info().shape;
      const bool is_matrix = added == shape;
      if (!is_matrix && added != Shape{shape[1]} && added != Shape{1, shape[1]}) break;
      if (std::exchange(is_matrix ? has_matrix : has_bias, true)) break;
      operands.push_back(*addend);
      absorbed.push_back(last = sum);
    }
    rewriter.Replace(*last, [&rewriter, operands, columns = shape[1]] {
      Values inputs;
      for (Output operand : operands) inputs.push_back(rewriter.Now(operand));
      return Values{MultiplyPacked(inputs, columns)};
    });
  }
  return rewriter.Finish();
}

}  // namespace rillflow::loops
