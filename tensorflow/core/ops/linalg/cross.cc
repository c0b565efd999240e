#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void CrossShape(ShapeContext& context) {
  Shape shape = MergeShapes(context.shape(0), context.shape(1), "the shapes of a and b");
  RequireMinRank(shape, 1, "a");
  RF_REQUIRE(Compatible(shape.dim(-1), 3), "vectors must have 3 elements, but the shape is ",
             shape);
  context.set_output_shape(0, Concatenate(shape.Slice(0, -1), {3}));
}

template <typename T>
void CrossProducts(const Tensor& left, const Tensor& right, T* output) {
  ParallelFor(left.size() / 3, GrainForCost(6), [&](int64_t begin, int64_t end) {
    for (int64_t i = 3 * begin; i < 3 * end; i += 3) {
      const T *a = left.data<T>() + i, *b = right.data<T>() + i;
      output[i] = a[1] * b[2] - a[2] * b[1];
      output[i + 1] = a[2] * b[0] - a[0] * b[2];
      output[i + 2] = a[0] * b[1] - a[1] * b[0];
    }
  });
}

void CrossCpu(KernelContext& context) {
  const Tensor a = StageInput(context.input(0)), b = StageInput(context.input(1));
  const StagedOutput output(context, 0);
  if (kIntegers.contains(a.dtype())) {
    // Unsigned, so that overflow is defined.
    CrossProducts(a, b, output.data<uint64_t>());
  } else {
    VisitDType<kFullFloats>(a.dtype(),
                            [&]<typename T>() { CrossProducts(a, b, output.data<T>()); });
  }
  output.Finish();
}

void CrossGrad(GradContext& context) {
  if (context.needs(0)) context.set(0, Call("Cross", {context.input(1), context.grad()}));
  if (context.needs(1)) context.set(1, Call("Cross", {context.grad(), context.input(0)}));
}

RF_OP_FAMILY(Cross) {
  Op("Cross(a: T, b: T) -> product: T")
      .Types("T", kReal)
      .Shape(CrossShape)
      .Cpu(CrossCpu)
      .Grad(CrossGrad, kSaveInputs)
      .Batch(BatchLeadingAxes(2));
}

}  // namespace
}  // namespace rillflow
