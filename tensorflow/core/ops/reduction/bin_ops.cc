// Finding the bins that values fall in, and counting them.
#include <algorithm>
#include <cstring>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/reduction/accumulator.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"
#include "tensorflow/core/ops/checks/checks.h"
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

// Searches for several values in step and without branches, so that their loads overlap. NaN
// counts as larger than any number, as it does in sorting.
template <bool kIsUpper, typename Item, typename T, typename Position>
void FindBounds(const Item* row, int64_t length, const T* values, int64_t count,
                Position* positions) {
  using Wide = Widened<Item>;
  const auto is_before = [](Wide item, Wide value) -> bool {
    return kIsUpper ? (item <= value) | (value != value) : !(item >= value) & (item == item);
  };
  if (length == 0) return void(std::fill_n(positions, count, 0));
  constexpr int kWays = 8;
  for (int64_t first = 0; first < count; first += kWays) {
    Wide wanted[kWays];
    int64_t starts[kWays] = {};
    for (int j = 0; j < kWays; ++j) wanted[j] = values[std::min(first + j, count - 1)];
    for (int64_t rest = length; rest > 1; rest -= rest / 2) {
      const int64_t half = rest / 2;
#pragma GCC unroll 8
      for (int j = 0; j < kWays; ++j) {
        starts[j] += half & -int64_t{is_before(row[starts[j] + half], wanted[j])};
      }
    }
    for (int j = 0; j < std::min<int64_t>(kWays, count - first); ++j) {
      positions[first + j] = starts[j] + is_before(row[starts[j]], wanted[j]);
    }
  }
}

void BoundCpu(KernelContext& context, bool is_upper) {
  const Tensor &sorted = context.input(0), &values = context.input(1), &output = context.output();
  const int64_t length = sorted.dim(1), per_row = values.dim(1);
  constexpr int64_t kBlock = 512;
  ParallelFor(values.size(), kBlock, [&](int64_t begin, int64_t end) {
    int64_t positions[kBlock];
    for (int64_t count; begin < end; begin += count) {
      count = std::min({kBlock, end - begin, per_row - begin % per_row});
      VisitDType<kReal>(values.dtype(), [&]<typename T>() {
        const auto find =
            is_upper ? FindBounds<true, T, T, int64_t> : FindBounds<false, T, T, int64_t>;
        find(sorted.data<T>() + begin / per_row * length, length, values.data<T>() + begin, count,
             positions);
      });
      VisitDType<kIndices>(output.dtype(), [&]<typename Position>() {
        std::copy_n(positions, count, output.mutable_data<Position>() + begin);
      });
    }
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
      FindBounds<true>(boundaries.data(), boundaries.size(), input.data<T>() + begin, end - begin,
                       buckets + begin);
    });
  });
}

void BincountShape(ShapeContext& context) {
  const Shape &input = context.shape(0), &weights = context.shape(2);
  RF_REQUIRE(input.rank() <= 2, "the input must have at most 2 axes, but has shape ", input);
  RF_REQUIRE(weights.num_elements() <= 0 || Compatible(input, weights),
             "weights must be empty or have the input's shape ", input, ", but have ", weights);
  const int64_t size = CountInput(context, 1);
  if (!input.has_rank()) return;
  context.set_output_shape(0, Concatenate(input.Slice(0, input.rank() == 2), {size}));
}

// Sets `size` bins from `count` values. Without weights, each value counts as one.
template <typename Index, typename T>
void CountValues(const Index* values, const T* weights, int64_t count, bool is_binary, T* bins,
                 int64_t size) {
  std::fill_n(bins, size, T{0});
  const auto for_each_value = [&](auto update) {
    for (int64_t i = 0; i < count; ++i) {
      const int64_t value = values[i];
      if (static_cast<uint64_t>(value) < static_cast<uint64_t>(size)) [[likely]] {
        update(bins[value], i);
      } else {
        RF_REQUIRE(value >= 0, "the values must not be negative, but one is ", int64_t{value});
      }
    }
  };
  if (is_binary) return for_each_value([](T& bin, int64_t) { bin = 1; });
  if (!weights) return for_each_value([](T& bin, int64_t) { bin += 1; });
  for_each_value([=](T& bin, int64_t i) { bin += weights[i]; });
}

void BincountCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &weights = context.input(2), &output = context.output();
  if (input.size() == 0) return void(std::memset(output.mutable_data(), 0, output.bytes()));
  const bool is_binary = context.attr("binary_output").as_bool();
  const int64_t size = output.dim(-1), per_row = input.rank() ? input.dim(-1) : 1;
  const int64_t rows = input.size() / per_row;
  // A long row is counted in blocks, as long as their bins cost little beside their values.
  const int64_t blocks = std::max<int64_t>(per_row / 16 / std::max<int64_t>(size, 4096), 1);
  const int64_t block = (per_row + blocks - 1) / blocks;
  const Tensor partial = blocks == 1 ? output : Tensor(output.dtype(), {rows, blocks, size});
  VisitDType<kIndices | kFullFloats>(output.dtype(), [&]<typename Signed>() {
    // Unsigned sums wrap around, where signed ones would be undefined.
    using T = AccumulatorFor<Reducer::kSum, Signed>::Element;
    ParallelFor(rows * blocks, GrainForCost(4 * block + size), [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t column = std::min(task % blocks * block, per_row);
        const int64_t start = task / blocks * per_row + column;
        VisitDType<kIndices>(input.dtype(), [&]<typename Index>() {
          CountValues(input.data<Index>() + start,
                      weights.size() ? weights.data<T>() + start : nullptr,
                      std::min(block, per_row - column), is_binary,
                      partial.mutable_data<T>() + task * size, size);
        });
      }
    });
  });
  if (blocks == 1) return;
  Reduce(is_binary ? Reducer::kMax : Reducer::kSum, output.dtype(), partial.data(),
         AxisView{rows, blocks, size}, output.mutable_data());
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
