// The formulas that are exact or rounded once, against scalar C++, on every SIMD target.
#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"

namespace rillflow {
namespace {

template <typename T>
struct ExactCase {
  Formula formula;
  T (*function)(T, T);
};

#define CASE(name, value) {Formula::k##name, [](T x, T y) -> T { return value; }}

template <typename T>
const ExactCase<T> kCases[] = {
    CASE(Add, x + y),
    CASE(Sub, x - y),
    CASE(Mul, (x * y)),
    CASE(Div, x / y),
    CASE(Neg, -x),
    CASE(Abs, std::abs(x)),
    CASE(Sqrt, std::sqrt(x)),
    CASE(Reciprocal, 1 / x),
    CASE(FloorDiv, std::floor(x / y)),
    CASE(DivNoNan, y == 0 ? 0 : x / y),
    CASE(Maximum, x != x || x >= y ? x : y),
    CASE(Minimum, x != x || x <= y ? x : y),
    CASE(Relu6, (x < 0   ? 0
                 : x > 6 ? 6
                         : x)),
    CASE(ReluGrad, y > 0 ? x : 0),
    CASE(IsNan, std::isnan(x)),
    CASE(IsFinite, std::isfinite(x)),
    CASE(NotEqual, x != y),
    CASE(Less, x < y),
    CASE(GreaterEqual, x >= y),
};

// Each floating dtype has subnormals among these, and products that overflow.
constexpr double kValues[] = {NAN, INFINITY, -INFINITY, 0,    -0.0,  1,       -1,    0.3, -2.5,
                              7,   1e-7,     6e4,       3e38, 1e-39, -1e-310, 1e300, 1001};

template <typename T>
void CheckExactness(DType dtype) {
  using Wide = Widened<T>;
  std::vector<T> xs, ys;
  for (double x : kValues) {
    for (double y : kValues) xs.push_back(ConvertElement<T>(x)), ys.push_back(ConvertElement<T>(y));
  }
  ForEachSimdTarget([&](const std::string& target) {
    for (const auto& [formula, function] : kCases<Wide>) {
      std::vector<T> results(xs.size());
      const void* inputs[] = {xs.data(), ys.data()};
      FormulaLoop(formula, dtype)(inputs, results.data(), xs.size(), 0);
      const auto* truths = reinterpret_cast<const uint8_t*>(results.data());
      for (size_t i = 0; i < xs.size(); ++i) {
        const Wide x = xs[i], y = ys[i], expected = T(function(x, y));
        const Wide got = IsTest(formula) ? Wide(truths[i]) : Wide(results[i]);
        ASSERT_TRUE(std::isnan(expected)
                        ? std::isnan(got)
                        : got == expected && std::signbit(got) == std::signbit(expected))
            << "formula " << static_cast<int>(formula) << " of " << x << ", " << y << " is " << got
            << ", not " << expected << ", on " << target;
      }
    }
  });
}

TEST(Arithmetic, Float32) { CheckExactness<float>(DType::kFloat32); }
TEST(Arithmetic, Float64) { CheckExactness<double>(DType::kFloat64); }
TEST(Arithmetic, Float16) { CheckExactness<Float16>(DType::kFloat16); }
TEST(Arithmetic, BFloat16) { CheckExactness<BFloat16>(DType::kBFloat16); }

}  // namespace
}  // namespace rillflow
