// Raising to a power. The common exponents are multiplications and roots, whether they come as a
// scalar or in lanes, so that a result does not depend on how its exponent was broadcast.
#if defined(RILLFLOW_POWER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_POWER_INL_H_
#undef RILLFLOW_POWER_INL_H_
#else
#define RILLFLOW_POWER_INL_H_
#endif

#include <cmath>

#include "tensorflow/core/kernels/cpu/elementwise/arithmetic_formulas-inl.h"
#include "tensorflow/core/kernels/cpu/elementwise/vector_loop-inl.h"
#include "tensorflow/core/kernels/cpu/simd/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {

template <class D, int kTwice>
struct FixedPowerFormula {
  using V = hn::Vec<D>;
  // Any cheap formula of one input gives the loop its form.
  RF_VECTOR_FORMULA(kSquare, FixedPower<kTwice>(D(), x))
};

template <class D, class Exponents>
struct PowerFormula;

template <class D, int... kTwice>
struct PowerFormula<D, std::integer_sequence<int, kTwice...>> {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr D d{};

  static T ScalarPower(T x, T y) { return std::pow(x, y); }

  // exp(y log x) in double is more than precise enough for float, and meets no subnormal.
  template <class Wide>
  static HWY_INLINE auto WidePower(Wide wide, hn::Vec<Wide> x, hn::Vec<Wide> y) {
    const auto log = hn::IfThenElse(x == hn::Zero(wide), hn::Neg(Infinity(wide)),
                                    math_detail::NormalLog(wide, x, hn::Zero(wide)));
    const auto exponent = AtLeast(AtMost(y * log, Splat(wide, 200)), Splat(wide, -200));
    return hn::DemoteTo(hn::Half<D>(), ModerateExp(wide, exponent));
  }

  static HWY_INLINE V GeneralPower(V x, V y) {
    if constexpr (kIsSingle<D>) {
      const hn::Repartition<double, D> wide;
      const V base = hn::Abs(x), half = y * Splat(d, 0.5);
      V result = hn::Combine(
          d, WidePower(wide, hn::PromoteUpperTo(wide, base), hn::PromoteUpperTo(wide, y)),
          WidePower(wide, hn::PromoteLowerTo(wide, base), hn::PromoteLowerTo(wide, y)));
      const auto is_whole = hn::Floor(y) == y;
      result = hn::IfThenElse(hn::AndNot(hn::Floor(half) == half, is_whole),
                              hn::CopySignToAbs(result, x), result);
      result = hn::IfThenElse(hn::AndNot(is_whole, x < hn::Zero(d)), hn::NaN(d), result);
      const auto is_right = hn::And(hn::IsFinite(x), hn::IsFinite(y));
      return hn::AllTrue(d, is_right) ? result : MendLanes(d, result, is_right, ScalarPower, x, y);
    } else {
      return MendLanes(d, x, hn::MaskFalse(d), ScalarPower, x, y);
    }
  }

  static HWY_INLINE V Power(V x, V y) {
    V result = GeneralPower(x, y);
    if (hn::AllFalse(d, hn::Floor(y + y) == y + y)) return result;
    ((result = hn::IfThenElse(y == Splat(d, kTwice / 2.0), FixedPower<kTwice>(d, x), result)), ...);
    return result;
  }

  RF_VECTOR_FORMULA(kPow, Power(x, y))

  static void Run(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
    Loop loop = VectorLoop<PowerFormula, Formula::kPow>;
    if (scalars & 2) {
      const T exponent = *static_cast<const T*>(inputs[1]);
      ((loop = exponent == T(kTwice / 2.0)
                   ? VectorLoop<FixedPowerFormula<D, kTwice>, Formula::kSquare>
                   : loop),
       ...);
    }
    loop(inputs, output, count, scalars);
  }
};

template <typename T>
inline constexpr Loop kPowerLoop = PowerFormula<hn::ScalableTag<T>, TwiceFixedExponents>::Run;

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
