// Loops over the channels of a pixel. Included once per SIMD target, hence the unusual guard.
#if defined(TENSORFLOW_CORE_KERNELS_CPU_NN_VECTORS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSORFLOW_CORE_KERNELS_CPU_NN_VECTORS_INL_H_
#undef TENSORFLOW_CORE_KERNELS_CPU_NN_VECTORS_INL_H_
#else
#define TENSORFLOW_CORE_KERNELS_CPU_NN_VECTORS_INL_H_
#endif

#include <cstdint>

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/nn/windows.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Covers [0, count) with calls of body(d, i), each for the Lanes(d) elements from i on. The tail
// takes narrower vectors, because masked stores are slow on AMD's AVX2.
template <typename T, typename Body>
HWY_INLINE void ForEachVector(int64_t count, const Body& body) {
  constexpr int64_t kWide = HWY_MAX_LANES_D(hn::ScalableTag<T>);
  constexpr int64_t kNarrow = 16 / sizeof(T);
  int64_t i = 0;
  for (; i + kWide <= count; i += kWide) body(hn::ScalableTag<T>(), i);
  if constexpr (kNarrow < kWide) {
    for (; i + kNarrow <= count; i += kNarrow) body(hn::CappedTag<T, kNarrow>(), i);
  }
  for (; i < count; ++i) body(hn::CappedTag<T, 1>(), i);
}

// Calls body(d, source, target) with the offsets of each vector of each pixel.
template <typename T, typename Body>
HWY_INLINE void ForEachPixelVector(const PixelRun& run, const Body& body) {
  for (int64_t pixel = 0; pixel < run.pixels; ++pixel) {
    const int64_t source = pixel * run.source_step;
    const int64_t target = run.target + pixel * run.target_step;
    ForEachVector<T>(run.channels,
                     [&](auto d, int64_t i) HWY_ATTR { body(d, source + i, target + i); });
  }
}

}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
