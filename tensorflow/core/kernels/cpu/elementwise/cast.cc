#include "tensorflow/core/kernels/cpu/elementwise/cast.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/elementwise/repeat.h"
#include "tensorflow/core/kernels/cpu/elementwise/vector_cast.h"

namespace rillflow {
namespace {

template <typename To, typename From>
To Saturated(From value) {
  using Limits = std::numeric_limits<To>;
  if (value >= static_cast<From>(Limits::max())) return Limits::max();
  if (value > static_cast<From>(Limits::min())) return static_cast<To>(value);
  return value == value ? Limits::min() : 0;
}

template <typename To, typename From>
To CastOne(From value) {
  if constexpr (!std::is_integral_v<To> || std::is_same_v<To, bool> || std::is_integral_v<From>) {
    return ConvertElement<To>(value);
  } else if constexpr (kIsComplex<From>) {
    return Saturated<To>(value.real());
  } else {
    return Saturated<To>(value);
  }
}

template <typename To, typename From>
void PlainCast(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  const From* from = static_cast<const From*>(inputs[0]);
  To* to = static_cast<To*>(output);
  if (scalars) return RepeatResult(PlainCast<To, From>, inputs, output, count, sizeof(To));
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) to[i] = CastOne<To>(from[i]);
}

// Halves are converted by way of float32, which has vector loops for them.
template <DType kFrom, DType kTo>
void CastThroughFloat(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  if (scalars) {
    return RepeatResult(CastThroughFloat<kFrom, kTo>, inputs, output, count, DTypeSize(kTo));
  }
  constexpr int64_t kBlock = 1024;
  alignas(64) float block[kBlock];
  for (int64_t i = 0; i < count; i += kBlock) {
    const int64_t length = std::min(kBlock, count - i);
    CastElements(kFrom, static_cast<const char*>(inputs[0]) + i * DTypeSize(kFrom), DType::kFloat32,
                 block, length);
    CastElements(DType::kFloat32, block, kTo, static_cast<char*>(output) + i * DTypeSize(kTo),
                 length);
  }
}

template <DType kHalf, int... kNumbers>
Loop HalfCast(DType from, DType to, std::integer_sequence<int, kNumbers...>) {
  static constexpr Loop kWidening[] = {CastThroughFloat<kHalf, DType{kNumbers}>...};
  static constexpr Loop kNarrowing[] = {CastThroughFloat<DType{kNumbers}, kHalf>...};
  return from == kHalf ? kWidening[static_cast<int>(to)] : kNarrowing[static_cast<int>(from)];
}

}  // namespace

Loop CastLoop(DType from, DType to) {
  if (const Loop loop = VectorCastLoop(from, to)) return loop;
  if (!kPlainData.contains(from) || !kPlainData.contains(to)) return nullptr;
  constexpr std::make_integer_sequence<int, kNumDTypes> kAll;
  if (from == to && kHalves.contains(from)) return PlainCast<uint16_t, uint16_t>;
  if (from == DType::kFloat16 || to == DType::kFloat16) {
    return HalfCast<DType::kFloat16>(from, to, kAll);
  }
  if (from == DType::kBFloat16 || to == DType::kBFloat16) {
    return HalfCast<DType::kBFloat16>(from, to, kAll);
  }
  static constexpr DTypeSet kDirect =
      kFullFloats | kComplex | kIntegers | kQuantized | DType::kBool;
  return VisitDType<kDirect>(from, [to]<typename From>() {
    return VisitDType<kDirect>(to, []<typename To>() -> Loop { return PlainCast<To, From>; });
  });
}

}  // namespace rillflow
