// The vocabulary of the CPU's formulas, for vectors of one lane. The elementary functions are
// CUDA's.
#pragma once

#include "tensorflow/core/kernels/cuda/elements.h"

// formula.h names these.
namespace rillflow {
enum class DType : uint8_t;
using Loop = void*;
}  // namespace rillflow

#include "tensorflow/core/kernels/cpu/elementwise/formula.h"

#define HWY_NAMESPACE cuda
#define HWY_BEFORE_NAMESPACE() static_assert(true)
#define HWY_AFTER_NAMESPACE() static_assert(true)
#define HWY_INLINE inline
#define HWY_NATIVE_FMA 1

namespace rillflow::cuda {

template <typename T>
struct Lane {
  using Type = T;
};

// clang-format off
#define RF_FUNCTION(Name, name) \
  inline float Name(float x) { return name##f(x); } \
  inline double Name(double x) { return name(x); } \
  template <typename T> T Name(Lane<T>, T x) { return Name(x); }
#define RF_FUNCTION_OF_TWO(Name, name) \
  inline float Name(float x, float y) { return name##f(x, y); } \
  inline double Name(double x, double y) { return name(x, y); } \
  template <typename T> T Name(Lane<T>, T x, T y) { return Name(x, y); }

RF_FUNCTION(Exp, exp) RF_FUNCTION(Expm1, expm1) RF_FUNCTION(Log, log) RF_FUNCTION(Log1p, log1p)
RF_FUNCTION(Sin, sin) RF_FUNCTION(Cos, cos) RF_FUNCTION(Tan, tan)
RF_FUNCTION(Asin, asin) RF_FUNCTION(Acos, acos) RF_FUNCTION(Atan, atan)
RF_FUNCTION(Sinh, sinh) RF_FUNCTION(Cosh, cosh) RF_FUNCTION(Tanh, tanh)
RF_FUNCTION(Asinh, asinh) RF_FUNCTION(Acosh, acosh) RF_FUNCTION(Atanh, atanh)
RF_FUNCTION(Decay, exp) RF_FUNCTION(Erf, erf) RF_FUNCTION(Erfc, erfc) RF_FUNCTION(ScaledErfc, erfcx)
RF_FUNCTION_OF_TWO(Atan2, atan2) RF_FUNCTION_OF_TWO(Pow, pow) RF_FUNCTION_OF_TWO(Fmod, fmod)

namespace hn {

template <class D> using TFromD = typename D::Type;
template <class D> using Vec = typename D::Type;

RF_FUNCTION(Abs, fabs) RF_FUNCTION(Sqrt, sqrt) RF_FUNCTION(Floor, floor) RF_FUNCTION(Ceil, ceil)
RF_FUNCTION(Round, rint) RF_FUNCTION(Trunc, trunc) RF_FUNCTION_OF_TWO(CopySign, copysign)

inline float MulAdd(float x, float y, float z) { return fmaf(x, y, z); }
inline double MulAdd(double x, double y, double z) { return fma(x, y, z); }
template <typename T> using Bits = Either<sizeof(T) == 4, int32_t, int64_t>;
template <typename T> T NegMulAdd(T x, T y, T z) { return MulAdd(-x, y, z); }
template <typename T> T Zero(Lane<T>) { return 0; }
template <typename T> T SignBit(Lane<T>) { return T(-0.0); }
template <typename T> T Neg(T x) { return -x; }
template <typename T> T CopySignToAbs(T x, T sign) { return CopySign(x, sign); }
template <typename T> T Or(T x, T y) { return BitCast<T>(BitCast<Bits<T>>(x) | BitCast<Bits<T>>(y)); }
template <typename T> T IfThenElse(bool mask, T yes, T no) { return mask ? yes : no; }
template <typename T> T IfThenElseZero(bool mask, T yes) { return mask ? yes : 0; }
template <typename T> T IfThenZeroElse(bool mask, T no) { return mask ? 0 : no; }
template <typename T> T IfNegativeThenElse(T x, T yes, T no) { return BitCast<Bits<T>>(x) < 0 ? yes : no; }
template <typename T> bool IsNaN(T x) { return x != x; }
template <typename T> bool IsInf(T x) { return x == x && x - x != 0; }
template <typename T> bool IsFinite(T x) { return x - x == 0; }
template <typename T> bool AllTrue(Lane<T>, bool mask) { return mask; }
inline bool Not(bool x) { return !x; }
inline bool And(bool x, bool y) { return x && y; }
inline bool AndNot(bool x, bool y) { return !x && y; }
inline bool Xor(bool x, bool y) { return x != y; }

}  // namespace hn

// NVRTC has no standard library.
namespace std {

template <bool kCondition, typename A, typename B> using conditional_t = Either<kCondition, A, B>;
template <typename T, T...> struct integer_sequence;
template <typename T> constexpr bool is_signed_v = T(-1) < T(1);
template <typename T> T fmod(T x, T y) { return Fmod(x, y); }
template <typename T> T min(T x, T y) { return y < x ? y : x; }
template <typename T> T max(T x, T y) { return x < y ? y : x; }
template <typename T> T clamp(T x, T low, T high) { return min(max(x, low), high); }
template <typename T> int popcount(T x) { return __popcll(uint64_t(x) << (64 - 8 * sizeof(T))); }

}  // namespace std

template <typename T> T Splat(Lane<T>, double value) { return T(value); }
template <typename T> T Splat(Lane<T>, double single, double twice) { return T(sizeof(T) == 4 ? single : twice); }
template <typename T> T Infinity(Lane<T>) { return BitCast<float>(0x7f800000); }
template <typename T> T AtMost(T x, T limit) { return limit < x ? limit : x; }
template <typename T> T AtLeast(T x, T limit) { return limit > x ? limit : x; }
template <typename T> T MaxOrNaN(T x, T y) { return y != y ? y : AtLeast(x, y); }
template <typename T> T MinOrNaN(T x, T y) { return y != y ? y : AtMost(x, y); }
// clang-format on

template <typename T>
T Polynomial(Lane<T>, T x, double constant, double linear) {
  return hn::MulAdd(T(linear), x, T(constant));
}

template <typename T, typename Function>
T MendLanes(Lane<T>, T fast, bool is_right, Function function, T x, T y) {
  return is_right ? fast : function(x, y);
}

template <typename T>
T Gaussian(Lane<T>, T x, double factor) {
  const T square = x * x, rounded = Exp(square * T(-factor));
  return hn::MulAdd(hn::MulAdd(x, x, -square) * T(-factor), rounded, rounded);
}

template <typename T>
T Sigmoid(Lane<T>, T x) {
  const T decay = Exp(-hn::Abs(x));
  return (x < 0 ? decay : T(1)) / (decay + 1);
}

template <typename T>
T Softplus(Lane<T>, T x) {
  return AtLeast(x, T(0)) + Log1p(Exp(-hn::Abs(x)));
}

// The bound makes these tend to zero, rather than NaN, as x falls.
template <typename T>
T Gelu(Lane<T>, T x) {
  return AtLeast(x, T(-1000)) * (T(0.5) * Erfc(x * T(-0.7071067811865476)));
}

template <typename T>
T Silu(Lane<T> d, T x) {
  return AtLeast(x, T(-1000)) * Sigmoid(d, x);
}

template <typename T>
T ApproximateGelu(Lane<T> d, T x) {
  return AtLeast(x, T(-1000)) * Sigmoid(d, x * Polynomial(d, x * x, kGeluLinear, kGeluCubic));
}

}  // namespace rillflow::cuda
