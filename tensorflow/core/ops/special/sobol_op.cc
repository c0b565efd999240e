#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/special/sobol.h"

namespace rillflow {
namespace {

int64_t CountInput(const ShapeContext& context, int i, std::string_view what, int64_t least) {
  WithRank(context.shape(i), 0, what);
  const auto count = context.IntInput(i, what);
  RF_REQUIRE(count.value_or(least) >= least, what, " must be at least ", least, ", but is ",
             *count);
  return count.value_or(kUnknownDim);
}

void SobolShape(ShapeContext& context) {
  const int64_t dimensions = CountInput(context, 0, "dim", 1);
  RF_REQUIRE(dimensions <= kMostSobolDimensions, "dim must be at most ", kMostSobolDimensions,
             ", but is ", dimensions);
  WithRank(context.shape(2), 0, "skip");
  context.set_output_shape(0, {CountInput(context, 1, "num_results", 1), dimensions});
}

RF_OP_FAMILY(Sobol) {
  Op("SobolSample(dim: int32, num_results: int32, skip: int32; dtype: type = float32)"
     " -> samples: dtype")
      .Types("dtype", kFullFloats)
      .Shape(SobolShape)
      .Cpu([](KernelContext& context) {
        FillSobol(CountInput(context, 2, "skip", 0), context.output());
      })
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
