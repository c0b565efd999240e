#include "tensorflow/core/kernels/cpu/reduction/reduce.h"

#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

class ReduceTest : public testing::TestWithParam<std::string> {
  void SetUp() override { ForceSimdTarget(GetParam()); }
  void TearDown() override { ForceSimdTarget(""); }
};
INSTANTIATE_TEST_SUITE_P(Targets, ReduceTest, testing::ValuesIn(SimdTargets()));

template <typename F>
Tensor Tabulate(DType dtype, const Shape& shape, F element) {
  Tensor tensor(dtype, shape);
  VisitDType<kReal>(dtype, [&]<typename T>() {
    for (int64_t i = 0; i < tensor.size(); ++i) {
      tensor.mutable_data<T>()[i] = ConvertElement<T>(element(i));
    }
  });
  return tensor;
}

std::vector<double> Reduced(Reducer reducer, const Tensor& input, AxisSet axes) {
  Shape shape = input.shape();
  for (int i = 0; i < input.rank(); ++i) shape[i] = axes[i] ? 1 : shape[i];
  const Tensor output(input.dtype(), shape);
  Reduce(reducer, input.dtype(), input.data(), input.shape().dims(), axes, output.mutable_data());
  std::vector<double> results;
  for (int64_t i = 0; i < output.size(); ++i) results.push_back(output.DoubleAt(i));
  return results;
}

// The elements that make up each result.
std::vector<std::vector<double>> Groups(const Tensor& input, AxisSet axes) {
  std::vector<std::vector<double>> groups;
  for (int64_t i = 0; i < input.size(); ++i) {
    int64_t rest = i, group = 0, stride = 1;
    for (int axis = input.rank() - 1; axis >= 0; rest /= input.dim(axis--)) {
      if (axes[axis]) continue;
      group += rest % input.dim(axis) * stride;
      stride *= input.dim(axis);
    }
    groups.resize(stride);
    groups[group].push_back(input.DoubleAt(i));
  }
  return groups;
}

double Naive(Reducer reducer, const std::vector<double>& group) {
  double sum = 0, squares = 0, product = 1, highest = -INFINITY, lowest = INFINITY;
  for (double x : group) {
    sum += x, squares += x * x, product *= x;
    highest = std::fmax(highest, x), lowest = std::fmin(lowest, x);
  }
  const double by_reducer[] = {sum,     sum / group.size(), product, highest, lowest,
                               squares, std::sqrt(squares)};
  return by_reducer[static_cast<int>(reducer)];
}

TEST_P(ReduceTest, MatchesNaiveLoopsOverEverySetOfAxes) {
  using enum Reducer;
  const Shape shapes[] = {{}, {2, 4101}, {263, 3}, {9, 1043}, {3, 1, 19, 5}, {2, 3, 2, 3, 2}};
  for (DType dtype : {DType::kFloat32, DType::kFloat64, DType::kFloat16, DType::kBFloat16}) {
    const double tolerance = kHalves.contains(dtype)    ? 5e-3
                             : dtype == DType::kFloat32 ? 1e-4
                                                        : 1e-12;
    for (const Shape& shape : shapes) {
      const Tensor input = Tabulate(dtype, shape, [](int64_t i) { return 1 + std::sin(i) / 32; });
      for (unsigned axes = 0; axes < 1u << shape.rank(); ++axes) {
        const auto groups = Groups(input, axes);
        for (Reducer reducer : {kSum, kMean, kProd, kMax, kMin, kSumOfSquares, kEuclideanNorm}) {
          const auto results = Reduced(reducer, input, axes);
          for (size_t i = 0; i < groups.size(); ++i) {
            ASSERT_NEAR(results[i] / Naive(reducer, groups[i]), 1, tolerance)
                << ToString(input) << " axes " << axes << " reducer " << static_cast<int>(reducer);
          }
        }
      }
    }
  }
}

TEST_P(ReduceTest, NanReachesOnlyItsOwnRowAndColumn) {
  constexpr int kRows = 11, kColumns = 139;
  for (int where = 0; where < kRows * kColumns; where += 7) {
    const Tensor input = Tabulate(DType::kFloat32, {kRows, kColumns},
                                  [&](int64_t i) { return i == where ? NAN : std::sin(i); });
    for (Reducer reducer : {Reducer::kMax, Reducer::kMin, Reducer::kSum}) {
      const auto rows = Reduced(reducer, input, 0b10), columns = Reduced(reducer, input, 0b01);
      for (int i = 0; i < kRows; ++i) ASSERT_EQ(std::isnan(rows[i]), i == where / kColumns);
      for (int i = 0; i < kColumns; ++i) ASSERT_EQ(std::isnan(columns[i]), i == where % kColumns);
    }
  }
}

TEST_P(ReduceTest, LongSumsAreAccurateAndTheSameOnAnyNumberOfThreads) {
  const Tensor input = Tabulate(DType::kFloat32, {1 << 20, 2}, [](int64_t) { return 0.1f; });
  for (unsigned axes : {0b01, 0b11}) {
    SetNumThreads(1);
    const auto alone = Reduced(Reducer::kMean, input, axes);
    EXPECT_NEAR(alone[0], 0.1, 2e-7);
    SetNumThreads(3);
    EXPECT_EQ(Reduced(Reducer::kMean, input, axes), alone);
  }
  SetNumThreads(0);
}

}  // namespace
}  // namespace rillflow
