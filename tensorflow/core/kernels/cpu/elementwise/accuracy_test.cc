// Float and double loops against the C library's long double, on every SIMD target.
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"

namespace rillflow {
namespace {

using Exact = long double;
constexpr Exact kRootHalf = 0.70710678118654752440L;

Exact Logistic(Exact x) { return x < 0 ? expl(x) / (1 + expl(x)) : 1 / (1 + expl(-x)); }

Exact FloorRemainder(Exact x, Exact y) {
  const Exact rest = fmodl(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

struct Case {
  const char* name;
  Formula formula;
  double most_ulps;
  Exact (*exact)(Exact, Exact);
  bool checks_sign_of_zero = true;
};

#define CASE(name, ulps, value, ...) \
  {#name, Formula::k##name, ulps, [](Exact x, Exact y) -> Exact { return value; }, __VA_ARGS__}

const Case kCases[] = {
    CASE(Floor, 0, floorl(x)),
    CASE(Ceil, 0, ceill(x)),
    CASE(Round, 0, rintl(x)),
    CASE(Sign, 0, x != x ? x : (x > 0) - (x < 0)),
    CASE(Rsqrt, 1.5, 1 / sqrtl(x)),
    CASE(Exp, 1.5, expl(x)),
    CASE(Expm1, 2.5, expm1l(x)),
    CASE(Log, 1.5, logl(x)),
    CASE(Log1p, 2, log1pl(x)),
    CASE(Sin, 3, sinl(x)),
    CASE(Cos, 3, cosl(x)),
    CASE(Tan, 4.5, tanl(x)),
    CASE(Asin, 4, asinl(x)),
    CASE(Acos, 4, acosl(x)),
    CASE(Atan, 3, atanl(x)),
    CASE(Atan2, 3, atan2l(x, y)),
    CASE(Sinh, 3.5, sinhl(x)),
    CASE(Cosh, 3.5, coshl(x)),
    CASE(Tanh, 3.5, tanhl(x)),
    CASE(Asinh, 3, asinhl(x)),
    CASE(Acosh, 4, acoshl(x)),
    CASE(Atanh, 3, atanhl(x)),
    CASE(Sigmoid, 3, Logistic(x)),
    CASE(Softplus, 3, x > 50 ? x : log1pl(expl(x))),
    CASE(Softsign, 1.5, std::isinf(x) ? copysignl(1, x) : x / (1 + fabsl(x))),
    CASE(Elu, 2.5, x < 0 ? expm1l(x) : x),
    CASE(Erf, 7, erfl(x)),
    CASE(Erfc, 9, erfcl(x)),
    CASE(Gelu, 12, x < -100 ? 0 : x / 2 * erfcl(-x * kRootHalf), false),
    CASE(Pow, 5, powl(x, y)),
    CASE(TruncateMod, 0, fmodl(x, y)),
    CASE(FloorMod, 0.501, FloorRemainder(x, y)),
    CASE(Maximum, 0, x != x || x >= y ? x : y),
    CASE(Minimum, 0, x != x || x <= y ? x : y),
    CASE(Relu, 0, x < 0 ? 0 : x),
};

// Every pair of some special values, then numbers of all magnitudes, and more of moderate ones.
template <typename T>
void MakeArguments(std::vector<T>& xs, std::vector<T>& ys) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special = {Limits::quiet_NaN()};
  for (T value : std::initializer_list<T>{0,
                                          Limits::denorm_min(),
                                          Limits::min(),
                                          0.5,
                                          1,
                                          1.5,
                                          2,
                                          3,
                                          4,
                                          5,
                                          6,
                                          7,
                                          1 - Limits::epsilon(),
                                          1 + Limits::epsilon(),
                                          T(M_PI),
                                          T(M_PI_2),
                                          T(88.7),
                                          T(89.3),
                                          103,
                                          T(709.7),
                                          T(710.3),
                                          744,
                                          Limits::max(),
                                          Limits::infinity()}) {
    special.insert(special.end(), {value, -value});
  }
  for (T x : special) {
    for (T y : special) xs.push_back(x), ys.push_back(y);
  }
  std::mt19937_64 random(1);
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const auto draw = [&](int kind) -> T {
    const double unit = std::ldexp(static_cast<int64_t>(random()), -63);
    const T any = std::bit_cast<T>(static_cast<Bits>(random()));
    const double scales[] = {1, 4, 30, 800, 1e5};
    if (kind == 5) return std::round(unit * 3e4) * M_PI_2;
    return kind < 5 ? unit * scales[kind] : any == any ? any : 1;
  };
  for (int i = 0; i < 20001; ++i) xs.push_back(draw(i % 7)), ys.push_back(draw(i / 7 % 7));
}

template <typename T>
double ErrorInUlps(T actual, Exact exact, bool checks_sign_of_zero) {
  using Limits = std::numeric_limits<T>;
  if (exact != exact || actual != actual) return exact != exact && actual != actual ? 0 : INFINITY;
  if (checks_sign_of_zero && std::signbit(actual) != std::signbit(exact)) return INFINITY;
  if (std::isinf(actual) || std::isinf(T(exact))) return actual == T(exact) ? 0 : INFINITY;
  const int exponent = std::max(ilogbl(exact), Limits::min_exponent - 1);
  return fabsl(actual - exact) / ldexpl(Limits::epsilon(), exponent);
}

template <typename T>
void CheckAccuracy(DType dtype) {
  std::vector<T> xs, ys;
  MakeArguments(xs, ys);
  std::vector<T> results(xs.size());
  std::vector<Exact> exact(xs.size());
  for (const Case& test : kCases) {
    for (size_t i = 0; i < xs.size(); ++i) exact[i] = test.exact(xs[i], ys[i]);
    ForEachSimdTarget([&](const std::string& target) {
      const void* inputs[] = {xs.data(), ys.data()};
      FormulaLoop(test.formula, dtype)(inputs, results.data(), xs.size(), 0);
      double worst = 0;
      size_t at = 0;
      for (size_t i = 0; i < xs.size(); ++i) {
        const double error = ErrorInUlps(results[i], exact[i], test.checks_sign_of_zero);
        // In GELU a subnormal factor, with few digits, is multiplied by a larger one.
        if (test.formula == Formula::kGelu && fabsl(exact[i]) < std::numeric_limits<T>::min())
          continue;
        if (error > worst) worst = error, at = i;
      }
      EXPECT_LE(worst, test.most_ulps) << test.name << "(" << xs[at] << ", " << ys[at] << ") is "
                                       << results[at] << ", not " << exact[at] << ", on " << target;
    });
  }
}

TEST(Accuracy, Float32) { CheckAccuracy<float>(DType::kFloat32); }

TEST(Accuracy, Float64) {
  if (std::numeric_limits<Exact>::digits < 64) GTEST_SKIP() << "long double is too short";
  CheckAccuracy<double>(DType::kFloat64);
}

// Fusion and threading cut operands at arbitrary places, and pass constants as scalars.
template <typename T>
void CheckIndependence(DType dtype) {
  std::vector<T> xs, ys;
  MakeArguments(xs, ys);
  const int count = 3001;
  std::vector<T> whole(count);
  for (int number = 0; number < static_cast<int>(Formula::kSelect); ++number) {
    const Formula formula = static_cast<Formula>(number);
    const Loop loop = FormulaLoop(formula, dtype);
    if (!loop || IsTest(formula) || formula == Formula::kMakeComplex) continue;
    const void* inputs[] = {xs.data(), ys.data(), xs.data()};
    loop(inputs, whole.data(), count, 0);
    for (int i = 0; i < count; ++i) {
      const void* one[] = {&xs[i], &ys[i], &xs[i]};
      T alone;
      loop(one, &alone, 1, i % (1 << Arity(formula)));
      ASSERT_EQ(ErrorInUlps(alone, whole[i], true), 0)
          << "formula " << number << " of " << xs[i] << ", " << ys[i];
    }
  }
}

TEST(Accuracy, ResultsDoNotDependOnNeighbours) {
  ForEachSimdTarget([](const std::string& target) {
    SCOPED_TRACE(target);
    CheckIndependence<float>(DType::kFloat32);
    CheckIndependence<double>(DType::kFloat64);
  });
}

}  // namespace
}  // namespace rillflow
