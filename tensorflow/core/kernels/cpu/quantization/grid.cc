#include "tensorflow/core/kernels/cpu/quantization/grid.h"

#include <algorithm>
#include <array>
#include <limits>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Calls body(channel, first, last) for the stretches of [begin, end) that lie in one channel.
template <typename Body>
void ForEachRun(const Tensor& x, int axis, int64_t begin, int64_t end, const Body& body) {
  if (begin == end) return;
  if (axis < 0) return body(0, begin, end);
  const int64_t length = x.shape().Slice(axis + 1).num_elements(), channels = x.dim(axis);
  int64_t channel = begin / length % channels;
  for (int64_t last = (begin / length + 1) * length; begin < end; begin = last, last += length) {
    body(channel, begin, std::min(last, end));
    if (++channel == channels) channel = 0;
  }
}

// Without the C library, which the compiler could not vectorize.
template <Rounding kRounding, typename T>
T Round(T x) {
  if constexpr (kRounding == Rounding::kNone) return x;
  constexpr T kWhole = 1 / std::numeric_limits<T>::epsilon();
  const T size = std::abs(x);
  const T even = size < kWhole ? size + kWhole - kWhole : size;
  if constexpr (kRounding == Rounding::kHalfAwayFromZero) {
    return std::copysign(size - even == T(0.5) ? even + 1 : even, x);
  }
  const T nearest = std::copysign(even, x);
  return kRounding == Rounding::kHalfUp && x - nearest == T(0.5) ? nearest + 1 : nearest;
}

template <typename T, Rounding kRounding>
void MoveRange(const Tensor& x, int axis, std::span<const Grid> grids, const Tensor& output,
               int64_t begin, int64_t end) {
  ForEachRun(x, axis, begin, end, [&](int64_t channel, int64_t first, int64_t last) {
    const Grid& grid = grids[channel];
    const T low = grid.low, high = grid.high, origin = grid.origin, scale = grid.scale;
    const T shift = grid.shift, step = grid.step, base = grid.base;
    const T* from = x.data<T>();
    T* to = output.mutable_data<T>();
    for (int64_t i = first; i < last; ++i) {
      const T clamped = std::min(std::max(from[i], low), high);
      to[i] = Round<kRounding>((clamped - origin) * scale - shift) * step + base;
    }
  });
}

}  // namespace

void MoveToGrid(const Tensor& x, int axis, std::span<const Grid> grids, Rounding rounding,
                const Tensor& output) {
  VisitDType<kFullFloats>(x.dtype(), [&]<typename T>() {
    using enum Rounding;
    constexpr std::array kMovers = {MoveRange<T, kNone>, MoveRange<T, kHalfToEven>,
                                    MoveRange<T, kHalfUp>, MoveRange<T, kHalfAwayFromZero>};
    ParallelFor(x.size(), GrainForCost(4), [&](int64_t begin, int64_t end) {
      kMovers[static_cast<int>(rounding)](x, axis, grids, output, begin, end);
    });
  });
}

void FindExtremes(const Tensor& x, int axis, std::span<Grid> grids) {
  for (Grid& grid : grids) grid.low = INFINITY, grid.high = -INFINITY;
  VisitDType<kFullFloats>(x.dtype(), [&]<typename T>() {
    ForEachRun(x, axis, 0, x.size(), [&](int64_t channel, int64_t first, int64_t last) {
      T low = grids[channel].low, high = grids[channel].high;
      for (int64_t i = first; i < last; ++i) {
        low = std::min(low, x.data<T>()[i]);
        high = std::max(high, x.data<T>()[i]);
      }
      grids[channel].low = low, grids[channel].high = high;
    });
  });
}

void PassWithinGrid(const Tensor& gradient, const Tensor& x, int axis, std::span<const Grid> grids,
                    const Tensor& passed, double* below, double* above) {
  std::fill_n(below, grids.size(), 0);
  std::fill_n(above, grids.size(), 0);
  VisitDType<kFullFloats>(x.dtype(), [&]<typename T>() {
    ForEachRun(x, axis, 0, x.size(), [&](int64_t channel, int64_t first, int64_t last) {
      const T low = grids[channel].low, high = grids[channel].high;
      const T *values = x.data<T>(), *from = gradient.data<T>();
      T* to = passed.mutable_data<T>();
      double under = 0, over = 0;
      for (int64_t i = first; i < last; ++i) {
        const T value = values[i], part = from[i];
        under += value < low ? part : 0;
        over += value > high ? part : 0;
        to[i] = (value >= low) & (value <= high) ? part : 0;
      }
      below[channel] += under, above[channel] += over;
    });
  });
}

}  // namespace rillflow
