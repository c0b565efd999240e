// The special functions that are common enough in float32 to deserve vectors.
#include <algorithm>
#include <numbers>

#include "tensorflow/core/kernels/cpu/special/functions.h"
#include "tensorflow/core/kernels/cpu/special/loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/special/vector_loops.cc"
#include "hwy/foreach_target.h"
#include "tensorflow/core/kernels/cpu/simd/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace {

using std::numbers::pi;

// The gamma functions cancel near their zeros, so their lanes are doubles.
constexpr hn::ScalableTag<double> wide;
constexpr hn::ScalableTag<float> narrow;
using Doubles = hn::Vec<decltype(wide)>;
using Floats = hn::Vec<decltype(narrow)>;

template <double (*kFunction)(double), class D, class V>
HWY_INLINE V OrScalar(D d, V fast, hn::Mask<D> is_right, V x) {
  using T = hn::TFromD<D>;
  if (HWY_LIKELY(hn::AllTrue(d, is_right))) return fast;
  return MendLanes(d, fast, is_right, +[](T value, T) -> T { return kFunction(value); }, x, x);
}

// Reflects a negative x to 1 - x, and moves on by 8 to where Stirling's series is accurate.
struct GammaArgument {
  HWY_INLINE explicit GammaArgument(Doubles x) {
    is_negative = x < hn::Zero(wide);
    start = hn::IfThenElse(is_negative, Splat(wide, 1) - x, x);
    shifted = start + Splat(wide, 8);
    inverse = Splat(wide, 1) / shifted;
    pair = start * (start + Splat(wide, 7));
    product = pair * Polynomial(wide, pair, 720, 252, 28, 1);
    angle = Splat(wide, pi) * (x - hn::Round(x));
    is_ordinary = hn::And(hn::Abs(x) < Splat(wide, 1e30),
                          hn::Or(x > hn::Zero(wide), angle != hn::Zero(wide)));
  }

  // Of the angle, by Taylor's series.
  HWY_INLINE Doubles Sine() const {
    return angle * Polynomial(wide, angle * angle, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880,
                              -1. / 39916800, 1. / 6227020800, -1. / 1307674368000,
                              1. / 355687428096000);
  }
  HWY_INLINE Doubles Cosine() const {
    return Polynomial(wide, angle * angle, 1, -1. / 2, 1. / 24, -1. / 720, 1. / 40320,
                      -1. / 3628800, 1. / 479001600, -1. / 87178291200, 1. / 20922789888000);
  }

  // `product` is that of the eight numbers from `start` on, and `pair` of the outer two.
  Doubles start, shifted, inverse, pair, product, angle;
  hn::Mask<decltype(wide)> is_negative, is_ordinary;
};

HWY_INLINE Doubles LogGamma(Doubles x) {
  const GammaArgument a(x);
  const Doubles series = a.inverse * Polynomial(wide, a.inverse * a.inverse, 1. / 12, -1. / 360,
                                                1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360);
  const Doubles stirling = hn::MulAdd(a.shifted - Splat(wide, 0.5), Log(wide, a.shifted),
                                      Splat(wide, 0.9189385332046728) - a.shifted + series);
  Doubles divisor = a.product;
  if (!hn::AllFalse(wide, a.is_negative)) {
    divisor = hn::IfThenElse(a.is_negative, divisor * Splat(wide, pi) / hn::Abs(a.Sine()), divisor);
  }
  const Doubles difference = stirling - Log(wide, divisor);
  const auto is_root = hn::Or(x == Splat(wide, 1), x == Splat(wide, 2));
  const Doubles result = hn::IfThenElse(a.is_negative, hn::Neg(difference), difference);
  return OrScalar<special::LogGamma>(wide, hn::IfThenZeroElse(is_root, result), a.is_ordinary, x);
}

HWY_INLINE Doubles Digamma(Doubles x) {
  const GammaArgument a(x);
  const Doubles series = Polynomial(wide, a.inverse * a.inverse, 0, 1. / 12, -1. / 120, 1. / 252,
                                    -1. / 240, 1. / 132, -691. / 32760);
  const Doubles slope = Polynomial(wide, a.pair, 720, 504, 84, 4) * Polynomial(wide, a.start, 7, 2);
  Doubles result =
      Log(wide, a.shifted) - hn::MulAdd(a.inverse, Splat(wide, 0.5), series) - slope / a.product;
  if (!hn::AllFalse(wide, a.is_negative)) {
    result = result - hn::IfThenElseZero(a.is_negative, Splat(wide, pi) * a.Cosine() / a.Sine());
  }
  return OrScalar<special::Digamma>(wide, result, a.is_ordinary, x);
}

// The smallest 1 - x^2 for which InverseErfRatio holds.
constexpr double kLeastRest = 2e-7;

// erfinv(x) / x from `rest`, which is 1 - x^2. The polynomials are from Giles, "Approximating the
// erfinv function" (2010).
HWY_INLINE Floats InverseErfRatio(Floats rest) {
  const Floats w = hn::Neg(Log(narrow, rest));
  const Floats central = Polynomial(narrow, w - Splat(narrow, 2.5), 1.50140941, 0.246640727,
                                    -0.00417768164, -0.00125372503, 0.00021858087, -4.39150654e-06,
                                    -3.5233877e-06, 3.43273939e-07, 2.81022636e-08);
  const auto is_central = w < Splat(narrow, 5);
  if (hn::AllTrue(narrow, is_central)) return central;
  const Floats tail = Polynomial(narrow, hn::Sqrt(w) - Splat(narrow, 3), 2.83297682, 1.00167406,
                                 0.00943887047, -0.0076224613, 0.00573950773, -0.00367342844,
                                 0.00134934322, 0.000100950558, -0.000200214257);
  return hn::IfThenElse(is_central, central, tail);
}

// NaN, as outside the domain, needs no mending.
HWY_INLINE hn::Mask<decltype(narrow)> IsWithinReach(Floats rest) {
  return hn::Not(hn::And(rest >= hn::Zero(narrow), rest < Splat(narrow, kLeastRest)));
}

HWY_INLINE Floats InverseErf(Floats x) {
  const Floats one = Splat(narrow, 1), rest = (one - x) * (one + x);
  return OrScalar<special::InverseErf>(narrow, x * InverseErfRatio(rest), IsWithinReach(rest), x);
}

HWY_INLINE Floats NormalQuantile(Floats p) {
  const Floats rest = Splat(narrow, 4) * p * (Splat(narrow, 1) - p);
  const Floats scaled = (p - Splat(narrow, 0.5)) * Splat(narrow, 2 * std::numbers::sqrt2);
  return OrScalar<special::NormalQuantile>(narrow, scaled * InverseErfRatio(rest),
                                           IsWithinReach(rest), p);
}

// The scaled Bessel functions fall as 1 / sqrt(|x|). What remains is smooth in t, which maps all of
// |x| to [-1, 1]. The polynomials interpolate that at Chebyshev's nodes, to within 1e-8.
struct BesselArgument {
  HWY_INLINE explicit BesselArgument(Doubles x)
      : size(AtMost(hn::Abs(x), Splat(wide, 1e300))),
        inverse(Splat(wide, 1) / (size + Splat(wide, 4))),
        t((size - Splat(wide, 4)) * inverse) {}

  Doubles size, inverse, t;
};

HWY_INLINE Doubles ScaledBesselI0(Doubles x) {
  const BesselArgument a(x);
  return hn::Sqrt(a.inverse) *
         Polynomial(wide, a.t, 0.58548984886, -0.34650412012, 0.33000748955, -0.35714085555,
                    0.34085102034, -0.18124136484, -0.068264513212, 0.14658466311, 0.026441640677,
                    -0.11142783676, -0.045618703633, 0.084391113764, 0.070596932649,
                    -0.054202427753, -0.0728991035, 0.025511497921, 0.048358403992,
                    -0.0075273944404, -0.018682714269, 0.0010278648915, 0.0031908404461);
}

HWY_INLINE Doubles ScaledBesselI1(Doubles x) {
  const BesselArgument a(x);
  const Doubles rest = Polynomial(
      wide, a.t, 1.011167446, -1.2494206028, 1.1403802247, -0.72720091231, 0.14563057129,
      0.24859871458, -0.16573897342, -0.12873313098, 0.1058287168, 0.11543598971, -0.043330856208,
      -0.11502226542, -0.015159193598, 0.093947334843, 0.047509261047, -0.054142455687,
      -0.041960485304, 0.019055186567, 0.01858217464, -0.0030467195016, -0.0034377481965);
  return hn::CopySign(a.size * a.inverse * hn::Sqrt(a.inverse) * rest, x);
}

// The last elements are padded, so that all go through the same instructions.
template <auto kFunction, class D>
void Map(D d, const float* input, float* output, int64_t count) {
  const hn::Rebind<float, D> floats;
  constexpr int64_t kLanes = hn::MaxLanes(D());
  float padded[kLanes];
  for (int64_t i = 0; i < count; i += kLanes) {
    const bool is_whole = i + kLanes <= count;
    if (!is_whole) {
      for (int64_t j = 0; j < kLanes; ++j) padded[j] = input[std::min(i + j, count - 1)];
    }
    const auto x = hn::LoadU(floats, is_whole ? input + i : padded);
    float* results = is_whole ? output + i : padded;
    if constexpr (kIsSingle<D>) {
      hn::StoreU(kFunction(x), floats, results);
    } else {
      hn::StoreU(hn::DemoteTo(floats, kFunction(hn::PromoteTo(d, x))), floats, results);
    }
    if (!is_whole) std::copy_n(padded, count - i, output + i);
  }
}

void MapLogGamma(const float* x, float* y, int64_t count) { Map<LogGamma>(wide, x, y, count); }
void MapDigamma(const float* x, float* y, int64_t count) { Map<Digamma>(wide, x, y, count); }
void MapScaledBesselI0(const float* x, float* y, int64_t count) {
  Map<ScaledBesselI0>(wide, x, y, count);
}
void MapScaledBesselI1(const float* x, float* y, int64_t count) {
  Map<ScaledBesselI1>(wide, x, y, count);
}
void MapInverseErf(const float* x, float* y, int64_t count) {
  Map<InverseErf>(narrow, x, y, count);
}
void MapNormalQuantile(const float* x, float* y, int64_t count) {
  Map<NormalQuantile>(narrow, x, y, count);
}

}  // namespace
}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

#define RF_DEFINE_LOOP(name)                                                                \
  HWY_EXPORT(Map##name);                                                                    \
  void special::name##OfFloats(const void* const* inputs, void* output, int64_t count,      \
                               unsigned scalars) {                                          \
    float* results = static_cast<float*>(output);                                           \
    const int64_t distinct = scalars ? std::min<int64_t>(count, 1) : count;                 \
    HWY_DYNAMIC_DISPATCH(Map##name)(static_cast<const float*>(*inputs), results, distinct); \
    if (distinct < count) std::fill(results + 1, results + count, *results);                \
  }
RF_DEFINE_LOOP(LogGamma)
RF_DEFINE_LOOP(Digamma)
RF_DEFINE_LOOP(ScaledBesselI0)
RF_DEFINE_LOOP(ScaledBesselI1)
RF_DEFINE_LOOP(InverseErf)
RF_DEFINE_LOOP(NormalQuantile)

}  // namespace rillflow
#endif
