// Counting values in bins of one width.
#include <algorithm>
#include <cmath>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void HistogramShape(ShapeContext& context) {
  MergeShapes(context.shape(1), {2}, "the shape of value_range and [2]");
  context.set_output_shape(0, {PositiveInput(context, 2)});
}

void HistogramCpu(KernelContext& context) {
  const Tensor& values = context.input(0);
  const int64_t bins = context.output_shape(0)[0];
  RequireRoom(bins, 2 * sizeof(int64_t));
  const double low = context.input(1).DoubleAt(0), high = context.input(1).DoubleAt(1);
  const double width = high / bins - low / bins, last = bins - 1;
  RF_REQUIRE(low < high && std::isfinite(low) && std::isfinite(high),
             "value_range must be finite and rise, but is [", low, ", ", high, "]");
  const double step = std::isfinite(high - low) ? (high - low) / bins : width;
  std::vector<int64_t> counts(bins);
  VisitDType<kReal>(values.dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < values.size(); ++i) {
      const double value = ConvertElement<double>(values.data<T>()[i]);
      RF_REQUIRE(value == value, "the values must not be NaN");
      ++counts[value <= low ? 0 : static_cast<int64_t>(std::min(last, (value - low) / step))];
    }
  });
  context.set_output(0, Tensor::Ints(counts, context.output_dtype(0)));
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
