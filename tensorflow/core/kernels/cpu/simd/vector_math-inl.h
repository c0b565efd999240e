// Exponentials, logarithms and their kin on float and double vectors, called as Exp(d, x). They
// hold on the whole real line, subnormals, infinities and NaN included, and a lane's result never
// depends on its neighbours. The polynomials are minimax fits of the relative error.
#if defined(RILLFLOW_VECTOR_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_VECTOR_MATH_INL_H_
#undef RILLFLOW_VECTOR_MATH_INL_H_
#else
#define RILLFLOW_VECTOR_MATH_INL_H_
#endif

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/simd/polynomial-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {

namespace math_detail {

template <class D>
inline constexpr int kMantissaBits = kIsSingle<D> ? 23 : 52;
template <class D>
inline constexpr int kExponentBias = kIsSingle<D> ? 127 : 1023;

// log(2) in two parts, the first so short that its product with an exponent is exact.
template <class D>
HWY_INLINE hn::Vec<D> Log2High(D d) {
  return Splat(d, 0.693359375, 0x1.62e42feep-1);
}
template <class D>
HWY_INLINE hn::Vec<D> Log2Low(D d) {
  return Splat(d, -2.1219444005469057e-4, 0x1.a39ef35793c76p-33);
}

inline constexpr double kInverseLog2 = 1.4426950408889634;

// The integer nearest factor x / log(2), as PowerOfTwo and Unshifted want it.
template <class D, class V>
HWY_INLINE V ShiftedExponent(D d, V x, double factor = 1) {
  return hn::MulAdd(x, Splat(d, factor * kInverseLog2), RoundingShift(d, kExponentBias<D>));
}
template <class D, class V>
HWY_INLINE V Unshifted(D d, V shifted) {
  return hn::Sub(shifted, RoundingShift(d, kExponentBias<D>));
}
template <class D, class V>
HWY_INLINE V PowerOfTwo(D d, V shifted) {
  const hn::RebindToUnsigned<D> du;
  return hn::BitCast(d, hn::ShiftLeft<kMantissaBits<D>>(hn::BitCast(du, shifted)));
}

// x - n log(2).
template <class D, class V>
HWY_INLINE V Reduced(D d, V x, V n) {
  return hn::NegMulAdd(n, Log2Low(d), hn::NegMulAdd(n, Log2High(d), x));
}

inline constexpr double kExpTail1 = 0.16666545, kExpTail2 = 0.04166629, kExpTail3 = 0.008366345,
                        kExpTail4 = 0.0013946005;

// (exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2.
template <class D, class V>
HWY_INLINE V ExpTail(D d, V r) {
  if constexpr (kIsSingle<D>) {
    return Polynomial(d, r, 0.5, kExpTail1, kExpTail2, kExpTail3, kExpTail4);
  } else {
    return Polynomial(d, r, 0.5, 0.16666666666666677, 0.0416666666666667, 0.008333333333322188,
                      0.0013888888888867919, 0.00019841269884843292, 2.4801587358780616e-05,
                      2.755724540673052e-06, 2.7557244071344593e-07, 2.510864528725627e-08,
                      2.0924084294273963e-09);
  }
}

// The same by Estrin's scheme, whose latency is shorter, for a caller that needs r^2 anyway.
template <class D, class V>
HWY_INLINE V ExpTail(D d, V r, V square) {
  if constexpr (kIsSingle<D>) {
    const V higher =
        hn::MulAdd(square, Splat(d, kExpTail4), Polynomial(d, r, kExpTail2, kExpTail3));
    return hn::MulAdd(higher, square, Polynomial(d, r, 0.5, kExpTail1));
  } else {
    return ExpTail(d, r);
  }
}

template <class D, class V>
HWY_INLINE V ReducedExp(D d, V r) {
  const V one = Splat(d, 1);
  return hn::MulAdd(hn::MulAdd(ExpTail(d, r), r, one), r, one);
}

// scale * exp(r) - 1, without cancellation.
template <class D, class V>
HWY_INLINE V ScaledExpm1(D d, V r, V scale) {
  const V square = hn::Mul(r, r);
  return hn::MulAdd(hn::MulAdd(ExpTail(d, r, square), square, r), scale,
                    hn::Sub(scale, Splat(d, 1)));
}

// log(x / 2^scaling) for a positive, normal x.
template <class D, class V>
HWY_INLINE V NormalLog(D d, V x, V scaling) {
  const hn::RebindToUnsigned<D> du;
  const V one = Splat(d, 1), integers = Splat(d, 0x1p23, 0x1p52);
  // x = 2^n (1 + f), where 1 + f lies between sqrt(1/2) and sqrt(2).
  const auto lowest = hn::BitCast(du, Splat(d, 0.7071067811865476));
  const auto bits = hn::Add(hn::BitCast(du, x), hn::Sub(hn::BitCast(du, one), lowest));
  const V biased = hn::Or(hn::BitCast(d, hn::ShiftRight<kMantissaBits<D>>(bits)), integers);
  const V n = hn::Sub(biased, hn::Add(hn::Add(integers, Splat(d, kExponentBias<D>)), scaling));
  const auto mantissa = hn::And(bits, hn::Set(du, hwy::MantissaMask<hn::TFromD<D>>()));
  const V f = hn::Sub(hn::BitCast(d, hn::Add(mantissa, lowest)), one);

  // log(1 + f) = 2 atanh(s) = f - s (f - z tail(z)).
  const V s = hn::Div(f, hn::Add(f, Splat(d, 2))), z = hn::Mul(s, s);
  const V tail = kIsSingle<D>
                     ? Polynomial(d, z, 0.66666776, 0.3997776, 0.29866803)
                     : Polynomial(d, z, 0.6666666666666726, 0.3999999999945838, 0.28571428734074755,
                                  0.2222219932972921, 0.18183528644865377, 0.15314892186526047,
                                  0.14788096250906452);
  const V small = hn::MulSub(n, Log2Low(d), hn::Mul(s, hn::NegMulAdd(z, tail, f)));
  return hn::MulAdd(n, Log2High(d), hn::Add(f, small));
}

}  // namespace math_detail

// Exp for arguments known to lie within ±87 (float) or ±708 (double), or to be NaN.
template <class D, class V>
HWY_INLINE V ModerateExp(D d, V x) {
  using namespace math_detail;
  const V shifted = ShiftedExponent(d, x);
  return hn::Mul(ReducedExp(d, Reduced(d, x, Unshifted(d, shifted))), PowerOfTwo(d, shifted));
}

template <class D, class V>
HWY_INLINE V Exp(D d, V x) {
  using namespace math_detail;
  if (HWY_LIKELY(hn::AllFalse(d, hn::Gt(hn::Abs(x), Splat(d, 87, 708))))) return ModerateExp(d, x);
  // Lanes that vanish are set aside, since some CPUs are slow to underflow and masked logits do.
  const auto vanishes = hn::Lt(x, Splat(d, -104, -746));
  x = AtMost(hn::IfThenZeroElse(vanishes, x), Splat(d, 89, 710));
  // 2^n need not be a normal number, so it is applied in two steps.
  const V shifted = ShiftedExponent(d, x);
  const V first = ShiftedExponent(d, x, 0.5);
  const V second = hn::Sub(shifted, Unshifted(d, first));
  const V reduced = ReducedExp(d, Reduced(d, x, Unshifted(d, shifted)));
  const V result = hn::Mul(hn::Mul(reduced, PowerOfTwo(d, first)), PowerOfTwo(d, second));
  return hn::IfThenZeroElse(vanishes, result);
}

// Exp for arguments that are not positive, with no branch. The power of two is raised at first, so
// that it is normal for every subnormal result. At the bound it is zero, which spares an underflow.
template <class D, class V>
HWY_INLINE V Decay(D d, V x) {
  using namespace math_detail;
  constexpr int kRaisedBias = kExponentBias<D> + 64;
  const V bounded = AtLeast(x, Splat(d, -kRaisedBias / kInverseLog2));
  const V shift = RoundingShift(d, kRaisedBias);
  const V shifted = hn::MulAdd(bounded, Splat(d, kInverseLog2), shift);
  const V reduced = ReducedExp(d, Reduced(d, bounded, hn::Sub(shifted, shift)));
  return hn::Mul(hn::Mul(reduced, PowerOfTwo(d, shifted)), Splat(d, 0x1p-64));
}

template <class D, class V>
HWY_INLINE V Expm1(D d, V x) {
  using namespace math_detail;
  const V bounded = AtLeast(x, Splat(d, -20, -40));
  const V shifted = ShiftedExponent(d, bounded);
  const V r = Reduced(d, bounded, Unshifted(d, shifted));
  const V result = hn::CopySign(ScaledExpm1(d, r, PowerOfTwo(d, shifted)), x);
  const auto is_large = hn::Gt(x, Splat(d, 87, 708));
  if (HWY_LIKELY(hn::AllFalse(d, is_large))) return result;
  return hn::IfThenElse(is_large, Exp(d, x), result);
}

template <class D, class V>
HWY_INLINE V Log(D d, V x) {
  const V smallest = Splat(d, 0x1p-126, 0x1p-1022), zero = hn::Zero(d);
  const auto is_finite = hn::Lt(x, Infinity(d));
  if (HWY_LIKELY(hn::AllTrue(d, hn::And(hn::Ge(x, smallest), is_finite)))) {
    return math_detail::NormalLog(d, x, zero);
  }
  const auto is_tiny = hn::Lt(x, smallest);
  V result = math_detail::NormalLog(d, hn::IfThenElse(is_tiny, hn::Mul(x, Splat(d, 0x1p60)), x),
                                    hn::IfThenElseZero(is_tiny, Splat(d, 60)));
  result = hn::IfThenElse(is_finite, result, x);
  result = hn::IfThenElse(hn::Lt(x, zero), hn::NaN(d), result);
  return hn::IfThenElse(hn::Eq(x, zero), hn::Neg(Infinity(d)), result);
}

template <class D, class V>
HWY_INLINE V Log1p(D d, V x) {
  const V one = Splat(d, 1), sum = hn::Add(x, one);
  // What the sum lost to rounding, times the derivative. It is NaN only where the log is infinite.
  const V correction = hn::Div(hn::Sub(x, hn::Sub(sum, one)), sum);
  return hn::CopySign(hn::Add(Log(d, sum), hn::IfThenZeroElse(hn::IsNaN(correction), correction)),
                      x);
}

template <class D, class V>
HWY_INLINE V Tanh(D d, V x) {
  using namespace math_detail;
  const V magnitude = AtMost(hn::Abs(x), Splat(d, 10, 20));
  const V shifted = ShiftedExponent(d, magnitude, 2), twice = hn::Add(magnitude, magnitude);
  // One part of log(2) is enough: the error grows with the argument, but tanh flattens faster.
  const V r = hn::NegMulAdd(Unshifted(d, shifted), Splat(d, 0.6931471805599453), twice);
  const V grown = ScaledExpm1(d, r, PowerOfTwo(d, shifted));
  return hn::CopySignToAbs(hn::Div(grown, hn::Add(grown, Splat(d, 2))), x);
}

template <class D, class V>
HWY_INLINE V Sigmoid(D d, V x) {
  const V one = Splat(d, 1), decay = Decay(d, hn::Or(x, hn::SignBit(d)));
  return hn::Div(hn::IfNegativeThenElse(x, decay, one), hn::Add(decay, one));
}

// log(1 + exp(x)).
template <class D, class V>
HWY_INLINE V Softplus(D d, V x) {
  const V one = Splat(d, 1), decay = Decay(d, hn::Or(x, hn::SignBit(d))), sum = hn::Add(decay, one);
  const V correction = hn::Div(hn::Sub(decay, hn::Sub(sum, one)), sum);
  return hn::Add(AtLeast(x, hn::Zero(d)),
                 hn::Add(math_detail::NormalLog(d, sum, hn::Zero(d)), correction));
}

// exp(-factor x^2) for 0 <= x < 100, where `factor` is a power of two. Rounding the square would
// cost up to x^2 units in the last place, so what it loses is carried separately.
template <class D, class V>
HWY_INLINE V Gaussian(D d, V x, double factor) {
  const V square = hn::Mul(x, x);
#if HWY_NATIVE_FMA
  const V lost = hn::MulSub(x, x, square);
#else
  const V spread = hn::Mul(x, Splat(d, 0x1p12 + 1, 0x1p27 + 1));
  const V high = hn::Sub(spread, hn::Sub(spread, x));
  const V lost = hn::MulAdd(hn::Sub(x, high), hn::Add(x, high), hn::MulSub(high, high, square));
#endif
  const V result = Decay(d, hn::Mul(square, Splat(d, -factor)));
  return hn::MulAdd(hn::Mul(lost, Splat(d, -factor)), result, result);
}

// erfc(x) exp(x^2), from 0 up to where erfc vanishes: 10.1 (float) or 27.3 (double).
template <class D, class V>
HWY_INLINE V ScaledErfc(D d, V x) {
  if constexpr (kIsSingle<D>) {
    return hn::Div(Polynomial(d, x, 1.0, 1.2384281, 0.73162264, 0.22922763, 0.03279838),
                   Polynomial(d, x, 1.0, 2.3668077, 2.4022698, 1.3254031, 0.4063218, 0.058132917));
  } else {
    return hn::Div(
        Polynomial(d, x, 1.0, 2.190988356214807, 2.374780556962697, 1.635294970994464,
                   0.780695746327026, 0.2668691160427074, 0.06531253793256415, 0.011073078824599025,
                   0.001189079341136884, 6.251760526599607e-05),
        Polynomial(d, x, 1.0, 3.3193675233103055, 5.120285718200108, 4.8458039597303335,
                   3.1253177050438925, 1.4405750502124213, 0.48277105170159457, 0.11681725337019944,
                   0.019681925992415927, 0.0021075882571804415, 0.00011080957020344776));
  }
}

template <class D, class V>
HWY_INLINE V Erfc(D d, V x) {
  const V magnitude = AtMost(hn::Abs(x), Splat(d, 11, 28));
  const V tail = hn::Mul(ScaledErfc(d, magnitude), Gaussian(d, magnitude, 1));
  return hn::IfNegativeThenElse(x, hn::Sub(Splat(d, 2), tail), tail);
}

template <class D, class V>
HWY_INLINE V Erf(D d, V x) {
  const V one = Splat(d, 1), magnitude = hn::Abs(x);
  if constexpr (kIsSingle<D>) {
    // From 3.92 on, erf rounds to one. The fit is held there, so that the product passes one.
    const V z = AtMost(hn::Mul(x, x), Splat(d, 3.92 * 3.92));
    const V above = Polynomial(d, z, 1.1283791, 0.19040896, 0.052749053, 0.0037657232,
                               0.00028488503, 2.050067e-06);
    const V below =
        Polynomial(d, z, 1.0, 0.5020783, 0.11411014, 0.01496943, 0.0011625611, 3.8091624e-05);
    return hn::CopySignToAbs(AtMost(hn::Mul(magnitude, hn::Div(above, below)), one), x);
  } else {
    const V near_zero =
        Polynomial(d, hn::Mul(x, x), 1.1283791670955126, -0.3761263890318352, 0.11283791670944184,
                   -0.026866170643111247, 0.005223977606116692, -0.0008548325929229617,
                   0.00012055293574378054, -1.4924712253930497e-05, 1.6447130984089176e-06,
                   -1.6206309317896872e-07, 1.3710961470682938e-08, -7.779433733321055e-10);
    const V far = hn::Sub(one, Erfc(d, AtMost(magnitude, Splat(d, 6))));
    return hn::IfThenElse(hn::Lt(magnitude, one), hn::Mul(x, near_zero), hn::CopySignToAbs(far, x));
  }
}

// x times the normal distribution function, accurate far into the negative tail.
template <class D, class V>
HWY_INLINE V Gelu(D d, V x) {
  const V limit = Splat(d, 15, 39), magnitude = AtMost(hn::Abs(x), limit);
  const V scaled = ScaledErfc(d, hn::Mul(magnitude, Splat(d, 0.7071067811865476)));
  const V tail = hn::Mul(hn::Mul(scaled, magnitude), Gaussian(d, magnitude, 0.5));
  return hn::NegMulAdd(tail, Splat(d, 0.5), AtLeast(x, hn::Zero(d)));
}

// x sigmoid(x), which tends to zero as x falls.
template <class D, class V>
HWY_INLINE V Silu(D d, V x) {
  return hn::Mul(AtLeast(x, Splat(d, -1000)), Sigmoid(d, x));
}

// x (1 + tanh(u)) / 2 = x sigmoid(2u), where u = sqrt(2 / pi) (x + 0.044715 x^3).
template <class D, class V>
HWY_INLINE V ApproximateGelu(D d, V x) {
  const V slope = Polynomial(d, hn::Mul(x, x), 1.5957691216057308, 1.5957691216057308 * 0.044715);
  return hn::Mul(AtLeast(x, Splat(d, -1000)), Sigmoid(d, hn::Mul(x, slope)));
}

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
