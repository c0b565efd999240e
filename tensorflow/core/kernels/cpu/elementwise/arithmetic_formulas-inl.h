// Arithmetic on vectors, from which both eager mode's loops and machine code are made.
#if defined(RILLFLOW_ARITHMETIC_FORMULAS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_ARITHMETIC_FORMULAS_INL_H_
#undef RILLFLOW_ARITHMETIC_FORMULAS_INL_H_
#else
#define RILLFLOW_ARITHMETIC_FORMULAS_INL_H_
#endif

#include <cmath>
#include <utility>

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"
#include "tensorflow/core/kernels/cpu/simd/polynomial-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {

// The powers that are multiplications and roots.
using TwiceFixedExponents = std::integer_sequence<int, -4, -2, -1, 0, 1, 2, 4, 6, 8, 10, 12>;

// x to the power kTwice / 2.
template <int kTwice, class D, class V>
HWY_INLINE V FixedPower(D d, V x) {
  if constexpr (kTwice == 0) {
    return Splat(d, 1);
  } else if constexpr (kTwice == 1) {
    // Unlike the root, the power is positive at -0 and -inf.
    return hn::IfThenElse(hn::IsInf(x), Infinity(d), hn::Sqrt(x + hn::Zero(d)));
  } else if constexpr (kTwice == -1) {
    return Splat(d, 1) / FixedPower<1>(d, x);
  } else if constexpr (kTwice == 2) {
    return x;
  } else if constexpr (kTwice < 0) {
    return FixedPower<-kTwice>(d, Splat(d, 1) / x);
  } else if constexpr (kTwice % 4 != 0) {
    return FixedPower<kTwice - 2>(d, x) * x;
  } else {
    return FixedPower<kTwice / 2>(d, x * x);
  }
}

template <class D>
struct ArithmeticFormulas {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr D d{};

  static HWY_INLINE V UnlessZero(V tested, V result) {
    return hn::IfThenZeroElse(tested == hn::Zero(d), result);
  }

  // Adding zero turns -0 into 0, and leaves NaN.
  static HWY_INLINE V Sign(V x) {
    return hn::IfThenElse(hn::Abs(x) > hn::Zero(d), hn::CopySignToAbs(Splat(d, 1), x),
                          x + hn::Zero(d));
  }

  static T ScalarRemainder(T x, T y) { return std::fmod(x, y); }

  // Exact, like fmod. While the quotient is a small integer, a fused multiply-add gives that.
  static HWY_INLINE V Remainder(V x, V y) {
    const V dividend = hn::Abs(x), divisor = hn::Abs(y), quotient = hn::Floor(dividend / divisor);
    const V rest = hn::NegMulAdd(quotient, divisor, dividend);
    const V result = hn::CopySign(hn::IfThenElse(rest < hn::Zero(d), rest + divisor, rest), x);
    const auto is_right =
        hn::And(quotient < Splat(d, HWY_NATIVE_FMA ? 0x1p22 : 1), hn::IsFinite(y));
    if (hn::AllTrue(d, is_right)) return result;
    return MendLanes(d, result, is_right, ScalarRemainder, x, y);
  }

  static HWY_INLINE V FloorRemainder(V x, V y) {
    const V rest = Remainder(x, y), zero = hn::Zero(d);
    return hn::IfThenElse(hn::AndNot(rest == zero, hn::Xor(rest < zero, y < zero)), rest + y, rest);
  }

  RF_VECTOR_FORMULA(kNeg, hn::Neg(x))
  RF_VECTOR_FORMULA(kAbs, hn::Abs(x))
  RF_VECTOR_FORMULA(kSign, Sign(x))
  RF_VECTOR_FORMULA(kSquare, (x * x))
  RF_VECTOR_FORMULA(kFloor, hn::CopySign(hn::Floor(x), x))
  RF_VECTOR_FORMULA(kCeil, hn::CopySign(hn::Ceil(x), x))
  RF_VECTOR_FORMULA(kRound, hn::CopySign(hn::Round(x), x))
  RF_VECTOR_FORMULA(kSqrt, hn::Sqrt(x))
  RF_VECTOR_FORMULA(kRsqrt, Splat(d, 1) / hn::Sqrt(x))
  RF_VECTOR_FORMULA(kReciprocal, Splat(d, 1) / x)
  RF_VECTOR_FORMULA(kIsNan, hn::IsNaN(x))
  RF_VECTOR_FORMULA(kIsInf, hn::Abs(x) == Infinity(d))
  RF_VECTOR_FORMULA(kIsFinite, hn::Abs(x) < Infinity(d))
  RF_VECTOR_FORMULA(kEqual, x == y)
  RF_VECTOR_FORMULA(kNotEqual, hn::Not(x == y))
  RF_VECTOR_FORMULA(kLess, x < y)
  RF_VECTOR_FORMULA(kLessEqual, x <= y)
  RF_VECTOR_FORMULA(kGreater, x > y)
  RF_VECTOR_FORMULA(kGreaterEqual, x >= y)
  RF_VECTOR_FORMULA(kFloorDiv, hn::CopySign(hn::Floor(x / y), x / y))
  RF_VECTOR_FORMULA(kFloorMod, FloorRemainder(x, y))
  RF_VECTOR_FORMULA(kTruncateDiv, hn::CopySign(hn::Trunc(x / y), x / y))
  RF_VECTOR_FORMULA(kTruncateMod, Remainder(x, y))
  RF_VECTOR_FORMULA(kAdd, x + y)
  RF_VECTOR_FORMULA(kSub, x - y)
  RF_VECTOR_FORMULA(kMul, (x * y))
  RF_VECTOR_FORMULA(kDiv, x / y)
  RF_VECTOR_FORMULA(kMaximum, MaxOrNaN(x, y))
  RF_VECTOR_FORMULA(kMinimum, MinOrNaN(x, y))
  RF_VECTOR_FORMULA(kSquaredDifference, (x - y) * (x - y))
  RF_VECTOR_FORMULA(kDivNoNan, UnlessZero(y, x / y))
  RF_VECTOR_FORMULA(kMulNoNan, (UnlessZero(y, (x * y))))
  RF_VECTOR_FORMULA(kXdivy, UnlessZero(x, x / y))
  RF_VECTOR_FORMULA(kClip, MaxOrNaN(MinOrNaN(x, z), y))
  // In these, x is the function's result and y the incoming gradient.
  RF_VECTOR_FORMULA(kTanhGrad, (y * hn::NegMulAdd(x, x, Splat(d, 1))))
  RF_VECTOR_FORMULA(kSigmoidGrad, y * x * (Splat(d, 1) - x))
  RF_VECTOR_FORMULA(kSqrtGrad, Splat(d, 0.5) * y / x)
  RF_VECTOR_FORMULA(kRsqrtGrad, (Splat(d, -0.5) * y * x) * (x * x))
  RF_VECTOR_FORMULA(kReciprocalGrad, hn::Neg(y) * x * x)
};

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
