#include "tensorflow/core/kernels/cpu/reduction/order.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tensorflow/core/kernels/cpu/reduction/accumulator.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// An unsigned number that orders as `x` does. The two zeros share one, and all NaNs the largest.
template <typename T>
Bits<T> OrderKey(T x) {
  using Key = Bits<T>;
  constexpr Key kSign = Key{1} << (8 * sizeof(T) - 1);
  const Key bits = std::bit_cast<Key>(x);
  if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? bits ^ kSign : bits;
  } else {
    constexpr int kFractionBits = std::is_same_v<T, Float16> ? 10
                                  : std::is_same_v<T, BFloat16>
                                      ? 7
                                      : std::numeric_limits<T>::digits - 1;
    constexpr Key kInfinity = kSign - (Key{1} << kFractionBits);
    const Key magnitude = bits & (kSign - 1), negative = -(bits >> (8 * sizeof(T) - 1));
    const Key key = kSign + (magnitude ^ negative) - negative;
    return key | -Key{magnitude > kInfinity};
  }
}

template <typename T>
bool Matches(T x, T extreme) {
  if constexpr (kIsHalf<T>) {
    return OrderKey(x) == OrderKey(extreme);
  } else {
    return (x == extreme) | (x != x);
  }
}

constexpr int64_t kTile = 1024;

template <typename T>
int64_t LocateInRow(const T* row, int64_t length, T extreme) {
  // A test of a whole chunk has no branches, so the compiler vectorizes it.
  constexpr int kChunk = 32;
  int64_t start = 0;
  for (; start + kChunk < length; start += kChunk) {
    Bits<T> any = 0;
    for (int i = 0; i < kChunk; ++i) any |= -Bits<T>{Matches(row[start + i], extreme)};
    if (any) break;
  }
  uint32_t matches = 0;
  for (int i = std::min<int64_t>(kChunk, length - start) - 1; i >= 0; --i) {
    matches = 2 * matches + Matches(row[start + i], extreme);
  }
  return start + std::countr_zero(matches);
}

// Finds each of `count` extremes in its column or, if `stride` is 1, in its row.
template <typename T>
void Locate(const void* input, const void* found, int64_t length, int64_t count, int64_t stride,
            int64_t* positions) {
  const T* elements = static_cast<const T*>(input);
  const T* extremes = static_cast<const T*>(found);
  if (stride == 1) {
    for (int64_t r = 0; r < count; ++r) {
      positions[r] = LocateInRow(elements + r * length, length, extremes[r]);
    }
    return;
  }
  for (int64_t r = length - 1; r >= 0; --r) {
    for (int64_t c = 0; c < count; ++c) {
      if (Matches(elements[r * stride + c], extremes[c])) positions[c] = r;
    }
  }
}

void StorePositions(const int64_t* positions, int64_t count, const Tensor& output, int64_t start) {
  VisitDType<kIndices | DType::kInt16 | DType::kUInt16>(output.dtype(), [&]<typename T>() {
    std::copy_n(positions, count, output.mutable_data<T>() + start);
  });
}

// The largest element has the smallest rank.
struct Candidate {
  uint64_t rank;
  int64_t position;
};

constexpr auto kPrecedes = [](const Candidate& a, const Candidate& b) {
  return a.rank != b.rank ? a.rank < b.rank : a.position < b.position;
};

// Appends the elements in [begin, end) whose rank is at most `limit`, and returns the new end.
template <typename T>
Candidate* Collect(const void* row, int64_t begin, int64_t end, uint64_t limit, Candidate* next) {
  for (int64_t i = begin; i < end; ++i) {
    const Bits<T> rank = ~OrderKey(static_cast<const T*>(row)[i]);
    if (rank <= limit) *next++ = {rank, i};
  }
  return next;
}

// A stable sort on the low `bytes` bytes of the ranks. Returns the array that holds the result.
Candidate* RadixSort(Candidate* items, Candidate* spare, int64_t count, int bytes) {
  for (int shift = 0; shift < 8 * bytes; shift += 8) {
    int64_t starts[256] = {};
    for (int64_t i = 0; i < count; ++i) ++starts[items[i].rank >> shift & 255];
    if (starts[items[0].rank >> shift & 255] == count) continue;
    for (int64_t digit = 0, start = 0; digit < 256; ++digit) {
      start += std::exchange(starts[digit], start);
    }
    for (int64_t i = 0; i < count; ++i) spare[starts[items[i].rank >> shift & 255]++] = items[i];
    std::swap(items, spare);
  }
  return items;
}

// Finds the k largest elements of rows of one length and dtype.
class Selector {
 public:
  Selector(DType dtype, int64_t length, int64_t k)
      : collect_(VisitDType<kReal>(dtype, []<typename T>() { return &Collect<T>; })),
        element_size_(DTypeSize(dtype)),
        length_(length),
        k_(k),
        sorts_all_(length >= 64 && k > length / 16),
        candidates_(sorts_all_ ? 2 * length : 2 * k + 2 * kChunk) {}

  const Candidate* Select(const void* row) {
    Candidate* const first = candidates_.data();
    uint64_t limit = UINT64_MAX;
    if (sorts_all_) {
      return RadixSort(first, collect_(row, 0, length_, limit, first), length_, element_size_);
    }
    // Whenever the list has doubled it is cut to the best k, and only better ones join it.
    Candidate* last = first;
    for (int64_t i = 0; i < length_; i += kChunk) {
      last = collect_(row, i, std::min(i + kChunk, length_), limit, last);
      if (last - first < 2 * k_ + kChunk / 2) continue;
      std::nth_element(first, first + k_ - 1, last, kPrecedes);
      last = first + k_;
      if (last[-1].rank == 0) break;
      limit = last[-1].rank - 1;
    }
    if (last - first > k_) std::nth_element(first, first + k_ - 1, last, kPrecedes);
    std::sort(first, first + k_, kPrecedes);
    return first;
  }

 private:
  static constexpr int64_t kChunk = 32;

  decltype(&Collect<float>) collect_;
  int element_size_;
  int64_t length_, k_;
  bool sorts_all_;
  Scratch<Candidate> candidates_;
};

}  // namespace

void FindExtremes(Reducer reducer, const Tensor& input, AxisView view, const Tensor& positions) {
  if (positions.size() == 0) return;
  const int64_t element_size = DTypeSize(input.dtype());
  const Scratch<char> extremes(ArrayBytes(positions.size(), element_size));
  Reduce(reducer, input.dtype(), input.data(), view, extremes.data());

  const auto locate = VisitDType<kReal | kQuantized | DType::kBool>(
      input.dtype(), []<typename T>() { return &Locate<T>; });
  // Neighbouring columns share cache lines, so a thread takes many at once.
  const int64_t grain =
      std::max(GrainForCost(2 * view.length + 32), std::min<int64_t>(view.inner, 256));
  ParallelFor(positions.size(), grain, [&](int64_t begin, int64_t end) {
    int64_t found[kTile];
    for (int64_t start = begin; start < end; start += kTile) {
      const int64_t stop = std::min(end, start + kTile);
      std::fill_n(found, stop - start, 0);
      for (int64_t i = start, width; i < stop; i += width) {
        const int64_t column = i % view.inner;
        width = view.inner == 1 ? stop - i : std::min(view.inner - column, stop - i);
        locate(input.data<char>() + ((i - column) * view.length + column) * element_size,
               &extremes[i * element_size], view.length, width, view.inner, found + (i - start));
      }
      StorePositions(found, stop - start, positions, start);
    }
  });
}

void TopK(const Tensor& input, const Tensor& values, const Tensor& positions) {
  if (values.size() == 0) return;
  const int64_t length = input.dim(-1), k = values.dim(-1), size = DTypeSize(input.dtype());
  if (k == 1) {
    const AxisView rows{values.size(), length, 1};
    FindExtremes(Reducer::kMax, input, rows, positions);
    return VisitDType<kReal>(input.dtype(), [&]<typename T>() {
      for (int64_t r = 0; r < rows.outer; ++r) {
        values.mutable_data<T>()[r] = input.data<T>()[r * length + positions.IntAt(r)];
      }
    });
  }
  ParallelFor(values.size() / k, GrainForCost(4 * length + 64 * k),
              [&](int64_t begin, int64_t end) {
                Selector selector(input.dtype(), length, k);
                const Scratch<int64_t> found(k);
                for (int64_t r = begin; r < end; ++r) {
                  const char* row = input.data<char>() + r * length * size;
                  const Candidate* best = selector.Select(row);
                  for (int64_t i = 0; i < k; ++i) found[i] = best[i].position;
                  StorePositions(found.data(), k, positions, r * k);
                  VisitDType<kReal>(input.dtype(), [&]<typename T>() {
                    T* results = values.mutable_data<T>() + r * k;
                    for (int64_t i = 0; i < k; ++i)
                      results[i] = reinterpret_cast<const T*>(row)[found[i]];
                  });
                }
              });
}

void InTopK(const Tensor& scores, const Tensor& targets, int64_t k, bool* output) {
  if (targets.size() == 0) return;  // The classes may then be any number.
  const int64_t classes = scores.dim(1);
  ParallelFor(targets.size(), GrainForCost(2 * classes + 16), [&](int64_t begin, int64_t end) {
    for (int64_t r = begin; r < end; ++r) {
      const float* row = scores.data<float>() + r * classes;
      const int64_t target = targets.IntAt(r);
      output[r] = false;
      if (target < 0 || target >= classes) continue;
      int64_t better = 0;
      int finite = 1;
      for (int64_t c = 0; c < classes; ++c) {
        better += row[c] > row[target];
        finite &= std::abs(row[c]) <= std::numeric_limits<float>::max();
      }
      output[r] = finite && better < k;
    }
  });
}

}  // namespace rillflow
