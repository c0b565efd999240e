// Counting the values of each row.
#include <algorithm>
#include <map>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/ragged/splits.h"

namespace rillflow::ragged {
namespace {

constexpr DTypeSet kCountTypes = kIndices | kFullFloats;

void RequireCountShapes(const ShapeContext& context, int weights_input) {
  RequireRaggedShapes(context, 1);
  const Shape &values = context.shape(1), &weights = context.shape(weights_input);
  WithRank(values, 1, "values");
  RF_REQUIRE(weights.num_elements() <= 0 || Compatible(values, weights),
             "weights must be empty or have the values' shape ", values, ", but have ", weights);
}

// Adds each value's weight to bin(row, value), if that is not null.
template <typename T>
void Count(const KernelContext& context, const Tensor& weights,
           FunctionRef<T*(int64_t, int64_t)> bin) {
  // Unsigned sums wrap around, where signed ones would be undefined.
  using Total = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const Splits splits = std::move(ReadNestedSplits(context, 1)[0]);
  const bool is_binary = context.attr("binary_output").as_bool();
  for (int64_t row = 0; row < RowCount(splits); ++row) {
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
      const int64_t value = context.input(1).IntAt(i);
      RF_REQUIRE(value >= 0, "the values must not be negative, but one is ", value);
      const Total weight = weights.size() ? weights.data<T>()[i] : 1;
      if (T* total = bin(row, value)) *total = is_binary ? 1 : static_cast<Total>(*total) + weight;
    }
  }
}

void BincountShape(ShapeContext& context) {
  RequireCountShapes(context, 3);
  const int64_t splits = context.shape(0).dim(0);
  RF_REQUIRE(splits != 0, "row splits must not be empty");
  context.set_output_shape(0, {splits > 0 ? splits - 1 : splits, CountInput(context, 2)});
}

void BincountCpu(KernelContext& context) {
  const Tensor& output = context.output();
  const int64_t size = output.dim(1);
  VisitDType<kCountTypes>(output.dtype(), [&]<typename T>() {
    T* bins = output.mutable_data<T>();
    std::fill_n(bins, output.size(), T{0});
    Count<T>(context, context.input(3), [&](int64_t row, int64_t value) {
      return value < size ? bins + row * size + value : nullptr;
    });
  });
}

void SparseCountShape(ShapeContext& context) {
  RequireCountShapes(context, 2);
  context.set_output_shape(0, {kUnknownDim, 2});
  context.set_output_shape(1, {kUnknownDim});
  context.set_output_shape(2, {2});
}

void SparseCountCpu(KernelContext& context) {
  const int64_t most = context.attr("maxlength").as_int();
  int64_t size = std::max<int64_t>({context.attr("minlength").as_int(), most, 0});
  VisitDType<kCountTypes>(context.output_dtype(1), [&]<typename T>() {
    std::map<std::pair<int64_t, int64_t>, T> bins;
    Count<T>(context, context.input(2), [&](int64_t row, int64_t value) -> T* {
      if (most >= 0 && value >= most) return nullptr;
      size = std::max(size, AddDims(value, 1));
      return &bins[{row, value}];
    });
    const int64_t count = bins.size();
    int64_t* indices = context.AllocateOutput(0, {count, 2}).mutable_data<int64_t>();
    T* totals = context.AllocateOutput(1, {count}).mutable_data<T>();
    for (const auto& [index, total] : bins) {
      *indices++ = index.first, *indices++ = index.second, *totals++ = total;
    }
  });
  const Dims shape = {context.input(0).size() - 1, most >= 0 ? most : size};
  context.set_output(2, Tensor::Ints(shape, DType::kInt64));
}

RF_OP_FAMILY(RaggedCounts) {
  Op("RaggedBincount(splits: int64, values: Tidx, size: Tidx, weights: T;"
     " binary_output: bool = false) -> output: T")
      .Types("Tidx", kIndices)
      .Types("T", kCountTypes)
      .Shape(BincountShape)
      .Cpu(BincountCpu);
  Op("RaggedCountSparseOutput(splits: int64, values: T, weights: output_type; binary_output: bool,"
     " minlength: int = -1, maxlength: int = -1)"
     " -> output_indices: int64, output_values: output_type, output_dense_shape: int64")
      .Types("T", kIndices)
      .Types("output_type", kCountTypes)
      .Shape(SparseCountShape)
      .Cpu(SparseCountCpu);
}

}  // namespace
}  // namespace rillflow::ragged
