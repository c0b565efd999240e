#include "tensorflow/core/kernels/cpu/reduction/scan.h"

#include <algorithm>
#include <cmath>

#include "tensorflow/core/kernels/cpu/reduction/accumulator.h"
#include "tensorflow/core/kernels/cpu/reduction/half_precision.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

constexpr int64_t kTile = 512;

// Scans up to kTile columns of `length` rows, which are `stride` elements apart.
template <typename A>
void ScanColumns(const void* input, void* output, int64_t length, int64_t width, int64_t stride,
                 bool exclusive) {
  const auto* __restrict from = static_cast<const A::Element*>(input);
  auto* __restrict to = static_cast<A::Element*>(output);
  if (exclusive) {
    std::fill_n(to, width, A::Finish(A::Identity(), 0));
    if (--length == 0) return;
    to += stride;
  }
  if (width == 1) {
    auto total = A::Identity();
    for (int64_t r = 0; r < length; ++r) {
      total = A::Combine(total, A::Prepare(from[r * stride]));
      to[r * stride] = A::Finish(total, 0);
    }
    return;
  }
  typename A::Partial totals[kTile];
  std::fill_n(totals, width, A::Identity());
  for (int64_t r = 0; r < length; ++r) {
    for (int64_t c = 0; c < width; ++c) {
      totals[c] = A::Combine(totals[c], A::Prepare(from[r * stride + c]));
      to[r * stride + c] = A::Finish(totals[c], 0);
    }
  }
}

// The sum of exponentials is `sum` times exp(largest).
template <typename T>
struct LogSumExp {
  using Element = T;
  struct Partial {
    double largest;
    double sum;
  };

  static Partial Identity() { return {-INFINITY, 0}; }
  static double Prepare(T x) { return static_cast<Widened<T>>(x); }
  static Partial Combine(Partial total, double x) {
    if (x == total.largest) return {x, total.sum + 1};
    if (x > total.largest) return {x, total.sum * std::exp(total.largest - x) + 1};
    return {total.largest, total.sum + std::exp(x - total.largest)};
  }
  static T Finish(Partial total, int64_t) {
    return ConvertElement<T>(total.largest + std::log(total.sum));
  }
};

using ScanLoop = void (*)(const void*, void*, int64_t, int64_t, int64_t, bool);

void RunScan(ScanLoop loop, const Tensor& input, int axis, ScanOptions options,
             const Tensor& output) {
  if (input.size() == 0) return;
  const DType dtype = input.dtype();
  const AxisView view = ViewAlong(input.shape().dims(), axis);
  const int64_t tiles = (view.inner + kTile - 1) / kTile;
  const int64_t first_row = options.reverse ? view.length - 1 : 0;
  const int64_t grain = GrainForCost(4 * view.length * std::min(view.inner, kTile));
  ParallelFor(view.outer * tiles, grain, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t column = task % tiles * kTile, row = task / tiles * view.length + first_row;
      const int64_t offset = (row * view.inner + column) * DTypeSize(dtype);
      loop(input.data<char>() + offset, output.mutable_data<char>() + offset, view.length,
           std::min(kTile, view.inner - column), options.reverse ? -view.inner : view.inner,
           options.exclusive);
    }
  });
}

// Short slabs are widened a few at a time, so that they stay in the cache.
void ScanHalves(Reducer reducer, const Tensor& input, AxisView view, ScanOptions options,
                const Tensor& output) {
  constexpr int64_t kGroupSize = 1 << 14;
  const int64_t slab = view.length * view.inner;
  const int64_t group = slab <= kGroupSize ? kGroupSize / slab : view.outer;
  ParallelFor(view.outer, group, [&](int64_t begin, int64_t end) {
    for (; begin < end; begin += group) {
      const Shape shape = {std::min(group, end - begin), view.length, view.inner};
      ComputeInFloat32(
          input.View(begin * slab, shape), output.View(begin * slab, shape),
          [&](const Tensor& from, const Tensor& to) { Scan(reducer, from, 1, options, to); });
    }
  });
}

}  // namespace

void Scan(Reducer reducer, const Tensor& input, int axis, ScanOptions options,
          const Tensor& output) {
  if (input.size() == 0) return;
  if (kHalves.contains(input.dtype())) {
    return ScanHalves(reducer, input, ViewAlong(input.shape().dims(), axis), options, output);
  }
  const auto loop =
      VisitDType<kFullFloats | kIntegers | kComplex>(input.dtype(), [&]<typename T>() {
        return reducer == Reducer::kProd ? ScanColumns<AccumulatorFor<Reducer::kProd, T>>
                                         : ScanColumns<AccumulatorFor<Reducer::kSum, T>>;
      });
  RunScan(loop, input, axis, options, output);
}

void ScanLogSumExp(const Tensor& input, int axis, ScanOptions options, const Tensor& output) {
  const auto loop =
      VisitDType<kFloating>(input.dtype(), []<typename T>() { return ScanColumns<LogSumExp<T>>; });
  RunScan(loop, input, axis, options, output);
}

}  // namespace rillflow
