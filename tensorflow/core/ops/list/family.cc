#include "tensorflow/core/ops/list/family.h"

namespace rillflow {

Shape ElementShapeInput(const ShapeContext& context, int i) {
  const Shape& shape = context.shape(i);
  RF_REQUIRE(shape.rank() <= 1 && (shape.is_scalar() || shape.dim(0) < kMaxRank),
             "element_shape must be -1 or a vector of sizes, but has shape ", shape);
  std::optional<Dims> sizes = context.PartialIntsInput(i);
  if (!sizes || !shape.has_rank()) return Shape::UnknownRank();
  for (int64_t& size : *sizes) {
    if (size == kUnknownValue && !context.constant(i)) size = kUnknownDim;
    RF_REQUIRE(size == kUnknownDim || (size >= 0 && !shape.is_scalar()),
               "element_shape must be -1 or a vector of sizes and -1, but holds ", size);
  }
  return shape.is_scalar() ? Shape::UnknownRank() : Shape(*sizes);
}

Tensor EncodeElementShape(const Shape& shape, DType dtype) {
  return shape.has_rank() ? Tensor::Ints(shape.dims(), dtype) : Tensor::Int(-1, dtype);
}

Shape TracedElementShape(const ShapeContext& context, DType dtype, int hint) {
  const Contents contents = context.contents(0);
  const Shape requested = ElementShapeInput(context, hint);
  if (contents.size() != 1) return requested;
  RF_REQUIRE(contents[0].dtype == dtype, "a list of ", contents[0].dtype,
             " cannot be used with dtype ", dtype);
  return MergeShapes(requested, contents[0].shape, "the requested and the list's element shapes");
}

void SetListOutput(ShapeContext& context, DType dtype, Shape element_shape) {
  context.set_output_shape(0, {});
  if (context.is_tracing()) context.set_output_contents(0, {{dtype, std::move(element_shape)}});
}

void SameListAsInput(ShapeContext& context) {
  context.set_output_shape(0, {});
  if (context.is_tracing()) context.set_output_contents(0, context.contents(0));
}

int64_t ScalarInput(const KernelContext& context, int i) {
  return *context.IntInput(i, context.op().inputs[i].name);
}

Value AnyElementShape() { return Int(-1); }

Value ResizeLike(const Value& list, const Value& model) {
  return Call("TensorListResize", {list, Call("TensorListLength", {model})});
}

}  // namespace rillflow
