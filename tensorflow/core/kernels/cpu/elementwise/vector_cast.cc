#include "tensorflow/core/kernels/cpu/elementwise/vector_cast.h"

#include <bit>

#include "tensorflow/core/kernels/cpu/elementwise/repeat.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/elementwise/vector_cast.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> df;
constexpr hn::ScalableTag<uint32_t> du;
constexpr hn::ScalableTag<int32_t> di;
constexpr hn::Rebind<uint16_t, decltype(df)> d16;
constexpr hn::Rebind<hwy::float16_t, decltype(df)> dh;
constexpr hn::Rebind<uint8_t, decltype(df)> d8;
using Floats = hn::Vec<decltype(df)>;
using Halves = hn::Vec<decltype(d16)>;

// Highway's emulation of float16, for CPUs without it, handles neither infinity nor NaN.
#if HWY_TARGET == HWY_SSE2
template <class To, class From, class Function>
HWY_INLINE hn::Vec<To> EachLane(To to, From from, hn::Vec<From> x, Function function) {
  hn::TFromD<From> before[hn::MaxLanes(from)];
  hn::TFromD<To> after[hn::MaxLanes(to)];
  hn::StoreU(x, from, before);
  for (size_t i = 0; i < hn::Lanes(to); ++i) after[i] = function(before[i]);
  return hn::LoadU(to, after);
}
HWY_INLINE Floats FromFloat16(Halves x) {
  return EachLane(df, d16, x, [](uint16_t bits) -> float { return std::bit_cast<_Float16>(bits); });
}
HWY_INLINE Halves ToFloat16(Floats x) {
  return EachLane(d16, df, x, [](float y) { return std::bit_cast<uint16_t>(_Float16(y)); });
}
#else
HWY_INLINE Floats FromFloat16(Halves x) { return hn::PromoteTo(df, hn::BitCast(dh, x)); }
HWY_INLINE Halves ToFloat16(Floats x) { return hn::BitCast(d16, hn::DemoteTo(dh, x)); }
#endif

HWY_INLINE Floats FromBFloat16(Halves x) {
  return hn::BitCast(df, hn::ShiftLeft<16>(hn::PromoteTo(du, x)));
}

// The results are the upper halves of the lanes.
HWY_INLINE hn::Vec<decltype(du)> RoundedToBFloat16(Floats x) {
  const auto bits = hn::BitCast(du, x);
  const auto to_even = hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1));
  const auto rounded = hn::Add(hn::Add(bits, hn::Set(du, 0x7fff)), to_even);
  const auto quiet = hn::Or(bits, hn::Set(du, 0x400000));
  return hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(x)), quiet, rounded);
}

HWY_INLINE Halves ToBFloat16(Floats x) {
  return hn::DemoteTo(d16, hn::BitCast(di, hn::ShiftRight<16>(RoundedToBFloat16(x))));
}

HWY_INLINE Floats FromInt32(hn::Vec<decltype(di)> x) { return hn::ConvertTo(df, x); }

HWY_INLINE hn::Vec<decltype(di)> ToInt32(Floats x) {
  return hn::ConvertTo(di, hn::IfThenZeroElse(hn::IsNaN(x), x));
}

HWY_INLINE Floats FromUInt8(hn::Vec<decltype(d8)> x) { return FromInt32(hn::PromoteTo(di, x)); }
HWY_INLINE hn::Vec<decltype(d8)> ToUInt8(Floats x) { return hn::DemoteTo(d8, ToInt32(x)); }

template <typename From, typename To, auto kConvert>
void Convert(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  if (scalars) return RepeatResult(Convert<From, To, kConvert>, inputs, output, count, sizeof(To));
  const hn::Rebind<From, decltype(df)> d_from;
  const hn::Rebind<To, decltype(df)> d_to;
  const From* from = static_cast<const From*>(inputs[0]);
  To* to = static_cast<To*>(output);
  const int64_t lanes = hn::Lanes(df);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(kConvert(hn::LoadU(d_from, from + i)), d_to, to + i);
  }
  if (i < count) {
    hn::StoreN(kConvert(hn::LoadN(d_from, from + i, count - i)), d_to, to + i, count - i);
  }
}

// Two vectors share the cost of packing.
void NarrowToBFloat16(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  const hn::ScalableTag<uint16_t> wide;
  const float* from = static_cast<const float*>(inputs[0]);
  uint16_t* to = static_cast<uint16_t*>(output);
  const int64_t lanes = hn::Lanes(df);
  for (; !scalars && count >= 2 * lanes; count -= 2 * lanes, from += 2 * lanes, to += 2 * lanes) {
    const auto low = hn::BitCast(wide, RoundedToBFloat16(hn::LoadU(df, from)));
    const auto high = hn::BitCast(wide, RoundedToBFloat16(hn::LoadU(df, from + lanes)));
    hn::StoreU(hn::ConcatOdd(wide, high, low), wide, to);
  }
  const void* const rest[] = {from};
  Convert<float, uint16_t, ToBFloat16>(rest, to, count, scalars);
}

}  // namespace

Loop FindCast(DType from, DType to) {
  using enum DType;
  if (to == kFloat32) {
    if (from == kFloat16) return Convert<uint16_t, float, FromFloat16>;
    if (from == kBFloat16) return Convert<uint16_t, float, FromBFloat16>;
    if (from == kInt32) return Convert<int32_t, float, FromInt32>;
    if (from == kUInt8 || from == kBool) return Convert<uint8_t, float, FromUInt8>;
  } else if (from == kFloat32) {
    if (to == kFloat16) return Convert<float, uint16_t, ToFloat16>;
    if (to == kBFloat16) return NarrowToBFloat16;
    if (to == kInt32) return Convert<float, int32_t, ToInt32>;
    if (to == kUInt8) return Convert<float, uint8_t, ToUInt8>;
  }
  return nullptr;
}

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

HWY_EXPORT(FindCast);

Loop VectorCastLoop(DType from, DType to) { return HWY_DYNAMIC_DISPATCH(FindCast)(from, to); }

}  // namespace rillflow
#endif
