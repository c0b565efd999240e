// Moving work out of a scan's body, to before the scan.
#pragma once

#include "tensorflow/core/compiler/loops/scan_builder.h"

namespace rillflow::loops {

// Applies the node's op to inner values. What is the same on every turn is computed once, and
// subscripts and products that do not depend on earlier turns are computed for all at once. Nothing
// in the body may write a variable.
Values AddOrHoist(ScanBuilder& scan, const Node& node, ValueSpan inputs);

// These are for outer values with a matrix for each turn. The first makes one matrix of them, and
// the second multiplies each by the same weights.
Value JoinTurns(Simplifier& graph, const Value& matrices);
Value MultiplyRows(Simplifier& graph, const Value& rows, const Value& weights, bool is_transposed);

}  // namespace rillflow::loops
