#include "tensorflow/core/kernels/cpu/gemm/engine.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "tensorflow/core/kernels/cpu/simd/test_support.h"

namespace rillflow::gemm {
namespace {

struct Size {
  int64_t rows, columns, depth;
};

// Between them they reach every tile, both vector paths, all cache blocks and sliced sums.
constexpr Size kSizes[] = {{0, 3, 3},      {3, 0, 3},       {5, 11, 0},    {1, 1, 1},
                           {1, 1, 5000},   {32, 64, 64},    {13, 29, 7},   {1, 1100, 45},
                           {3, 77, 1100},  {1100, 2, 37},   {70, 1, 1030}, {7, 9, 9001},
                           {140, 70, 330}, {10, 130, 1100}, {700, 17, 99}, {2, 40, 4200}};

constexpr int kUntouched = 12345;

// Operands whose rows are `slack` elements longer than they need be.
template <typename T>
struct Problem {
  Problem(Size size, bool transpose_a, bool transpose_b, int64_t slack)
      : size(size),
        a_row(transpose_a ? 1 : size.depth + slack),
        a_depth(transpose_a ? size.rows + slack : 1),
        b_depth(transpose_b ? 1 : size.columns + slack),
        b_column(transpose_b ? size.depth + slack : 1),
        c_row(size.columns + slack),
        a(SmallIntegers<T>((size.rows + slack) * (size.depth + slack), 1)),
        b(SmallIntegers<T>((size.depth + slack) * (size.columns + slack), 2)) {}

  RightMatrix<T> right() const {
    return {b.data(), Nest(size.depth, b_depth), size.columns, b_column};
  }

  std::vector<T> Compute(const Epilogue<T>& epilogue = {},
                         const PackedMatrix<T>* packed = nullptr) const {
    std::vector<T> c(size.rows * c_row, kUntouched);
    Multiply<T>({{a.data(), Nest(size.rows, a_row), Nest(size.depth, a_depth)},
                 right(),
                 {c.data(), Nest(size.rows, c_row)},
                 epilogue,
                 packed});
    return c;
  }

  // `finish` gets a sum, its offset and its column.
  std::vector<T> Reference(FunctionRef<T(double, int64_t, int64_t)> finish) const {
    std::vector<T> c(size.rows * c_row, kUntouched);
    for (int64_t i = 0; i < size.rows; ++i) {
      for (int64_t j = 0; j < size.columns; ++j) {
        double sum = 0;
        for (int64_t k = 0; k < size.depth; ++k) {
          sum += a[i * a_row + k * a_depth] * b[k * b_depth + j * b_column];
        }
        c[i * c_row + j] = finish(sum, i * c_row + j, j);
      }
    }
    return c;
  }

  Size size;
  int64_t a_row, a_depth, b_depth, b_column, c_row;
  std::vector<T> a, b;
};

template <typename T>
void ForEachProblem(Size size, FunctionRef<void(Problem<T>&)> check) {
  for (int form = 0; form < 4; ++form) {
    SCOPED_TRACE(testing::Message()
                 << size.rows << "x" << size.columns << "x" << size.depth << " form " << form);
    Problem<T> problem(size, form & 1, form & 2, (size.depth + form) % 3);
    check(problem);
  }
}

template <typename T>
void ExpectPlainProducts(Size size) {
  ForEachProblem<T>(size, [](Problem<T>& problem) {
    const auto expected = problem.Reference([](double sum, int64_t, int64_t) { return sum; });
    OnEveryTargetAndThreadCount([&] { EXPECT_EQ(problem.Compute(), expected); });
  });
}

template <typename T>
void Negate(const void* const* inputs, void* output, int64_t count, unsigned) {
  const T* input = static_cast<const T*>(inputs[0]);
  for (int64_t i = 0; i < count; ++i) static_cast<T*>(output)[i] = -input[i];
}

template <typename T>
class EngineTest : public testing::Test {};
using Types = testing::Types<float, double>;
TYPED_TEST_SUITE(EngineTest, Types);

TYPED_TEST(EngineTest, MatchesReference) {
  for (Size size : kSizes) ExpectPlainProducts<TypeParam>(size);
}

TYPED_TEST(EngineTest, HandlesEveryEdge) {
  for (int64_t columns = 1; columns <= 70; ++columns) {
    for (int64_t rows = 1; rows <= 7; ++rows) ExpectPlainProducts<TypeParam>({rows, columns, 5});
  }
}

TYPED_TEST(EngineTest, AppliesEpilogueWithAndWithoutPackedWeights) {
  using T = TypeParam;
  for (Size size : kSizes) {
    const Problem<T> problem(size, false, size.depth % 2, 1);
    const std::vector<T> scale = SmallIntegers<T>(size.columns, 5);
    std::vector<T> bias = SmallIntegers<T>(size.columns, 3);
    for (int64_t i = 0; i < size.columns; ++i) bias[i] -= kUntouched * scale[i];
    const std::vector<T> residual = SmallIntegers<T>(size.rows * problem.c_row, 4);

    const Epilogue<T> epilogue = {true, scale.data(), bias.data(), residual.data(),
                                  true, -5,           40,          Negate<T>};
    const auto expected = problem.Reference([&](double sum, int64_t offset, int64_t column) {
      return -std::clamp<double>(
          (sum + kUntouched) * scale[column] + bias[column] + residual[offset], -5, 40);
    });
    OnEveryTargetAndThreadCount([&] {
      EXPECT_EQ(problem.Compute(epilogue), expected);
      const PackedMatrix<T> packed(problem.right());
      EXPECT_EQ(problem.Compute(epilogue, &packed), expected);
    });
  }
}

TYPED_TEST(EngineTest, ClampKeepsNaN) {
  Problem<TypeParam> problem({6, 67, 1}, false, false, 0);
  problem.a.assign(6, NAN);
  OnEveryTargetAndThreadCount([&] {
    for (auto value : problem.Compute({.clamp = true, .upper = 6})) EXPECT_TRUE(std::isnan(value));
  });
}

TEST(RoundingTest, DoesNotDependOnThreadCount) {
  for (Size size : {Size{100, 133, 1100}, {5, 30, 20000}, {1, 3000, 301}, {3001, 2, 300}}) {
    ForEachProblem<float>(size, [](Problem<float>& problem) {
      for (float& value : problem.a) value = value / 7 + 0.01f;
      std::vector<float> first;
      OnEveryTargetAndThreadCount([&] {
        if (NumThreads() == 1) first = problem.Compute();
        EXPECT_EQ(problem.Compute(), first);
      });
    });
  }
}

TEST(RoundingTest, LongSumsStayAccurate) {
  for (int64_t side : {1, 4}) {
    Problem<float> problem({side, side, 1 << 20}, false, false, 0);
    std::ranges::fill(problem.a, 0.1f);
    std::ranges::fill(problem.b, 1.0f);
    // The bound for one block of 1024 terms. An unblocked sum is off by 1%.
    EXPECT_NEAR(problem.Compute()[0] / (1 << 20), 0.1, 0.1 * 512 * 0x1p-24);
  }
}

TEST(NestTest, ListsRunsAndMergesContiguousLoops) {
  Nest nest(2, 100);
  nest.Append(3, 10);
  nest.Append(2, 2);
  nest.Append(2, 1);
  EXPECT_EQ(nest.size(), 24);
  gemm::Run runs[3];
  ASSERT_EQ(nest.ListRuns(7, 7, runs), 3);
  EXPECT_EQ((std::vector{runs[0].offset, runs[0].length, runs[1].offset, runs[1].length,
                         runs[2].offset, runs[2].length}),
            (std::vector<int64_t>{13, 1, 20, 4, 100, 2}));
}

}  // namespace
}  // namespace rillflow::gemm
