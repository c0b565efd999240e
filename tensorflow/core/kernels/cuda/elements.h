// What all kernels share: element types, conversions, and the threads' places. Kernels are compiled
// by NVRTC, for which every function is the device's, and in tests by the host's compiler too.
#pragma once

// There are no standard headers.
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;

#include "tensorflow/core/kernels/cuda/arguments.h"

#ifdef __CUDACC_RTC__
#define RF_KERNEL(name, Arguments)                                       \
  extern "C" __global__ void __launch_bounds__(rillflow::cuda::kThreads) \
      name(const __grid_constant__ Arguments arguments)
#endif

namespace rillflow::cuda {

template <typename A, typename B>
constexpr bool kIsSame = false;
template <typename A>
constexpr bool kIsSame<A, A> = true;

template <bool kCondition, typename A, typename B>
struct Choice {
  using Type = A;
};
template <typename A, typename B>
struct Choice<false, A, B> {
  using Type = B;
};
template <bool kCondition, typename A, typename B>
using Either = typename Choice<kCondition, A, B>::Type;

template <typename To, typename From>
To BitCast(From from) {
  static_assert(sizeof(To) <= sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

struct Float16 {
  uint16_t bits;
};
struct BFloat16 {
  uint16_t bits;
};
struct alignas(16) SixteenBytes {
  uint64_t halves[2];
};

template <typename T>
constexpr bool kIsHalf = kIsSame<T, Float16> || kIsSame<T, BFloat16>;
template <typename T>
constexpr bool kIsFloating = kIsHalf<T> || kIsSame<T, float> || kIsSame<T, double>;
// The type in which arithmetic on T is done.
template <typename T>
using Widened = Either<kIsHalf<T>, float, T>;

template <typename T>
T Widen(T x) {
  return x;
}
inline float Widen(BFloat16 x) { return BitCast<float>(uint32_t{x.bits} << 16); }

inline float Widen(Float16 x) {
#ifdef __CUDA_ARCH__
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
#else
  return BitCast<_Float16>(x);
#endif
}

inline Float16 ToFloat16(float x) {
#ifdef __CUDA_ARCH__
  Float16 narrow;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
  return narrow;
#else
  return BitCast<Float16>(static_cast<_Float16>(x));
#endif
}

inline BFloat16 ToBFloat16(float x) {
  const uint32_t wide = BitCast<uint32_t>(x);
  return {
      static_cast<uint16_t>((x != x ? wide | 0x400000 : wide + 0x7fff + (wide >> 16 & 1)) >> 16)};
}

// As the op Cast: a float out of an integer's range saturates, and NaN becomes zero.
template <typename To, typename From>
To Convert(From x) {
  if constexpr (kIsSame<To, From>) {
    return x;
  } else if constexpr (kIsHalf<From>) {
    return Convert<To>(Widen(x));
  } else if constexpr (kIsSame<To, Float16>) {
    return ToFloat16(static_cast<float>(x));
  } else if constexpr (kIsSame<To, BFloat16>) {
    return ToBFloat16(static_cast<float>(x));
  } else if constexpr (kIsFloating<From> && !kIsFloating<To> && !kIsSame<To, bool>) {
    constexpr bool kIsSigned = To(-1) < To(1);
    constexpr To kHighest = To(~uint64_t{0} >> (64 - 8 * sizeof(To) + kIsSigned));
    constexpr To kLowest = To(~kHighest);
    if (x >= From(kHighest)) return kHighest;
    return x > From(kLowest) ? static_cast<To>(x) : x == x ? kLowest : To(0);
  } else {
    return static_cast<To>(x);
  }
}

template <typename Arguments>
Arguments ArgumentsOf(void (*body)(const Arguments&));

inline int64_t FirstItem() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }
inline int64_t ItemStep() { return int64_t{gridDim.x} * kThreads; }

// Combines the values of `lanes` threads that lie `stride` apart, in a fixed order, and gives each
// the result. `lane` is this thread's place among them. The whole block must call it.
template <typename T, typename Combine>
T CombineLanes(T value, int lane, int lanes, int stride, Combine combine) {
  __shared__ T values[kThreads];
  if (lanes == 1) return value;
  const int self = threadIdx.x;
  values[self] = value;
  __syncthreads();
  for (int half = lanes / 2; half > 0; half /= 2) {
    if (lane < half) values[self] = value = combine(value, values[self + half * stride]);
    __syncthreads();
  }
  value = values[self - lane * stride];
  __syncthreads();
  return value;
}

}  // namespace rillflow::cuda
