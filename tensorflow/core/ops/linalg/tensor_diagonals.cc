// The diagonal of a tensor whose shape is that of the diagonal twice over.
#include <cstring>

#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void DiagShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 1, "diagonal");
  context.set_output_shape(0, Concatenate(context.shape(0), context.shape(0)));
}

void DiagPartShape(ShapeContext& context) {
  const Shape& shape = context.shape(0);
  if (!shape.has_rank()) return;
  const int half = shape.rank() / 2;
  RF_REQUIRE(half > 0 && shape.rank() % 2 == 0,
             "the rank must be even and positive, but the shape is ", shape);
  context.set_output_shape(
      0, MergeShapes(shape.Slice(0, half), shape.Slice(half), "the two halves of the shape"));
}

void CopyEvery(const Tensor& from, int64_t from_step, const Tensor& to, int64_t to_step,
               int64_t count) {
  const size_t size = DTypeSize(from.dtype());
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to.mutable_data<char>() + i * to_step * size,
                from.data<char>() + i * from_step * size, size);
  }
}

void DiagCpu(KernelContext& context) {
  const Tensor &diagonal = context.input(0), &output = context.output();
  if (output.size() > 0) std::memset(output.mutable_data(), 0, output.bytes());
  CopyEvery(diagonal, 1, output, diagonal.size() + 1, diagonal.size());
}

void DiagPartCpu(KernelContext& context) {
  const Tensor& diagonal = context.output();
  CopyEvery(context.input(0), diagonal.size() + 1, diagonal, 1, diagonal.size());
}

GradFunction Through(const char* op) {
  return [op](GradContext& context) { context.set(0, Call(op, {context.grad()})); };
}

RF_OP_FAMILY(TensorDiagonals) {
  Op("Diag(diagonal: T) -> output: T")
      .Types("T", kNumeric)
      .Shape(DiagShape)
      .Cpu(DiagCpu)
      .Grad(Through("DiagPart"));
  Op("DiagPart(input: T) -> diagonal: T")
      .Types("T", kNumeric)
      .Shape(DiagPartShape)
      .Cpu(DiagPartCpu)
      .Grad(Through("Diag"));
}

}  // namespace
}  // namespace rillflow
