// The pieces from which vector functions are built. Like every -inl.h file, it is included once for
// each SIMD target.
#if defined(RILLFLOW_POLYNOMIAL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_POLYNOMIAL_INL_H_
#undef RILLFLOW_POLYNOMIAL_INL_H_
#else
#define RILLFLOW_POLYNOMIAL_INL_H_
#endif

#include <limits>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
inline constexpr bool kIsSingle = sizeof(hn::TFromD<D>) == 4;

template <class D>
HWY_INLINE hn::Vec<D> Splat(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

// The first number in float lanes, the second in double lanes.
template <class D>
HWY_INLINE hn::Vec<D> Splat(D d, double single, double twice) {
  return Splat(d, kIsSingle<D> ? single : twice);
}

template <class D>
HWY_INLINE hn::Vec<D> Infinity(D d) {
  return Splat(d, std::numeric_limits<double>::infinity());
}

// Horner's rule, with the constant coefficient first.
template <class D, class V, typename... Higher>
HWY_INLINE V Polynomial(D d, V x, double constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return Splat(d, constant);
  } else {
    return hn::MulAdd(Polynomial(d, x, higher...), x, Splat(d, constant));
  }
}

// x, but no more than `limit`. Where either is NaN the result is x, as x86 has it natively.
template <class V>
HWY_INLINE V AtMost(V x, V limit) {
  return HWY_ARCH_X86 ? hn::Min(limit, x) : hn::IfThenElse(hn::Lt(limit, x), limit, x);
}

template <class V>
HWY_INLINE V AtLeast(V x, V limit) {
  return HWY_ARCH_X86 ? hn::Max(limit, x) : hn::IfThenElse(hn::Gt(limit, x), limit, x);
}

// NaN if either is.
template <class V>
HWY_INLINE V MaxOrNaN(V a, V b) {
  return hn::IfThenElse(hn::IsNaN(b), b, AtLeast(a, b));
}

template <class V>
HWY_INLINE V MinOrNaN(V a, V b) {
  return hn::IfThenElse(hn::IsNaN(b), b, AtMost(a, b));
}

// Adding this rounds a small number to an integer, which is left in the sum's lowest bits.
template <class D>
HWY_INLINE hn::Vec<D> RoundingShift(D d, double offset = 0) {
  return Splat(d, 0x1.8p23 + offset, 0x1.8p52 + offset);
}

// `fast`, except that lanes outside `is_right` become function(x, y): for rare, hard arguments.
template <class D, class V, typename T = hn::TFromD<D>>
HWY_NOINLINE V MendLanes(D d, V fast, hn::Mask<D> is_right, T (*function)(T, T), V x, V y) {
  T results[hn::MaxLanes(d)], keep[hn::MaxLanes(d)], xs[hn::MaxLanes(d)], ys[hn::MaxLanes(d)];
  hn::StoreU(fast, d, results);
  hn::StoreU(hn::IfThenElseZero(is_right, Splat(d, 1)), d, keep);
  hn::StoreU(x, d, xs);
  hn::StoreU(y, d, ys);
  for (size_t i = 0; i < hn::Lanes(d); ++i) {
    if (keep[i] == 0) results[i] = function(xs[i], ys[i]);
  }
  return hn::LoadU(d, results);
}

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
