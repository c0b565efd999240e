#include "tensorflow/core/ops/linalg/batching.h"

#include <algorithm>

#include "tensorflow/core/ops/linalg/equation.h"

namespace rillflow {
namespace {

// Matrices this wide multiply at full speed one by one, which saves transposing them.
constexpr int64_t kWideEnough = 64;

// Against one shared right operand, the kernel folds the batch into a single tall product.
Value Product(const Value& x, bool transposes_x, const Value& y, bool transposes_y) {
  return Call("BatchMatMulV2", {transposes_x ? Conj(x) : x, transposes_y ? Conj(y) : y},
              {{"adj_x", transposes_x}, {"adj_y", transposes_y}});
}

Value Flipped(const Value& matrices) { return Call("Transpose", {matrices, Ints({0, 2, 1})}); }

}  // namespace

void BatchMatMul(BatchContext& context) {
  const bool flips_a = context.attr("transpose_a").as_bool();
  const bool flips_b = context.attr("transpose_b").as_bool();
  const Value &a = context.input(0), &b = context.input(1);
  if (!context.is_batched(1)) {
    context.AddOutput(Product(flips_a ? Flipped(a) : a, false, b, flips_b));
  } else if (context.is_batched(0) || context.output_shape().dim(1) >= kWideEnough) {
    context.AddOutput(Product(a, flips_a, b, flips_b));
  } else {
    context.AddOutput(Flipped(Product(flips_b ? b : Flipped(b), false, a, !flips_a)));
  }
}

void BatchMatrixBatches(BatchContext& context) {
  const int rank = std::max(context.rank(0), context.rank(1));
  const std::string_view op =
      context.op().name == "BatchMatMul" ? "BatchMatMulV2" : context.op().name;
  context.AddOutput(
      Call(op, {context.Aligned(0, rank), context.Aligned(1, rank)}, context.attrs()));
}

void BatchEinsum(BatchContext& context) {
  const std::string& text = context.attr("equation").as_string();
  const std::string_view letters = "ZYXWVUTSRQPONMLKJIHGFEDCBAzyxwvutsrqponmlkjihgfedcba";
  const size_t unused = letters.find_first_not_of(text);
  if (unused == letters.npos) context.Decline();
  const std::string_view letter = letters.substr(unused, 1);
  const Equation equation(text, context.num_inputs());
  std::string batched;
  for (int i = 0; i < context.num_inputs(); ++i) {
    batched += StrCat(i > 0 ? "," : "", context.is_batched(i) ? letter : "", equation.inputs[i]);
  }
  context.Reapply(context.inputs(), {{"equation", StrCat(batched, "->", letter, equation.output)}});
}

}  // namespace rillflow
