// From row-major positions to coordinates.
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

void UnravelShape(ShapeContext& context) {
  RF_REQUIRE(context.shape(0).rank() <= 1, "indices must be a scalar or a vector, but has shape ",
             context.shape(0));
  context.set_output_shape(0, Concatenate(WithRank(context.shape(1), 1, "dims"), context.shape(0)));
}

void UnravelCpu(KernelContext& context) {
  const Shape shape = context.ShapeInput(1, "dims");
  const Tensor positions = RowNumbers(context.input(0), shape.num_elements());
  const Tensor& output = context.output();
  VisitDType<kIndices>(output.dtype(), [&]<typename T>() {
    ParallelFor(positions.size(), GrainForCost(16 * shape.rank()), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        T rest = positions.data<int64_t>()[i];
        for (int axis = shape.rank(); axis-- > 0; rest /= static_cast<T>(shape[axis])) {
          output.mutable_data<T>()[axis * positions.size() + i] =
              rest % static_cast<T>(shape[axis]);
        }
      }
    });
  });
}

RF_OP_FAMILY(Unravel) {
  Op("UnravelIndex(indices: Tidx, dims: Tidx) -> output: Tidx")
      .Types("Tidx", kIndices)
      .Shape(UnravelShape)
      .Cpu(UnravelCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
