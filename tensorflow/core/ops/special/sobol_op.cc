#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/special/sobol.h"
#include "tensorflow/core/ops/checks/checks.h"

namespace rillflow {
namespace {

void SobolShape(ShapeContext& context) {
  const int64_t dimensions = PositiveInput(context, 0);
  RF_REQUIRE(dimensions <= kMostSobolDimensions, "dim must be at most ", kMostSobolDimensions,
             ", but is ", dimensions);
  WithRank(context.shape(2), 0, "skip");
  context.set_output_shape(0, {PositiveInput(context, 1), dimensions});
}

RF_OP_FAMILY(Sobol) {
  Op("SobolSample(dim: int32, num_results: int32, skip: int32; dtype: type = float32)"
     " -> samples: dtype")
      .Types("dtype", kFullFloats)
      .Shape(SobolShape)
      .Cpu([](KernelContext& context) { FillSobol(CountInput(context, 2), context.output()); })
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
