// What the records of the tensor list ops share.
#pragma once

#include "tensorflow/core/ops/list/tensor_list.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {

// The shape that input i spells: a vector with -1 for unknown sizes, or -1 for an unknown rank.
Shape ElementShapeInput(const ShapeContext& context, int i);
// The reverse.
Tensor EncodeElementShape(const Shape& shape, DType dtype = DType::kInt64);

// What tracing knows of the elements of the list that is input 0, which must be of `dtype`, merged
// with the shape that input `hint` spells.
Shape TracedElementShape(const ShapeContext& context, DType dtype, int hint);

// Says that output 0 is a list of such elements.
void SetListOutput(ShapeContext& context, DType dtype, Shape element_shape);
// Says that output 0 is a list like input 0.
void SameListAsInput(ShapeContext& context);

// An integer input that must be a scalar.
int64_t ScalarInput(const KernelContext& context, int i);

// An input that tells nothing of the elements' shape.
Value AnyElementShape();
// `list`, cut or extended to the size of `model`.
Value ResizeLike(const Value& list, const Value& model);

}  // namespace rillflow
