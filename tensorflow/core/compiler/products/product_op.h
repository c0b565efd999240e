// The op that stands in plans for a matrix product, with what surrounds it.
#pragma once

#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/compiler/simplifier.h"
#include "tensorflow/core/kernels/cpu/gemm/labeled_product.h"

namespace rillflow {

// clamp(operands' product + bias + residual), in float32 or float64.
struct FusedProduct {
  Output operands[2];
  gemm::LabeledProduct layout;
  // Without a node if there is none.
  Output bias, residual;
  // The upper limit of a ReLU, or zero for no ReLU.
  double limit = 0;
};

// Whether B is better kept packed between calls.
bool PacksRight(Rewriter& rewriter, const FusedProduct& product, const Node& at);

// For use while `at` is being replaced. `residual`, if given, stands for the product's own.
Value ApplyProduct(Rewriter& rewriter, const FusedProduct& product, const Node& at,
                   Value residual = {});

// Adds an op that packs a matrix, or its transpose, as the B of products.
Value PackMatrix(Simplifier& graph, const Value& matrix, bool is_transposed);

// The operands are a matrix, a packed one of `columns` columns, and at most one row and one matrix
// to add. The row is added first. A needs more than one element, and B more than one column.
Value MultiplyPacked(ValueSpan operands, int64_t columns);

// The name of the op that all these products are.
inline constexpr std::string_view kProductOp = "_Product";

}  // namespace rillflow
