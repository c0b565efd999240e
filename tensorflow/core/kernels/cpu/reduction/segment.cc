#include "tensorflow/core/kernels/cpu/reduction/segment.h"

#include <algorithm>
#include <cfloat>

#include "tensorflow/core/kernels/cpu/reduction/accumulator.h"
#include "tensorflow/core/kernels/cpu/reduction/half_precision.h"
#include "tensorflow/core/kernels/cpu/reduction/loops.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

constexpr int64_t kTile = 512;
constexpr int64_t kShortRow = 8;

// The loops of one reducer and dtype.
struct SegmentLoops {
  // Reduces up to kTile columns of the `count` rows that `rows` lists.
  void (*gather)(const void* data, const int64_t* rows, int64_t count, int64_t width,
                 int64_t stride, void* output);
  // Reduces short rows, for which listing each segment's rows would be most of the work.
  void (*scatter)(const void* data, IntSpan ids, IntSpan counts, int64_t width, void* output);
  // `largest` is the largest finite number of the result's dtype.
  void (*fill)(EmptySegment empty, double largest, int64_t count, void* output);
};

template <typename A>
void Gather(const void* data, const int64_t* rows, int64_t count, int64_t width, int64_t stride,
            void* output) {
  typename A::Partial totals[kTile];
  const auto* row = static_cast<const A::Element*>(data) + rows[0] * stride;
  for (int64_t c = 0; c < width; ++c) totals[c] = A::Prepare(row[c]);
  for (int64_t r = 1; r < count; ++r) {
    row = static_cast<const A::Element*>(data) + rows[r] * stride;
    for (int64_t c = 0; c < width; ++c) totals[c] = A::Combine(totals[c], A::Prepare(row[c]));
  }
  auto* results = static_cast<A::Element*>(output);
  for (int64_t c = 0; c < width; ++c) results[c] = A::Finish(totals[c], count);
}

template <typename A>
void Scatter(const void* data, IntSpan ids, IntSpan counts, int64_t width, void* output) {
  const Scratch<typename A::Partial> totals(counts.size() * width);
  std::fill_n(totals.data(), counts.size() * width, A::Identity());
  const auto* row = static_cast<const A::Element*>(data);
  const auto add = [&](int64_t columns) {
    for (const int64_t id : ids) {
      for (int64_t c = 0; id >= 0 && c < columns; ++c) {
        totals[id * columns + c] = A::Combine(totals[id * columns + c], A::Prepare(row[c]));
      }
      row += columns;
    }
  };
  width == 1 ? add(1) : add(width);
  for (size_t id = 0; id < counts.size(); ++id) {
    for (int64_t i = id * width; counts[id] > 0 && i < (id + 1) * width; ++i) {
      static_cast<A::Element*>(output)[i] = A::Finish(totals[i], counts[id]);
    }
  }
}

template <typename A>
void Fill(EmptySegment empty, double largest, int64_t count, void* output) {
  using T = A::Element;
  T value = ConvertElement<T>(empty == EmptySegment::kZero ? typename A::Partial{} : A::Identity());
  if constexpr (A::kOrders && !A::kIsInteger) {
    value = std::clamp<double>(value, -largest, largest);
  }
  std::fill_n(static_cast<T*>(output), count, value);
}

double LargestFinite(DType dtype) {
  if (kHalves.contains(dtype)) return dtype == DType::kFloat16 ? 0x1.ffcp15 : 0x1.fep127;
  return dtype == DType::kFloat32 ? FLT_MAX : DBL_MAX;
}

void ReduceWideSegments(Reducer reducer, const Tensor& data, const Tensor& ids, EmptySegment empty,
                        double largest, const Tensor& output) {
  const auto loops = VisitAccumulator<kFullFloats | kIntegers | kComplex, kFullFloats | kIntegers>(
      reducer, data.dtype(),
      []<typename A>() { return SegmentLoops{Gather<A>, Scatter<A>, Fill<A>}; });
  const int64_t segments = output.dim(0), count = ids.size();
  const Tensor wide = ids.dtype() == DType::kInt64 ? ids : Tensor(DType::kInt64, {count});
  int64_t* const wide_ids = wide.mutable_data<int64_t>();
  if (ids.dtype() != DType::kInt64) {
    CastElements(ids.dtype(), ids.data(), DType::kInt64, wide_ids, count);
  }
  // An empty output may have any number of segments.
  const bool counting = output.size() > 0;
  const Scratch<int64_t> counts(counting ? segments : 0);
  std::fill_n(counts.data(), counting ? segments : 0, 0);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t id = wide_ids[i];
    RF_REQUIRE(id < segments, "a segment id must be less than the number of segments, ", segments,
               ", but element ", int64_t{i}, " of segment_ids is ", int64_t{id});
    if (counting && id >= 0) ++counts[id];
  }
  if (!counting) return;

  const int64_t width = output.size() / segments;
  if (width <= kShortRow) {
    loops.fill(empty, largest, output.size(), output.mutable_data());
    loops.scatter(data.data(), IntSpan(wide_ids, count), IntSpan(counts.data(), segments), width,
                  output.mutable_data());
    return;
  }

  // A counting sort lists the rows of each segment, so that threads can take whole segments.
  const Scratch<int64_t> ends(segments), rows(count);
  for (int64_t id = 0, start = 0; id < segments; start += counts[id++]) ends[id] = start;
  for (int64_t i = 0; i < count; ++i) {
    if (wide_ids[i] >= 0) rows[ends[wide_ids[i]]++] = i;
  }
  const int64_t tiles = (width + kTile - 1) / kTile, element_size = DTypeSize(data.dtype());
  const int64_t grain = GrainForCost(2 * (count / segments + 1) * std::min(width, kTile));
  // A short run of adjacent rows is an ordinary reduction, which has SIMD loops.
  const bool has_simd = kFullFloats.contains(data.dtype()) && reducer != Reducer::kProd;
  const auto simd = has_simd ? FloatingReductionKernel(reducer, data.dtype()) : ReductionKernel{};
  ParallelFor(segments * tiles, grain, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t id = task / tiles, column = task % tiles * kTile;
      const int64_t columns = std::min(kTile, width - column);
      char* results = output.mutable_data<char>() + (id * width + column) * element_size;
      const char* elements = data.data<char>() + column * element_size;
      const int64_t length = counts[id], *listed = rows.data() + ends[id] - length;
      if (length == 0) {
        loops.fill(empty, largest, columns, results);
      } else if (has_simd && length > 1 && length <= 4 * kColumnBlock &&
                 listed[length - 1] - listed[0] == length - 1) {
        simd.from_elements.columns(elements + listed[0] * width * element_size, results, length,
                                   columns, width, /*continues=*/false);
        if (simd.finish) simd.finish(results, results, columns, length);
      } else {
        loops.gather(elements, listed, length, columns, width, results);
      }
    }
  });
}

}  // namespace

void ReduceSegments(Reducer reducer, const Tensor& data, const Tensor& ids, EmptySegment empty,
                    const Tensor& output) {
  const auto reduce = [&](const Tensor& from, const Tensor& to) {
    ReduceWideSegments(reducer, from, ids, empty, LargestFinite(data.dtype()), to);
  };
  kHalves.contains(data.dtype()) ? ComputeInFloat32(data, output, reduce) : reduce(data, output);
}

}  // namespace rillflow
