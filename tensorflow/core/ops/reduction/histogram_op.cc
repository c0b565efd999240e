// Counting values in bins of one width.
#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void HistogramShape(ShapeContext& context) {
  MergeShapes(context.shape(1), {2}, "the shape of value_range and [2]");
  WithRank(context.shape(2), 0, "nbins");
  const auto bins = context.IntInput(2, "nbins");
  RF_REQUIRE(bins.value_or(1) > 0, "nbins must be positive, but is ", *bins);
  context.set_output_shape(0, {bins.value_or(kUnknownDim)});
}

void HistogramCpu(KernelContext& context) {
  const Tensor &values = context.input(0), &output = context.output();
  const double low = context.input(1).DoubleAt(0), high = context.input(1).DoubleAt(1);
  const double width = high / output.size() - low / output.size(), last = output.size() - 1;
  RF_REQUIRE(low < high && std::isfinite(low) && std::isfinite(high),
             "value_range must be finite and rise, but is [", low, ", ", high, "]");
  const double step = std::isfinite(high - low) ? (high - low) / output.size() : width;
  std::vector<int64_t> counts(output.size());
  VisitDType<kReal>(values.dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < values.size(); ++i) {
      const double value = ConvertElement<double>(values.data<T>()[i]);
      RF_REQUIRE(value == value, "the values must not be NaN");
      ++counts[value <= low ? 0 : static_cast<int64_t>(std::min(last, (value - low) / step))];
    }
  });
  context.set_output(0, Tensor::Ints(counts, output.dtype()));
}

RF_OP_FAMILY(Histogram) {
  Op("HistogramFixedWidth(values: T, value_range: T, nbins: int32; dtype: type = int32)"
     " -> out: dtype")
      .Types("T", kReal)
      .Types("dtype", kIndices)
      .Shape(HistogramShape)
      .Cpu(HistogramCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
