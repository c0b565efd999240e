// Finding the bins that values fall in, and counting them.
#include <algorithm>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void BoundShape(ShapeContext& context) {
  const Shape sorted = WithRank(context.shape(0), 2, "sorted_inputs");
  const Shape values = WithRank(context.shape(1), 2, "values");
  RF_REQUIRE(context.output_dtype(0) == DType::kInt64 || sorted[1] <= INT32_MAX,
             "int32 cannot hold the positions in rows of length ", sorted[1]);
  context.set_output_shape(0, {MergeDims(sorted[0], values[0], "the numbers of rows"), values[1]});
}

// NaN counts as larger than any number, as it does in sorting.
template <typename T>
int64_t FindBound(const T* row, int64_t length, T value, bool is_upper) {
  const auto less = [](Widened<T> a, Widened<T> b) { return a < b || (a == a && b != b); };
  const auto is_before = [&](T item) { return is_upper ? !less(value, item) : less(item, value); };
  return std::partition_point(row, row + length, is_before) - row;
}

void BoundCpu(KernelContext& context, bool is_upper) {
  const Tensor &sorted = context.input(0), &values = context.input(1), &output = context.output();
  const int64_t length = sorted.dim(1), per_row = values.dim(1);
  VisitDType<kReal>(values.dtype(), [&]<typename T>() {
    ParallelFor(values.size(), /*grain=*/512, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const T* row = sorted.data<T>() + i / per_row * length;
        const int64_t position = FindBound(row, length, values.data<T>()[i], is_upper);
        if (output.dtype() == DType::kInt64) {
          output.mutable_data<int64_t>()[i] = position;
        } else {
          output.mutable_data<int32_t>()[i] = position;
        }
      }
    });
  });
}

void BoundOp(std::string_view name, bool is_upper) {
  Op(StrCat(name, "(sorted_inputs: T, values: T; out_type: type = int32) -> output: out_type"))
      .Types("T", kReal)
      .Types("out_type", kIndices)
      .Shape(BoundShape)
      .Cpu([is_upper](KernelContext& context) { BoundCpu(context, is_upper); })
      .NoGrad();
}

// They are float32 in a saved graph, so they are here too.
std::vector<float> Boundaries(const OpContext& context) {
  std::vector<float> boundaries;
  for (const AttrValue& item : context.attr("boundaries").as_list()) {
    boundaries.push_back(item.as_float());
  }
  RF_REQUIRE(std::is_sorted(boundaries.begin(), boundaries.end()), "the boundaries must be sorted");
  return boundaries;
}

void BucketizeCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  const std::vector<float> given = Boundaries(context);
  const std::vector<double> boundaries(given.begin(), given.end());
  int32_t* buckets = context.output().mutable_data<int32_t>();
  VisitDType<kIndices | kFullFloats>(input.dtype(), [&]<typename T>() {
    ParallelFor(input.size(), /*grain=*/2048, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        buckets[i] =
            FindBound<double>(boundaries.data(), boundaries.size(), input.data<T>()[i], true);
      }
    });
  });
}

void BincountShape(ShapeContext& context) {
  const Shape &input = context.shape(0), &weights = context.shape(2);
  RF_REQUIRE(input.rank() <= 2, "the input must have at most 2 axes, but has shape ", input);
  RF_REQUIRE(weights.num_elements() <= 0 || Compatible(input, weights),
             "weights must be empty or have the input's shape ", input, ", but have ", weights);
  WithRank(context.shape(1), 0, "size");
  const auto size = context.IntInput(1, "size");
  RF_REQUIRE(size.value_or(0) >= 0, "size must not be negative, but is ", *size);
  if (!input.has_rank()) return;
  context.set_output_shape(0, Concatenate(input.Slice(0, input.rank() == 2),  //
                                          {size.value_or(kUnknownDim)}));
}

void BincountCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &weights = context.input(2), &output = context.output();
  const bool is_binary = context.attr("binary_output").as_bool();
  const int64_t size = output.dim(-1), per_row = input.rank() ? input.dim(-1) : 1;
  VisitDType<kIndices | kFullFloats>(output.dtype(), [&]<typename T>() {
    // Unsigned sums wrap around, where signed ones would be undefined.
    using Total = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    T* bins = output.mutable_data<T>();
    std::fill_n(bins, output.size(), T{0});
    for (int64_t i = 0; i < input.size(); ++i) {
      const int64_t value = input.IntAt(i);
      RF_REQUIRE(value >= 0, "the values must not be negative, but one is ", value);
      if (value >= size) continue;
      T& bin = bins[i / per_row * size + value];
      bin = is_binary ? 1 : static_cast<Total>(bin) + (weights.size() ? weights.data<T>()[i] : 1);
    }
  });
}

RF_OP_FAMILY(Bins) {
  BoundOp("LowerBound", false);
  BoundOp("UpperBound", true);
  Op("Bucketize(input: T; boundaries: list(float)) -> output: int32")
      .Types("T", kIndices | kFullFloats)
      .Shape(SameShapeAsInput)
      .Cpu(BucketizeCpu)
      .NoGrad();
  Op("DenseBincount(input: Tidx, size: Tidx, weights: T; binary_output: bool = false)"
     " -> output: T")
      .Types("Tidx", kIndices)
      .Types("T", kIndices | kFullFloats)
      .Shape(BincountShape)
      .Cpu(BincountCpu);
}

}  // namespace
}  // namespace rillflow
