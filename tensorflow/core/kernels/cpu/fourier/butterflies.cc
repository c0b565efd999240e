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

// Joins 16 bytes from the line of each lane that begins a 16-byte block.
template <class D, typename T>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const T* const* lines, int64_t at) {
  if constexpr (HWY_MAX_LANES_D(D) * sizeof(T) <= 16) {
    return hn::LoadU(d, lines[0] + at);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadBlocks(half, lines + hn::Lanes(half), at),
                       LoadBlocks(half, lines, at));
  }
}

template <class D, typename T>
HWY_INLINE void StoreBlocks(D d, hn::Vec<D> x, T* const* lines, int64_t at) {
  if constexpr (HWY_MAX_LANES_D(D) * sizeof(T) <= 16) {
    hn::StoreU(x, d, lines[0] + at);
  } else {
    const hn::Half<D> half;
    StoreBlocks(half, hn::LowerHalf(half, x), lines, at);
    StoreBlocks(half, hn::UpperHalf(half, x), lines + hn::Lanes(half), at);
  }
}

// Transposes the square matrices that the vectors' 16-byte blocks form.
template <class D>
HWY_INLINE void TransposeBlocks(D d, hn::Vec<D> (&x)[2]) {
  const auto lower = hn::InterleaveLower(d, x[0], x[1]);
  x[1] = hn::InterleaveUpper(d, x[0], x[1]), x[0] = lower;
}

template <class D>
HWY_INLINE void TransposeBlocks(D d, hn::Vec<D> (&x)[4]) {
  const auto a = hn::InterleaveLower(d, x[0], x[2]), b = hn::InterleaveUpper(d, x[0], x[2]);
  const auto c = hn::InterleaveLower(d, x[1], x[3]), e = hn::InterleaveUpper(d, x[1], x[3]);
  x[0] = hn::InterleaveLower(d, a, c), x[1] = hn::InterleaveUpper(d, a, c);
  x[2] = hn::InterleaveLower(d, b, e), x[3] = hn::InterleaveUpper(d, b, e);
}

// The lines that share the lanes of bundles. The inverse is the forward transform with the real
// and imaginary parts exchanged, which happens here.
template <typename T, typename Pointer>
class LineGroup {
 public:
  // Spare lanes repeat the last line.
  LineGroup(const LineTransform<T>& job, Pointer data, const LineLayout& layout, int64_t first,
            int64_t end)
      : length_(job.length), step_(2 * layout.element_step), is_inverse_(job.is_inverse) {
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      lines_[lane] = data + 2 * layout.start(std::min(first + lane, end - 1));
      are_adjacent_ &= lines_[lane] == lines_[0] + 2 * lane;
    }
    in_blocks_ = !are_adjacent_ && (step_ == 2 || kSide == 2) ? length_ & -(kSide / 2) : 0;
  }

  HWY_INLINE void Read(Bundle<T>* HWY_RESTRICT bundles) const {
    const auto put = [&](int64_t k, Vector re, Vector im)
                         HWY_ATTR { bundles[k] = {is_inverse_ ? im : re, is_inverse_ ? re : im}; };
    for (int64_t k = 0; k < in_blocks_; k += kSide / 2) {
      Vector x[kSide];
#pragma GCC unroll 4
      for (int j = 0; j < kSide; ++j) x[j] = LoadBlocks(d, lines_ + j, k * step_);
      TransposeBlocks(d, x);
#pragma GCC unroll 2
      for (int j = 0; j < kSide; j += 2) put(k + j / 2, x[j], x[j + 1]);
    }
    HWY_ALIGN T pairs[2 * kLanes];
    for (int64_t k = in_blocks_; k < length_; ++k) {
      for (int64_t lane = 0; !are_adjacent_ && lane < kLanes; ++lane)
        hwy::CopyBytes<2 * sizeof(T)>(lines_[lane] + k * step_, pairs + 2 * lane);
      PrefetchAfter(k);
      Vector re, im;
      hn::LoadInterleaved2(d, are_adjacent_ ? lines_[0] + k * step_ : pairs, re, im);
      put(k, re, im);
    }
  }

  HWY_INLINE void Write(const Bundle<T>* HWY_RESTRICT bundles, T scale) const {
    const auto get = [&](int64_t k, Vector& re, Vector& im) HWY_ATTR {
      re = hn::Mul(is_inverse_ ? bundles[k].im : bundles[k].re, hn::Set(d, scale));
      im = hn::Mul(is_inverse_ ? bundles[k].re : bundles[k].im, hn::Set(d, scale));
    };
    for (int64_t k = 0; k < in_blocks_; k += kSide / 2) {
      Vector x[kSide];
#pragma GCC unroll 2
      for (int j = 0; j < kSide; j += 2) get(k + j / 2, x[j], x[j + 1]);
      TransposeBlocks(d, x);
#pragma GCC unroll 4
      for (int j = 0; j < kSide; ++j) StoreBlocks(d, x[j], lines_ + j, k * step_);
    }
    HWY_ALIGN T pairs[2 * kLanes];
    for (int64_t k = in_blocks_; k < length_; ++k) {
      PrefetchAfter(k);
      Vector re, im;
      get(k, re, im);
      hn::StoreInterleaved2(re, im, d, are_adjacent_ ? lines_[0] + k * step_ : pairs);
      for (int64_t lane = 0; !are_adjacent_ && lane < kLanes; ++lane)
        hwy::CopyBytes<2 * sizeof(T)>(pairs + 2 * lane, lines_[lane] + k * step_);
    }
  }

 private:
  static constexpr typename Bundle<T>::D d{};
  using Vector = hn::Vec<typename Bundle<T>::D>;
  static constexpr int64_t kLanes = Bundle<T>::kLanes;
  static constexpr int kSide = 16 / sizeof(T);

  // The CPU does not foresee steps of a page or more.
  HWY_INLINE void PrefetchAfter(int64_t k) const {
    const int64_t ahead = std::min(k + 8, length_ - 1) * step_;
    __builtin_prefetch(lines_[0] + ahead);
    __builtin_prefetch(lines_[kLanes - 1] + ahead);
  }

  const int64_t length_, step_;
  const bool is_inverse_;
  Pointer lines_[kLanes];
  bool are_adjacent_ = true;
  // How many elements of each line move 16 bytes at a time.
  int64_t in_blocks_;
};

template <typename T>
void TransformRange(const LineTransform<T>& job, int64_t begin, int64_t end) {
  const Scratch<Bundle<T>> buffers(2 * job.length);
  for (int64_t first = begin; first < end; first += Bundle<T>::kLanes) {
    LineGroup(job, job.input, job.input_layout, first, end).Read(buffers.data());
    const Bundle<T>* result =
        Transform(job.length, job.roots, buffers.data(), buffers.data() + job.length);
    LineGroup(job, job.output, job.output_layout, first, end).Write(result, job.scale);
  }
}

// Untangles whole vectors of bins from `k` on, with their mirror images. Returns the next k.
template <class D, typename T>
HWY_INLINE int64_t UntangleVectors(D d, int64_t k, int64_t half, const T* roots, T sign,
                                   const T* from, T* to) {
  const int64_t lanes = hn::Lanes(d);
  const auto one_half = hn::Set(d, T(0.5));
  for (; 2 * (k + lanes - 1) <= half; k += lanes) {
    const int64_t mirror = half - (k + lanes - 1);
    hn::Vec<D> a_re, a_im, b_re, b_im, cosine, sine;
    hn::LoadInterleaved2(d, from + 2 * k, a_re, a_im);
    hn::LoadInterleaved2(d, from + 2 * mirror, b_re, b_im);
    hn::LoadInterleaved2(d, roots + 2 * k, cosine, sine);
    b_re = hn::Reverse(d, b_re), b_im = hn::Reverse(d, b_im);
    const auto w_re = hn::Mul(sine, one_half), w_im = hn::Mul(cosine, hn::Set(d, -sign / 2));
    const auto even_re = hn::Mul(hn::Add(a_re, b_re), one_half);
    const auto even_im = hn::Mul(hn::Sub(a_im, b_im), one_half);
    const auto gap_re = hn::Sub(a_re, b_re), gap_im = hn::Add(a_im, b_im);
    const auto odd_re = hn::NegMulAdd(gap_im, w_im, hn::Mul(gap_re, w_re));
    const auto odd_im = hn::MulAdd(gap_re, w_im, hn::Mul(gap_im, w_re));
    hn::StoreInterleaved2(hn::Add(even_re, odd_re), hn::Add(even_im, odd_im), d, to + 2 * k);
    hn::StoreInterleaved2(hn::Reverse(d, hn::Sub(even_re, odd_re)),
                          hn::Reverse(d, hn::Sub(odd_im, even_im)), d, to + 2 * mirror);
  }
  return k;
}

template <typename T>
void UntangleLine(int64_t half, const T* roots, T sign, const T* from, T* to) {
  const int64_t rest = UntangleVectors(hn::ScalableTag<T>(), 1, half, roots, sign, from, to);
  UntangleVectors(hn::CappedTag<T, 1>(), rest, half, roots, sign, from, to);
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

template <typename T>
void Untangle(int64_t half, const T* roots, bool is_inverse, const T* from, T* to) {
  HWY_EXPORT_T(Table, UntangleLine<T>);
  HWY_DYNAMIC_DISPATCH_T(Table)(half, roots, is_inverse ? T(-1) : T(1), from, to);
}

template void Untangle(int64_t, const float*, bool, const float*, float*);
template void Untangle(int64_t, const double*, bool, const double*, double*);
template void TransformLines(const LineTransform<float>&);
template void TransformLines(const LineTransform<double>&);

}  // namespace rillflow::cpu
#endif
