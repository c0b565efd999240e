#include <algorithm>
#include <cstring>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void BandPartShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 2, "the input");
  WithRank(context.shape(1), 0, "num_lower");
  WithRank(context.shape(2), 0, "num_upper");
  SameShapeAsInput(context);
}

// How many diagonals to keep on one side. A negative number keeps them all.
int64_t KeptDiagonals(const Tensor& count, int64_t most, std::string_view name) {
  const int64_t kept = count.IntAt(0);
  RF_REQUIRE(kept <= most, name, " must be negative or at most ", most, ", but is ", kept);
  return kept < 0 ? most : kept;
}

void BandPartCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &output = context.output();
  const int64_t rows = input.dim(-2), columns = input.dim(-1);
  const int64_t lower = KeptDiagonals(context.input(1), rows, "num_lower");
  const int64_t upper = KeptDiagonals(context.input(2), columns, "num_upper");
  if (output.size() == 0) return;
  const DType dtype = input.dtype();
  const int64_t element = DTypeSize(dtype);
  ParallelFor(input.size() / columns, GrainForCost(columns + 16), [&](int64_t first, int64_t last) {
    for (int64_t row = first; row < last; ++row) {
      const char* from = input.data<char>() + row * columns * element;
      char* to = output.mutable_data<char>() + row * columns * element;
      // New strings are empty already.
      if (dtype != DType::kString) std::memset(to, 0, columns * element);
      const int64_t begin = std::clamp<int64_t>(row % rows - lower, 0, columns);
      const int64_t end = std::min(row % rows + upper + 1, columns);
      CopyElements(dtype, from + begin * element, to + begin * element, end - begin);
    }
  });
}

void BandPartGrad(GradContext& context) {
  context.set(0, Call("MatrixBandPart", {context.grad(), context.input(1), context.input(2)}));
}

RF_OP_FAMILY(BandPart) {
  Op("MatrixBandPart(input: T, num_lower: Tindex, num_upper: Tindex) -> band: T")
      .Types("T", kPlainData | DType::kString)
      .Types("Tindex", kIndices)
      .Shape(BandPartShape)
      .Cpu(BandPartCpu)
      .Grad(BandPartGrad, SaveInput(1) | SaveInput(2))
      .Batch(BatchLeadingAxes());
}

}  // namespace
}  // namespace rillflow
