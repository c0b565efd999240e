#include "tensorflow/core/kernels/cpu/fourier/butterflies.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/fourier/butterflies.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// One element of each line.
template <typename T>
struct Bundle {
  using D = hn::ScalableTag<T>;
  static constexpr int64_t kLanes = HWY_MAX_LANES_D(D);
  hn::Vec<D> re, im;

  HWY_INLINE Bundle Plus(const Bundle& x) const { return {hn::Add(re, x.re), hn::Add(im, x.im)}; }
  HWY_INLINE Bundle Minus(const Bundle& x) const { return {hn::Sub(re, x.re), hn::Sub(im, x.im)}; }
  HWY_INLINE Bundle PlusI(const Bundle& x) const { return {hn::Sub(re, x.im), hn::Add(im, x.re)}; }
  HWY_INLINE Bundle MinusI(const Bundle& x) const { return {hn::Add(re, x.im), hn::Sub(im, x.re)}; }
  HWY_INLINE Bundle PlusScaled(const Bundle& x, T factor) const {
    return {hn::MulAdd(x.re, hn::Set(D(), factor), re), hn::MulAdd(x.im, hn::Set(D(), factor), im)};
  }
  HWY_INLINE Bundle Times(const T* root) const {
    const auto c = hn::Set(D(), root[0]), s = hn::Set(D(), root[1]);
    return {hn::NegMulAdd(im, s, hn::Mul(re, c)), hn::MulAdd(re, s, hn::Mul(im, c))};
  }
};

// One pass over `stride` interleaved transforms of length radix * count. kRadix is zero for an odd
// radix that has no code of its own.
template <int kRadix, typename T>
void Pass(int64_t any_radix, int64_t count, int64_t stride, const T* HWY_RESTRICT roots,
          const Bundle<T>* HWY_RESTRICT from, Bundle<T>* HWY_RESTRICT to) {
  const int64_t radix = kRadix ? kRadix : any_radix, apart = count * stride;
  for (int64_t p = 0; p < count; ++p) {
    for (int64_t q = 0; q < stride; ++q) {
      const Bundle<T>* x = from + q + stride * p;
      const auto put = [&](int64_t k, const Bundle<T>& y) HWY_ATTR {
        to[q + stride * (radix * p + k)] = k && p ? y.Times(roots + 2 * p * k * stride) : y;
      };
      if constexpr (kRadix == 2) {
        put(0, x[0].Plus(x[apart]));
        put(1, x[0].Minus(x[apart]));
      } else if constexpr (kRadix == 4) {
        const Bundle<T> a = x[0].Plus(x[2 * apart]), b = x[0].Minus(x[2 * apart]);
        const Bundle<T> c = x[apart].Plus(x[3 * apart]), d = x[apart].Minus(x[3 * apart]);
        put(0, a.Plus(c));
        put(1, b.MinusI(d));
        put(2, a.Minus(c));
        put(3, b.PlusI(d));
      } else {
        constexpr int kMostPairs = (kRadix ? kRadix : kLargestRadix) / 2;
        Bundle<T> sums[kMostPairs + 1], differences[kMostPairs + 1], total = x[0];
        for (int64_t j = 1; j <= radix / 2; ++j) {
          sums[j] = x[j * apart].Plus(x[(radix - j) * apart]);
          differences[j] = x[j * apart].Minus(x[(radix - j) * apart]);
          total = total.Plus(sums[j]);
        }
        put(0, total);
        for (int64_t k = 1; k <= radix / 2; ++k) {
          const auto zero = hn::Zero(typename Bundle<T>::D());
          Bundle<T> even = x[0], odd = {zero, zero};
          for (int64_t j = 1, turn = k; j <= radix / 2; ++j) {
            even = even.PlusScaled(sums[j], roots[2 * turn * apart]);
            odd = odd.PlusScaled(differences[j], roots[2 * turn * apart + 1]);
            turn += turn + k < radix ? k : k - radix;
          }
          put(k, even.PlusI(odd));
          put(radix - k, even.MinusI(odd));
        }
      }
    }
  }
}

// Returns whichever of the two buffers holds the result.
template <typename T>
Bundle<T>* Transform(int64_t length, const T* roots, Bundle<T>* from, Bundle<T>* to) {
  for (int64_t stride = 1; length > 1; std::swap(from, to)) {
    int64_t radix = length % 4 == 0 ? 4 : 2;
    while (length % radix) ++radix;
    length /= radix;
    auto* const pass = radix == 4   ? Pass<4, T>
                       : radix == 2 ? Pass<2, T>
                       : radix == 3 ? Pass<3, T>
                       : radix == 5 ? Pass<5, T>
                                    : Pass<0, T>;
    pass(radix, length, stride, roots, from, to);
    stride *= radix;
  }
  return from;
}

// The inverse is the forward transform with the real and imaginary parts exchanged.
template <typename T>
void TransformRange(const LineTransform<T>& job, int64_t begin, int64_t end) {
  constexpr int64_t kLanes = Bundle<T>::kLanes;
  const typename Bundle<T>::D d;
  const int64_t n = job.length;
  const int re = job.is_inverse, im = !job.is_inverse;
  const Scratch<Bundle<T>> buffers(2 * n);
  for (int64_t first = begin; first < end; first += kLanes) {
    // Spare lanes repeat the last line.
    const T* sources[kLanes];
    T* targets[kLanes];
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      const int64_t line = std::min(first + lane, end - 1);
      sources[lane] = job.input + 2 * job.input_layout.start(line);
      targets[lane] = job.output + 2 * job.output_layout.start(line);
    }
    const auto are_adjacent = [](const auto& starts) {
      return std::ranges::adjacent_find(starts, [](auto a, auto b) { return b != a + 2; }) ==
             std::end(starts);
    };
    const bool reads_vectors = are_adjacent(sources), writes_vectors = are_adjacent(targets);
    HWY_ALIGN T pairs[2 * kLanes];
    for (int64_t k = 0, at = 0; k < n; ++k, at += 2 * job.input_layout.element_step) {
      if (!reads_vectors) {
        for (int64_t lane = 0; lane < kLanes; ++lane)
          hwy::CopyBytes<2 * sizeof(T)>(sources[lane] + at, pairs + 2 * lane);
      }
      hn::Vec<decltype(d)> parts[2];
      hn::LoadInterleaved2(d, reads_vectors ? sources[0] + at : pairs, parts[0], parts[1]);
      buffers[k] = {parts[re], parts[im]};
    }
    const Bundle<T>* result = Transform(n, job.roots, buffers.data(), buffers.data() + n);
    const auto scale = hn::Set(d, job.scale);
    for (int64_t k = 0, at = 0; k < n; ++k, at += 2 * job.output_layout.element_step) {
      const hn::Vec<decltype(d)> parts[] = {hn::Mul(result[k].re, scale),
                                            hn::Mul(result[k].im, scale)};
      hn::StoreInterleaved2(parts[re], parts[im], d, writes_vectors ? targets[0] + at : pairs);
      if (!writes_vectors) {
        for (int64_t lane = 0; lane < kLanes; ++lane)
          hwy::CopyBytes<2 * sizeof(T)>(pairs + 2 * lane, targets[lane] + at);
      }
    }
  }
}

}  // namespace
}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::cpu {

template <typename T>
void TransformLines(const LineTransform<T>& transform) {
  constexpr int64_t kMostLanes = 16;
  HWY_EXPORT_T(Table, TransformRange<T>);
  const auto range = HWY_DYNAMIC_DISPATCH_T(Table);
  ParallelFor(transform.lines, kMostLanes * GrainForCost(kMostLanes * 8 * transform.length),
              [&](int64_t begin, int64_t end) { range(transform, begin, end); });
}

template void TransformLines(const LineTransform<float>&);
template void TransformLines(const LineTransform<double>&);

}  // namespace rillflow::cpu
#endif
