#include "tensorflow/core/kernels/cpu/sparse/row_sums.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/movement/indexed_rows.h"
#include "tensorflow/core/kernels/cpu/sparse/coordinates.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

constexpr int64_t kTile = 512;
// Adding the terms in blocks keeps long sums accurate.
constexpr int64_t kBlock = 128;
constexpr int64_t kLookAhead = 6;

// Unsigned sums wrap around, where signed ones would be undefined.
template <typename T>
using Total = std::conditional_t<std::is_integral_v<T>, uint64_t, Widened<T>>;

// Some columns of one output row.
struct RowPart {
  const RowTerms& terms;
  // Its terms.
  int64_t begin, end;
  int64_t stride, width;
  const void* source;
  void* output;
};

template <typename T>
void AddBlock(const RowPart& part, int64_t begin, int64_t end, Total<T>* __restrict sums) {
  const auto row = [&](int64_t i) {
    return static_cast<const T*>(part.source) + part.terms.picks[i] * part.stride;
  };
  const auto weight = [&](int64_t i) -> Total<T> {
    return part.terms.weights ? part.terms.weights.data<Widened<T>>()[i] : Widened<T>(1);
  };
  const int64_t width = part.width, count = part.terms.picks.size();
  if (width == 1) {
    Total<T> sum{};
    for (int64_t i = begin; i < end; ++i) sum += weight(i) * Total<T>(*row(i));
    *sums = sum;
    return;
  }
  std::fill_n(sums, width, Total<T>{});
  int64_t i = begin;
  // Two terms at a time halve the traffic to the sums.
  for (; i + 1 < end; i += 2) {
    if (i + kLookAhead + 1 < count) {
      __builtin_prefetch(row(i + kLookAhead));
      __builtin_prefetch(row(i + kLookAhead + 1));
    }
    const T *first = row(i), *second = row(i + 1);
    const Total<T> a = weight(i), b = weight(i + 1);
    for (int64_t c = 0; c < width; ++c) sums[c] += a * Total<T>(first[c]) + b * Total<T>(second[c]);
  }
  if (i < end) {
    const T* last = row(i);
    const Total<T> a = weight(i);
    for (int64_t c = 0; c < width; ++c) sums[c] += a * Total<T>(last[c]);
  }
}

template <typename T>
void SumPart(const RowPart& part) {
  Total<T> totals[kTile], sums[kTile];
  AddBlock<T>(part, part.begin, std::min(part.begin + kBlock, part.end), totals);
  for (int64_t i = part.begin + kBlock; i < part.end; i += kBlock) {
    AddBlock<T>(part, i, std::min(i + kBlock, part.end), sums);
    for (int64_t c = 0; c < part.width; ++c) totals[c] += sums[c];
  }
  if constexpr (std::is_floating_point_v<Total<T>>) {
    if (part.terms.divisor != Divisor::kNone && part.end > part.begin) {
      const double count = part.end - part.begin;
      const Total<T> divisor = part.terms.divisor == Divisor::kCount ? count : std::sqrt(count);
      for (int64_t c = 0; c < part.width; ++c) totals[c] /= divisor;
    }
  }
  for (int64_t c = 0; c < part.width; ++c) static_cast<T*>(part.output)[c] = T(totals[c]);
}

}  // namespace

void SumRows(const Tensor& source, const RowTerms& terms, const Tensor& output) {
  if (output.size() == 0) return;
  const auto sum = VisitDType<kNumeric>(output.dtype(), []<typename T>() {
    // Wrapping arithmetic has the same bits with or without a sign.
    if constexpr (std::is_integral_v<T>) {
      return SumPart<std::make_unsigned_t<T>>;
    } else {
      return SumPart<T>;
    }
  });
  const int64_t rows = output.dim(0), width = output.size() / rows, count = terms.targets.size();
  Positions starts(rows + 1), picks;
  RowTerms sorted = terms;
  if (std::ranges::is_sorted(terms.targets)) {
    for (int64_t i = 0; i < count; ++i) starts[terms.targets[i] + 1] = i + 1;
    for (int64_t row = 0; row < rows; ++row)
      starts[row + 1] = std::max(starts[row + 1], starts[row]);
  } else {
    for (int64_t target : terms.targets) ++starts[target + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Positions next = starts;
    const Tensor places(DType::kInt64, {count});
    picks.resize(count);
    for (int64_t i = 0; i < count; ++i) {
      picks[places.mutable_data<int64_t>()[i] = next[terms.targets[i]]++] = terms.picks[i];
    }
    sorted.picks = picks;
    if (terms.weights) {
      sorted.weights = Tensor(terms.weights.dtype(), {count});
      ScatterRows(terms.weights, places, nullptr, count, sorted.weights);
    }
  }
  const int64_t tiles = (width + kTile - 1) / kTile, bytes = DTypeSize(output.dtype());
  const int64_t grain = GrainForCost((count / rows + 1) * (std::min(width, kTile) + 8));
  ParallelFor(rows * tiles, grain, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t row = task / tiles, column = task % tiles * kTile;
      sum({sorted, starts[row], starts[row + 1], width, std::min(kTile, width - column),
           source.data<char>() + column * bytes,
           output.mutable_data<char>() + (row * width + column) * bytes});
    }
  });
}

}  // namespace rillflow
