// Activations on vectors, from which both eager mode's loops and machine code are made.
#if defined(RILLFLOW_ACTIVATION_FORMULAS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_ACTIVATION_FORMULAS_INL_H_
#undef RILLFLOW_ACTIVATION_FORMULAS_INL_H_
#else
#define RILLFLOW_ACTIVATION_FORMULAS_INL_H_
#endif

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"
#include "tensorflow/core/kernels/cpu/simd/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {

template <class D>
struct ActivationFormulas {
  using V = hn::Vec<D>;
  static constexpr D d{};

  static HWY_INLINE V One() { return Splat(d, 1); }
  static HWY_INLINE V Bounded(V x, double limit) {
    return AtLeast(AtMost(x, Splat(d, limit)), Splat(d, -limit));
  }

  // scale * x for positive x, and floor * (exp(x) - 1) for the rest.
  static HWY_INLINE V ExponentialUnit(V x, double scale, double floor) {
    const V below = Splat(d, floor) * Expm1(d, AtMost(x, hn::Zero(d)));
    return hn::IfThenElse(x < hn::Zero(d), below, Splat(d, scale) * x);
  }
  static HWY_INLINE V ExponentialUnitSlope(V result, double scale, double floor) {
    return hn::IfThenElse(result < hn::Zero(d), result + Splat(d, floor), Splat(d, scale));
  }

  static HWY_INLINE V GeluSlope(V x) {
    // At -|x| the slope is the normal tail less |x| times the density, and the two sides sum to
    // one.
    const V magnitude = AtMost(hn::Abs(x), Splat(d, 15, 39));
    const V tail = Splat(d, 0.5) * ScaledErfc(d, magnitude * Splat(d, 0.7071067811865476));
    const V below =
        hn::NegMulAdd(magnitude, Splat(d, 0.3989422804014327), tail) * Gaussian(d, magnitude, 0.5);
    return hn::IfNegativeThenElse(x, below, One() - below);
  }

  // The slope of x sigmoid(u), given u and x du/dx.
  static HWY_INLINE V GateSlope(V u, V growth) {
    const V decay = Decay(d, hn::Or(u, hn::SignBit(d))), upper = One() / (One() + decay);
    const V lower = decay * upper;
    return hn::MulAdd(growth * upper, lower, hn::IfNegativeThenElse(u, lower, upper));
  }

  static HWY_INLINE V ApproximateGeluSlope(V x) {
    return GateSlope(x * Polynomial(d, x * x, kGeluLinear, kGeluCubic),
                     x * Polynomial(d, x * x, kGeluLinear, 3 * kGeluCubic));
  }

  RF_VECTOR_FORMULA(kRelu, AtLeast(x, hn::Zero(d)))
  RF_VECTOR_FORMULA(kRelu6, AtMost(AtLeast(x, hn::Zero(d)), Splat(d, 6)))
  RF_VECTOR_FORMULA(kLeakyRelu, hn::IfThenElse(x > hn::Zero(d), x, (x * y)))
  RF_VECTOR_FORMULA(kTanh, Tanh(d, x))
  RF_VECTOR_FORMULA(kSigmoid, Sigmoid(d, x))
  RF_VECTOR_FORMULA(kElu, ExponentialUnit(x, 1, 1))
  RF_VECTOR_FORMULA(kSelu, ExponentialUnit(x, kSeluScale, kSeluFloor))
  RF_VECTOR_FORMULA(kSoftplus, Softplus(d, x))
  RF_VECTOR_FORMULA(kSoftsign, Bounded(x, 0x1p60) / (One() + hn::Abs(Bounded(x, 0x1p60))))
  RF_VECTOR_FORMULA(kGelu, Gelu(d, x))
  RF_VECTOR_FORMULA(kApproximateGelu, ApproximateGelu(d, x))
  RF_VECTOR_FORMULA(kSilu, Silu(d, x))
  // In these, x is the incoming gradient, and y the function's input or, for the ELUs, its result.
  RF_VECTOR_FORMULA(kReluGrad, hn::IfThenElseZero(y > hn::Zero(d), x))
  RF_VECTOR_FORMULA(kRelu6Grad, hn::IfThenElseZero(hn::And(y > hn::Zero(d), y < Splat(d, 6)), x))
  RF_VECTOR_FORMULA(kLeakyReluGrad, hn::IfThenElse(y > hn::Zero(d), x, (x * z)))
  RF_VECTOR_FORMULA(kEluGrad, (x * ExponentialUnitSlope(y, 1, 1)))
  RF_VECTOR_FORMULA(kSeluGrad, (x * ExponentialUnitSlope(y, kSeluScale, kSeluFloor)))
  RF_VECTOR_FORMULA(kSoftplusGrad, (x * Sigmoid(d, y)))
  RF_VECTOR_FORMULA(kSoftsignGrad, x / ((One() + hn::Abs(y)) * (One() + hn::Abs(y))))
  RF_VECTOR_FORMULA(kGeluGrad, (x * GeluSlope(y)))
  RF_VECTOR_FORMULA(kApproximateGeluGrad, (x * ApproximateGeluSlope(Bounded(y, 100))))
  RF_VECTOR_FORMULA(kSiluGrad, (x * GateSlope(y, Bounded(y, 1000))))
};

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
