#include <algorithm>

#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/ops/list/summable.h"
#include "tensorflow/core/ops/math/batching.h"
#include "tensorflow/core/ops/math/formula_op.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

void AddNShape(ShapeContext& context) {
  RF_REQUIRE(context.num_inputs() > 0, "it needs at least one input");
  Shape shape = context.shape(0);
  for (int i = 1; i < context.num_inputs(); ++i) {
    if (context.shape(i) != shape)
      shape = MergeShapes(shape, context.shape(i), "the inputs' shapes");
  }
  context.set_output_shape(0, std::move(shape));
}

void AddVariants(KernelContext& context) {
  Tensor sum = context.input(0);
  for (int i = 1; i < context.num_inputs(); ++i) sum = AddTensors(sum, context.input(i));
  context.set_output(0, std::move(sum));
}

// Adds from left to right, a block at a time so that the running sum stays in the cache. Halves are
// summed in float32.
void AddNCpu(KernelContext& context) {
  if (context.num_inputs() == 1) return context.set_output(0, context.input(0));
  if (context.dtype(0) == DType::kVariant) return AddVariants(context);
  constexpr int64_t kBlockBytes = 8192;
  const DType dtype = context.dtype(0), wide = kHalves.contains(dtype) ? DType::kFloat32 : dtype;
  const int64_t element_size = DTypeSize(dtype), block = kBlockBytes / DTypeSize(wide);
  const int last = context.num_inputs() - 1;
  const Loop add = FormulaLoop(Formula::kAdd, wide);
  const Tensor& output = context.output();
  ParallelFor(output.size(), GrainForCost(last), [&](int64_t begin, int64_t end) {
    alignas(64) char sum[kBlockBytes], term[kBlockBytes];
    for (; begin < end; begin += block) {
      const int64_t count = std::min(block, end - begin);
      const auto read = [&](int i, void* widened) -> const void* {
        const void* data = context.input(i).data<char>() + begin * element_size;
        if (wide == dtype) return data;
        CastElements(dtype, data, wide, widened, count);
        return widened;
      };
      // The output may be one of the inputs, so it is written last.
      char* const results = output.mutable_data<char>() + begin * element_size;
      for (int i = 1; i <= last; ++i) {
        const void* operands[] = {i == 1 ? read(0, sum) : sum, read(i, term)};
        add(operands, i == last && wide == dtype ? results : sum, count, 0);
      }
      if (wide != dtype) CastElements(wide, sum, dtype, results, count);
    }
  });
}

LoopStep AddNLoop(const ShapeContext& context) {
  return {context.num_inputs() == 2 ? FormulaLoop(Formula::kAdd, context.dtype(0)) : nullptr};
}

void AddNGrad(GradContext& context) {
  for (int i = 0; i < context.num_inputs(); ++i) {
    if (context.needs(i)) context.set(i, context.raw_grad());
  }
}

RF_OP_FAMILY(SumOfList) {
  Op("AddN(inputs: N * T) -> sum: T")
      .Types("T", kNumeric | DType::kVariant)
      .Shape(AddNShape)
      .Cpu(AddNCpu)
      .Fusible(AddNLoop)
      .Grad(AddNGrad)
      .Batch(BatchAddN);
}

}  // namespace
}  // namespace rillflow
