// Small questions about the values of a graph, which the passes over loops share.
#pragma once

#include "tensorflow/core/compiler/nodes.h"
#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/compiler/simplifier.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow::loops {

inline const Node& MakerOf(const Value& value) { return *value.output().node; }
// Those of the node that made the value.
Values OperandsOf(const Value& value);

inline bool IsWhile(const Node& node) {
  return IsOp(&node, "While") || IsOp(&node, "StatelessWhile");
}

// Plain data of a known shape.
inline bool IsStatic(DType dtype, const Shape& shape) {
  return kPlainData.contains(dtype) && shape.is_fully_defined();
}
inline bool IsStatic(const Value& value) { return IsStatic(value.dtype(), value.shape()); }

// Few enough integers or bools to be a counter, a condition, a subscript or a shape.
bool IsIndexLike(DType dtype, const Shape& shape);

// Whether the value is certain to be floating-point zeros.
bool IsZeros(Output value);

// A copy of the function, specialized for the shapes that it declares.
Ref<Function> Flattened(const Function& function);

// Traces the function again, with `apply` in the place of each node, and if given with other
// inputs.
Ref<Function> Retrace(const Function& function, NodeApplier apply,
                      std::span<const ValueInfo> inputs = {});

Value IntsConstant(Simplifier& graph, const Dims& values, DType dtype = DType::kInt64);
Value Reshaped(Simplifier& graph, const Value& value, const Shape& shape);
Value ZerosOf(Simplifier& graph, DType dtype, const Shape& shape);
// The positions [begin, begin + size) along one axis.
Value SliceAlong(Simplifier& graph, const Value& value, int axis, int64_t begin, int64_t size);

}  // namespace rillflow::loops
