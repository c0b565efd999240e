// Circular and hyperbolic functions and their inverses, with the promises of vector_math-inl.h.
#if defined(RILLFLOW_TRIGONOMETRY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_TRIGONOMETRY_INL_H_
#undef RILLFLOW_TRIGONOMETRY_INL_H_
#else
#define RILLFLOW_TRIGONOMETRY_INL_H_
#endif

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/simd/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {

namespace math_detail {

enum class Circular { kSin, kCos, kTan };

template <Circular kFunction, typename T>
T ScalarCircular(T x, T) {
  if (kFunction == Circular::kSin) return __builtin_sin(x);
  return kFunction == Circular::kCos ? __builtin_cos(x) : __builtin_tan(x);
}

template <Circular kFunction, class D, class V>
HWY_INLINE V EvaluateCircular(D d, V x) {
  // |x| = n pi/2 + r, with pi/2 in parts so short that all but the last product are exact.
  const V magnitude = hn::Abs(x);
  const V shifted = hn::MulAdd(magnitude, Splat(d, 0.6366197723675814), RoundingShift(d));
  const V n = hn::Sub(shifted, RoundingShift(d));
  V r = hn::NegMulAdd(n, Splat(d, 0x1.92p0, 0x1.921fb4p0), magnitude);
  r = hn::NegMulAdd(n, Splat(d, 0x1.fbp-12, 0x1.4442dp-24), r);
  r = hn::NegMulAdd(n, Splat(d, 0x1.51p-22, 0x1.846988p-48), r);
  r = hn::NegMulAdd(n, Splat(d, 0x1.0b4611a626331p-34, 0x1.8cc51701b839ap-72), r);

  const V z = hn::Mul(r, r);
  V sine, cosine;
  if constexpr (kIsSingle<D>) {
    sine = Polynomial(d, z, -0.16666655, 0.00833215, -0.00019513346);
    cosine = Polynomial(d, z, 1.0, -0.5, 0.041666646, -0.0013887337, 2.4434707e-05);
  } else {
    sine = Polynomial(d, z, -0.1666666666666663, 0.008333333333321834, -0.00019841269829295818,
                      2.755731350146496e-06, -2.5050726634302855e-08, 1.58948882786648e-10);
    cosine = Polynomial(d, z, 1.0, -0.5, 0.04166666666666661, -0.001388888888887514,
                        2.480158728991549e-05, -2.755731443352304e-07, 2.0875729565632155e-09,
                        -1.1359772124382694e-11);
  }
  sine = hn::MulAdd(sine, hn::Mul(r, z), r);

  // The quadrant's two bits, each moved to the sign.
  const hn::RebindToUnsigned<D> du;
  constexpr int kSign = kIsSingle<D> ? 31 : 63;
  const auto quadrant = hn::Add(hn::BitCast(du, shifted), hn::Set(du, kFunction == Circular::kCos));
  const V odd = hn::BitCast(d, hn::ShiftLeft<kSign>(quadrant));
  V result = hn::IfNegativeThenElse(odd, cosine, sine);
  V sign = hn::BitCast(d, hn::ShiftLeft<kSign - 1>(quadrant));
  if constexpr (kFunction == Circular::kTan) {
    result = hn::Div(result, hn::IfNegativeThenElse(odd, sine, cosine));
    sign = odd;
  }
  if constexpr (kFunction != Circular::kCos) sign = hn::Xor(sign, x);
  result = hn::Xor(result, hn::And(sign, hn::SignBit(d)));

  // Beyond this the products round, and the C library reduces the argument exactly.
  const auto is_right = hn::Lt(magnitude, Splat(d, 0x1.8p15, 0x1p29));
  if (HWY_LIKELY(hn::AllTrue(d, is_right))) return result;
  return MendLanes(d, result, is_right, ScalarCircular<kFunction, hn::TFromD<D>>, x, x);
}

// The angle in [0, pi/2] of a point in the first quadrant, other than (0, 0) and (inf, inf).
template <class D, class V>
HWY_INLINE V QuadrantAngle(D d, V y, V x) {
  const auto is_steep = hn::Gt(y, x);
  const V t = hn::Div(hn::IfThenElse(is_steep, x, y), hn::IfThenElse(is_steep, y, x));
  const V z = hn::Mul(t, t);
  const V tail =
      kIsSingle<D>
          ? Polynomial(d, z, -0.3333317, 0.1999422, -0.14214833, 0.106812544, -0.07585282,
                       0.04360693, -0.016612947, 0.0029823065)
          : Polynomial(d, z, -0.33333333333333126, 0.19999999999959928, -0.14285714283014497,
                       0.1111111101901342, -0.09090907203233627, 0.07692282073413104,
                       -0.06666421655925564, 0.05880629425845133, -0.05253959900040331,
                       0.047237901162220285, -0.042229602980408995, 0.03671781116822796,
                       -0.03002267716792277, 0.022129267533697795, -0.014035340124791391,
                       0.007291189215675294, -0.002933334072066089, 0.000848321361120641,
                       -0.0001558244767955059, 1.3590351646706735e-05);
  const V angle = hn::MulAdd(tail, hn::Mul(t, z), t);
  return hn::IfThenElse(is_steep, hn::Sub(Splat(d, 1.5707963267948966), angle), angle);
}

// The angle in [0, pi] of a point with y >= 0.
template <class D, class V>
HWY_INLINE V UpperAngle(D d, V y, V x) {
  const V angle = QuadrantAngle(d, y, hn::Abs(x));
  return hn::IfNegativeThenElse(x, hn::Sub(Splat(d, 3.141592653589793), angle), angle);
}

// sqrt(1 - x^2), without cancellation near one.
template <class D, class V>
HWY_INLINE V OtherLeg(D d, V x) {
  return hn::Sqrt(hn::Mul(hn::Sub(Splat(d, 1), x), hn::Add(Splat(d, 1), x)));
}

// `moderate`, or exp(magnitude) / 2 where that is the answer and exp itself is about to overflow.
template <class D, class V>
HWY_INLINE V OrHalfExp(D d, V moderate, V magnitude) {
  const auto is_large = hn::Gt(magnitude, Splat(d, 80, 700));
  if (HWY_LIKELY(hn::AllFalse(d, is_large))) return moderate;
  const V half = Splat(d, 0.5), root = Exp(d, hn::Mul(magnitude, half));
  return hn::IfThenElse(is_large, hn::Mul(hn::Mul(root, half), root), moderate);
}

// log(1 + excess), or log(2x) where that is the answer and x^2 might overflow.
template <class D, class V>
HWY_INLINE V InverseHyperbolic(D d, V excess, V x) {
  const auto is_large = hn::Gt(x, Splat(d, 0x1p28));
  return hn::Add(
      Log1p(d, hn::IfThenElse(is_large, x, excess)),
      hn::IfThenElseZero(is_large, hn::Sub(Splat(d, 0.6931471805599453), hn::Div(Splat(d, 1), x))));
}

}  // namespace math_detail

template <class D, class V>
HWY_INLINE V Sin(D d, V x) {
  return math_detail::EvaluateCircular<math_detail::Circular::kSin>(d, x);
}

template <class D, class V>
HWY_INLINE V Cos(D d, V x) {
  return math_detail::EvaluateCircular<math_detail::Circular::kCos>(d, x);
}

template <class D, class V>
HWY_INLINE V Tan(D d, V x) {
  return math_detail::EvaluateCircular<math_detail::Circular::kTan>(d, x);
}

template <class D, class V>
HWY_INLINE V Atan(D d, V x) {
  return hn::CopySignToAbs(math_detail::QuadrantAngle(d, hn::Abs(x), Splat(d, 1)), x);
}

template <class D, class V>
HWY_INLINE V Atan2(D d, V y, V x) {
  // Two zeros or two infinities have no ratio: (0, 1) or (1, 1) stands in for them.
  const V height = hn::Abs(y), one = Splat(d, 1);
  const auto is_diagonal = hn::Eq(height, hn::Abs(x));
  const V unit_height = hn::IfThenZeroElse(hn::Eq(y, hn::Zero(d)), one);
  const V angle = math_detail::UpperAngle(d, hn::IfThenElse(is_diagonal, unit_height, height),
                                          hn::IfThenElse(is_diagonal, hn::CopySign(one, x), x));
  return hn::CopySignToAbs(angle, y);
}

template <class D, class V>
HWY_INLINE V Asin(D d, V x) {
  return hn::CopySign(math_detail::QuadrantAngle(d, hn::Abs(x), math_detail::OtherLeg(d, x)), x);
}

template <class D, class V>
HWY_INLINE V Acos(D d, V x) {
  return math_detail::UpperAngle(d, math_detail::OtherLeg(d, x), x);
}

template <class D, class V>
HWY_INLINE V Sinh(D d, V x) {
  const V magnitude = hn::Abs(x), grown = Expm1(d, AtMost(magnitude, Splat(d, 80, 700)));
  const V twice = hn::Add(grown, hn::Div(grown, hn::Add(grown, Splat(d, 1))));
  return hn::CopySign(math_detail::OrHalfExp(d, hn::Mul(twice, Splat(d, 0.5)), magnitude), x);
}

template <class D, class V>
HWY_INLINE V Cosh(D d, V x) {
  const V magnitude = hn::Abs(x), half = Splat(d, 0.5);
  const V grown = ModerateExp(d, AtMost(magnitude, Splat(d, 80, 700)));
  return math_detail::OrHalfExp(d, hn::MulAdd(grown, half, hn::Div(half, grown)), magnitude);
}

template <class D, class V>
HWY_INLINE V Asinh(D d, V x) {
  const V magnitude = hn::Abs(x), square = hn::Mul(x, x), one = Splat(d, 1);
  const V excess =
      hn::Add(magnitude, hn::Div(square, hn::Add(one, hn::Sqrt(hn::Add(square, one)))));
  return hn::CopySign(math_detail::InverseHyperbolic(d, excess, magnitude), x);
}

template <class D, class V>
HWY_INLINE V Acosh(D d, V x) {
  const V above = hn::Sub(x, Splat(d, 1));
  const V excess = hn::Add(above, hn::Mul(hn::Sqrt(above), hn::Sqrt(hn::Add(x, Splat(d, 1)))));
  return math_detail::InverseHyperbolic(d, excess, x);
}

template <class D, class V>
HWY_INLINE V Atanh(D d, V x) {
  const V magnitude = hn::Abs(x);
  const V excess = hn::Div(hn::Add(magnitude, magnitude), hn::Sub(Splat(d, 1), magnitude));
  return hn::CopySign(hn::Mul(Log1p(d, excess), Splat(d, 0.5)), x);
}

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
