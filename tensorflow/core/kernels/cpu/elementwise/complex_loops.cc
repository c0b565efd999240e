#include <algorithm>
#include <cmath>
#include <complex>

#include "tensorflow/core/kernels/cpu/elementwise/plain_loop.h"

namespace rillflow {
namespace {

template <typename Real>
struct ComplexFormulas {
  using T = std::complex<Real>;
  using Element = T;
  static constexpr Real kOne = 1;

  // The standard product looks for infinities, which keeps it from being vectorized.
  static T Times(T x, T y) {
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  }

  // The standard functions rescale to avoid overflow, at many times the cost. That is needed only
  // if the squared magnitude, in double, is extreme or zero.
  static double Norm(T x) { return double{x.real()} * x.real() + double{x.imag()} * x.imag(); }
  static bool IsModerate(double norm) { return norm > 1e-200 && norm < 1e200; }

  static Real Magnitude(T x) { return IsModerate(Norm(x)) ? std::sqrt(Norm(x)) : std::abs(x); }

  static T Over(T x, T y) {
    const double a = x.real(), b = x.imag(), norm = Norm(y);
    if (!IsModerate(Norm(x)) || !IsModerate(norm)) [[unlikely]]
      return x / y;
    return T((a * y.real() + b * y.imag()) / norm, (b * y.real() - a * y.imag()) / norm);
  }

  static T Exp(T x) {
    if (!(std::abs(x.real()) < 80)) return std::exp(x);
    return std::exp(x.real()) * T(std::cos(x.imag()), std::sin(x.imag()));
  }

  static bool IsZero(T x) { return x == T(); }

  static Real Clip(Real x, Real low, Real high) { return std::max(std::min(x, high), low); }

  static T Expm1(T x) {
    if (!(std::abs(x.real()) < 1)) return std::exp(x) - kOne;
    const Real half_sine = std::sin(x.imag() / 2);
    return {std::expm1(x.real()) * std::cos(x.imag()) - 2 * half_sine * half_sine,
            std::exp(x.real()) * std::sin(x.imag())};
  }

  static T Log1p(T x) {
    if (!(std::norm(x) < Real(0.25))) return std::log(x + kOne);
    return {std::log1p(x.real() * (2 + x.real()) + x.imag() * x.imag()) / 2,
            std::atan2(x.imag(), 1 + x.real())};
  }

  static T Sigmoid(T x) {
    const T decay = Exp(x.real() < 0 ? x : -x);
    return Over(x.real() < 0 ? decay : T(1), kOne + decay);
  }

  // Whole powers multiply, so that i^2 is exactly -1 and 0^0 is 1.
  static T Power(T x, T y) {
    if (y.imag() != 0 || !(std::abs(y.real()) <= 64) || y.real() != std::floor(y.real())) {
      return IsZero(x) && y.real() > 0 ? T() : Exp(Times(y, std::log(x)));
    }
    T result = 1;
    if (y.real() < 0) x = Over(1, x);
    for (int exponent = std::abs(y.real()); exponent != 0; exponent >>= 1, x = Times(x, x)) {
      if (exponent & 1) result = Times(result, x);
    }
    return result;
  }

  RF_SCALAR_FORMULA(kNeg, T, -x)
  RF_SCALAR_FORMULA(kSign, T, IsZero(x) ? T() : x / Magnitude(x))
  RF_SCALAR_FORMULA(kSquare, T, Times(x, x))
  RF_SCALAR_FORMULA(kConj, T, std::conj(x))
  RF_SCALAR_FORMULA(kRealPart, Real, x.real())
  RF_SCALAR_FORMULA(kImaginaryPart, Real, x.imag())
  RF_SCALAR_FORMULA(kComplexAbs, Real, Magnitude(x))
  RF_SCALAR_FORMULA(kAngle, Real, std::arg(x))
  RF_SCALAR_FORMULA(kSqrt, T, std::sqrt(x))
  RF_SCALAR_FORMULA(kRsqrt, T, Over(1, std::sqrt(x)))
  RF_SCALAR_FORMULA(kReciprocal, T, Over(1, x))
  RF_SCALAR_FORMULA(kExp, T, Exp(x))
  RF_SCALAR_FORMULA(kExpm1, T, Expm1(x))
  RF_SCALAR_FORMULA(kLog, T, std::log(x))
  RF_SCALAR_FORMULA(kLog1p, T, Log1p(x))
  RF_SCALAR_FORMULA(kSin, T, std::sin(x))
  RF_SCALAR_FORMULA(kCos, T, std::cos(x))
  RF_SCALAR_FORMULA(kTan, T, std::tan(x))
  RF_SCALAR_FORMULA(kAsin, T, std::asin(x))
  RF_SCALAR_FORMULA(kAcos, T, std::acos(x))
  RF_SCALAR_FORMULA(kAtan, T, std::atan(x))
  RF_SCALAR_FORMULA(kSinh, T, std::sinh(x))
  RF_SCALAR_FORMULA(kCosh, T, std::cosh(x))
  RF_SCALAR_FORMULA(kTanh, T, std::tanh(x))
  RF_SCALAR_FORMULA(kAsinh, T, std::asinh(x))
  RF_SCALAR_FORMULA(kAcosh, T, std::acosh(x))
  RF_SCALAR_FORMULA(kAtanh, T, std::atanh(x))
  RF_SCALAR_FORMULA(kSigmoid, T, Sigmoid(x))
  RF_SCALAR_FORMULA(kEqual, bool, x == y)
  RF_SCALAR_FORMULA(kNotEqual, bool, x != y)
  RF_SCALAR_FORMULA(kPow, T, Power(x, y))
  RF_SCALAR_FORMULA(kXlogy, T, IsZero(x) ? T() : Times(x, std::log(y)))
  RF_SCALAR_FORMULA(kXlog1py, T, IsZero(x) ? T() : Times(x, Log1p(y)))
  RF_SCALAR_FORMULA(kAdd, T, x + y)
  RF_SCALAR_FORMULA(kSub, T, x - y)
  RF_SCALAR_FORMULA(kMul, T, Times(x, y))
  RF_SCALAR_FORMULA(kDiv, T, Over(x, y))
  RF_SCALAR_FORMULA(kSquaredDifference, T, std::norm(x - y))
  RF_SCALAR_FORMULA(kDivNoNan, T, IsZero(y) ? T() : Over(x, y))
  RF_SCALAR_FORMULA(kMulNoNan, T, IsZero(y) ? T() : Times(x, y))
  RF_SCALAR_FORMULA(kXdivy, T, IsZero(x) ? T() : Over(x, y))
  RF_SCALAR_FORMULA(kClip, T,
                    {Clip(x.real(), y.real(), z.real()), Clip(x.imag(), y.imag(), z.imag())})
  // In these, x is the function's result and y the incoming gradient.
  RF_SCALAR_FORMULA(kTanhGrad, T, Times(y, kOne - Times(x, x)))
  RF_SCALAR_FORMULA(kSigmoidGrad, T, Times(y, Times(x, kOne - x)))
  RF_SCALAR_FORMULA(kSqrtGrad, T, Over(y* Real(0.5), std::conj(x)))
  RF_SCALAR_FORMULA(kRsqrtGrad, T, (Times(y * Real(-0.5), std::conj(Times(x, Times(x, x))))))
  RF_SCALAR_FORMULA(kReciprocalGrad, T, Times(-y, std::conj(Times(x, x))))
};

template <typename T>
struct PairFormulas {
  using Element = T;
  RF_SCALAR_FORMULA(kMakeComplex, std::complex<T>, {x, y})
};

}  // namespace

Loop ComplexLoop(Formula formula, DType dtype) {
  if (dtype == DType::kComplex64) return FindPlainLoop<ComplexFormulas<float>>(formula);
  if (dtype == DType::kComplex128) return FindPlainLoop<ComplexFormulas<double>>(formula);
  if (dtype == DType::kFloat32) return FindPlainLoop<PairFormulas<float>>(formula);
  return dtype == DType::kFloat64 ? FindPlainLoop<PairFormulas<double>>(formula) : nullptr;
}

}  // namespace rillflow
