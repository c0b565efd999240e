#include "tensorflow/core/kernels/cpu/nn/softmax.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/nn/softmax.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/nn/vectors-inl.h"
#include "tensorflow/core/kernels/cpu/simd/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {
namespace {

using ::rillflow::HWY_NAMESPACE::Exp;
using ::rillflow::HWY_NAMESPACE::Log;

template <typename T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

// It may miss a NaN, which reaches every result through the row's sum all the same.
template <typename T>
HWY_INLINE T RowMaximum(const T* row, int64_t count) {
  const hn::ScalableTag<T> d;
  const int64_t lanes = hn::Lanes(d);
  auto even = hn::LoadNOr(hn::Set(d, -kInfinity<T>), d, row, count);
  if (count > lanes) {
    auto odd = hn::LoadU(d, row + count - lanes);
    for (int64_t i = lanes; i + lanes < count; i += 2 * lanes) {
      even = hn::Max(even, hn::LoadU(d, row + i));
      odd = hn::Max(odd, hn::LoadU(d, row + std::min(i + lanes, count - lanes)));
    }
    even = hn::Max(even, odd);
  }
  return hn::ReduceMax(d, even);
}

// Sums term(d, load) over [0, count), where load(array) reads the current vector of an array, with
// zeros past the end. Long rows are summed by blocks, to keep the rounding error small.
template <typename T, typename Term>
HWY_INLINE T RowSum(int64_t count, const Term& term) {
  constexpr int64_t kBlock = 256;
  const hn::ScalableTag<T> d;
  const int64_t lanes = hn::Lanes(d);
  double total = 0;
  for (int64_t i = 0; i < count;) {
    const int64_t end = std::min(count, i + kBlock);
    auto sum = hn::Zero(d);
    for (; i + lanes <= end; i += lanes) {
      sum = hn::Add(sum, term(d, [&](const T* row) HWY_ATTR { return hn::LoadU(d, row + i); }));
    }
    if (i < end) {
      const auto load = [&](const T* row) HWY_ATTR { return hn::LoadN(d, row + i, end - i); };
      sum = hn::Add(sum, term(d, load));
      i = end;
    }
    total += hn::ReduceSum(d, sum);
  }
  return total;
}

template <typename T>
HWY_INLINE T SumOf(const T* row, int64_t count) {
  return RowSum<T>(count, [&](auto, const auto& load) HWY_ATTR { return load(row); });
}

template <typename T>
HWY_INLINE void Subtract(const T* row, int64_t count, T amount, T* result) {
  ForEachVector<T>(count, [&](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Sub(hn::LoadU(d, row + i), hn::Set(d, amount)), d, result + i);
  });
}

template <typename T>
HWY_INLINE void Scale(T* row, int64_t count, T factor) {
  ForEachVector<T>(count, [&](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, row + i), hn::Set(d, factor)), d, row + i);
  });
}

template <typename T, typename Function>
HWY_INLINE void Map(const T* from, int64_t count, T* to, const Function& function) {
  const hn::ScalableTag<T> d;
  const int64_t lanes = hn::Lanes(d);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(function(d, hn::LoadU(d, from + i)), d, to + i);
  }
  if (i < count) hn::StoreN(function(d, hn::LoadN(d, from + i, count - i)), d, to + i, count - i);
}

// Some rows that fit in the cache together. Exponentials and logarithms run over all of them at
// once, so short rows fill the vectors as well as long ones do.
template <typename T>
struct Block {
  static constexpr int64_t kMostRows = 128;
  static int64_t RowsFor(int64_t classes) {
    return std::clamp<int64_t>(2048 / std::max<int64_t>(classes, 1), 1, kMostRows);
  }

  // Subtracts from each row its maximum.
  HWY_NOINLINE void Shift(const T* logits, T* shifted) const {
    for (int64_t row = 0; row < rows; ++row, logits += classes, shifted += classes) {
      const T maximum = RowMaximum(logits, classes);
      if (HWY_UNLIKELY(maximum == kInfinity<T>) &&
          std::count(logits, logits + classes, maximum) == 1) {
        std::transform(logits, logits + classes, shifted,
                       [=](T logit) { return logit == maximum ? T{0} : logit - maximum; });
      } else {
        Subtract(logits, classes, maximum, shifted);
      }
    }
  }

  // Also fills `sums`.
  HWY_NOINLINE void Exponentiate(const T* shifted, T* powers) {
    Map(shifted, rows * classes, powers, [](auto d, auto x) HWY_ATTR { return Exp(d, x); });
    for (int64_t row = 0; row < rows; ++row) sums[row] = SumOf(powers + row * classes, classes);
  }

  HWY_NOINLINE void LogOfSums(T* logarithms) const {
    Map(sums, rows, logarithms, [](auto d, auto x) HWY_ATTR { return Log(d, x); });
  }

  int64_t rows;
  int64_t classes;
  T sums[kMostRows];
};

// Calls body(block, first_row) over the rows [begin, end).
template <typename T, typename Body>
HWY_INLINE void ForEachBlock(int64_t begin, int64_t end, int64_t classes, const Body& body) {
  Block<T> block;
  block.classes = classes;
  for (int64_t first = begin; first < end; first += block.rows) {
    block.rows = std::min(end - first, Block<T>::RowsFor(classes));
    body(block, first);
  }
}

template <typename T>
void SoftmaxRows(int64_t begin, int64_t end, int64_t classes, const T* logits, T* output) {
  ForEachBlock<T>(begin, end, classes, [&](Block<T>& block, int64_t first) HWY_ATTR {
    T* values = output + first * classes;
    block.Shift(logits + first * classes, values);
    block.Exponentiate(values, values);
    for (int64_t row = 0; row < block.rows; ++row) {
      Scale(values + row * classes, classes, 1 / block.sums[row]);
    }
  });
}

template <typename T>
void LogSoftmaxRows(int64_t begin, int64_t end, int64_t classes, const T* logits, T* output) {
  Scratch<T> powers(Block<T>::RowsFor(classes) * classes);
  ForEachBlock<T>(begin, end, classes, [&](Block<T>& block, int64_t first) HWY_ATTR {
    T* values = output + first * classes;
    block.Shift(logits + first * classes, values);
    block.Exponentiate(values, powers.data());
    block.LogOfSums(block.sums);
    for (int64_t row = 0; row < block.rows; ++row, values += classes) {
      Subtract(values, classes, block.sums[row], values);
    }
  });
}

template <typename T>
void CrossEntropyRows(int64_t begin, int64_t end, int64_t classes, const T* logits, const T* labels,
                      T* losses, T* derivative) {
  ForEachBlock<T>(begin, end, classes, [&](Block<T>& block, int64_t first) HWY_ATTR {
    T* values = derivative + first * classes;
    const T* weights = labels + first * classes;
    T weighted_logits[Block<T>::kMostRows];
    block.Shift(logits + first * classes, values);
    for (int64_t row = 0; row < block.rows; ++row) {
      weighted_logits[row] = RowSum<T>(classes, [&](auto d, const auto& load) HWY_ATTR {
        const auto weight = load(weights + row * classes);
        return hn::IfThenZeroElse(hn::Eq(weight, hn::Zero(d)),
                                  hn::Mul(weight, load(values + row * classes)));
      });
    }
    block.Exponentiate(values, values);
    block.LogOfSums(losses + first);
    for (int64_t row = 0; row < block.rows; ++row, values += classes, weights += classes) {
      const T total_weight = SumOf(weights, classes);
      T& loss = losses[first + row];
      loss = classes == 0 ? 0 : loss * total_weight - weighted_logits[row];
      const T factor = total_weight / block.sums[row];
      ForEachVector<T>(classes, [&](auto d, int64_t i) HWY_ATTR {
        const auto share = hn::Mul(hn::LoadU(d, values + i), hn::Set(d, factor));
        hn::StoreU(hn::Sub(share, hn::LoadU(d, weights + i)), d, values + i);
      });
    }
  });
}

template <typename T>
void SparseCrossEntropyRows(int64_t begin, int64_t end, int64_t classes, const T* logits,
                            const int64_t* labels, T* losses, T* derivative) {
  ForEachBlock<T>(begin, end, classes, [&](Block<T>& block, int64_t first) HWY_ATTR {
    T* values = derivative + first * classes;
    T chosen_logits[Block<T>::kMostRows];
    block.Shift(logits + first * classes, values);
    for (int64_t row = 0; row < block.rows; ++row) {
      chosen_logits[row] = values[row * classes + labels[first + row]];
    }
    block.Exponentiate(values, values);
    block.LogOfSums(losses + first);
    for (int64_t row = 0; row < block.rows; ++row, values += classes) {
      losses[first + row] -= chosen_logits[row];
      Scale(values, classes, 1 / block.sums[row]);
      values[labels[first + row]] -= 1;
    }
  });
}

}  // namespace
}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::cpu {
namespace {

template <typename Kernel, typename... Arrays>
void ShareRows(Kernel kernel, int64_t rows, int64_t classes, Arrays... arrays) {
  constexpr int64_t kCostPerClass = 6, kCostPerRow = 100;
  ParallelFor(rows, GrainForCost(kCostPerRow + kCostPerClass * std::min<int64_t>(classes, 1 << 20)),
              [&](int64_t begin, int64_t end) { kernel(begin, end, classes, arrays...); });
}

}  // namespace

template <typename T>
void Softmax(int64_t rows, int64_t classes, const T* logits, T* probabilities) {
  HWY_EXPORT_T(Table, SoftmaxRows<T>);
  ShareRows(HWY_DYNAMIC_DISPATCH_T(Table), rows, classes, logits, probabilities);
}

template <typename T>
void LogSoftmax(int64_t rows, int64_t classes, const T* logits, T* log_probabilities) {
  HWY_EXPORT_T(Table, LogSoftmaxRows<T>);
  ShareRows(HWY_DYNAMIC_DISPATCH_T(Table), rows, classes, logits, log_probabilities);
}

template <typename T>
void SoftmaxCrossEntropy(int64_t rows, int64_t classes, const T* logits, const T* labels, T* losses,
                         T* derivative) {
  HWY_EXPORT_T(Table, CrossEntropyRows<T>);
  ShareRows(HWY_DYNAMIC_DISPATCH_T(Table), rows, classes, logits, labels, losses, derivative);
}

template <typename T>
void SparseSoftmaxCrossEntropy(int64_t rows, int64_t classes, const T* logits,
                               const int64_t* labels, T* losses, T* derivative) {
  HWY_EXPORT_T(Table, SparseCrossEntropyRows<T>);
  ShareRows(HWY_DYNAMIC_DISPATCH_T(Table), rows, classes, logits, labels, losses, derivative);
}

#define RF_INSTANTIATE(T)                                                          \
  template void Softmax(int64_t, int64_t, const T*, T*);                           \
  template void LogSoftmax(int64_t, int64_t, const T*, T*);                        \
  template void SoftmaxCrossEntropy(int64_t, int64_t, const T*, const T*, T*, T*); \
  template void SparseSoftmaxCrossEntropy(int64_t, int64_t, const T*, const int64_t*, T*, T*);
RF_INSTANTIATE(float)
RF_INSTANTIATE(double)
#undef RF_INSTANTIATE

}  // namespace rillflow::cpu
#endif
