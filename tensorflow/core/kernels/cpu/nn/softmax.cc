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
using ::rillflow::HWY_NAMESPACE::ModerateExp;
using ::rillflow::HWY_NAMESPACE::Splat;

template <typename T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

// Long rows are summed by blocks, to keep the rounding error small.
constexpr int64_t kSumBlock = 256;
// From this length on, the tail of a row costs less than the passes that treating it alone spares.
constexpr int64_t kLeastLongRow = 64;
constexpr int64_t kPrefetchDistance = 2048;

// It may miss a NaN, which reaches every result through the row's sum all the same.
template <typename T>
HWY_INLINE T RowMaximum(const T* row, int64_t count) {
  const hn::ScalableTag<T> d;
  const int64_t lanes = hn::Lanes(d);
  if (count < lanes) return hn::ReduceMax(d, hn::LoadNOr(hn::Set(d, -kInfinity<T>), d, row, count));
  const auto pair = [&](int64_t i) HWY_ATTR {
    return hn::Max(hn::LoadU(d, row + i), hn::LoadU(d, row + i + lanes));
  };
  auto greatest = hn::LoadU(d, row + count - lanes);
  int64_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    greatest = hn::Max(greatest, hn::Max(pair(i), pair(i + 2 * lanes)));
  }
  for (; i + lanes < count; i += lanes) greatest = hn::Max(greatest, hn::LoadU(d, row + i));
  return hn::ReduceMax(d, greatest);
}

// Sums term(d, load) over [0, count), where load(array) reads the current vector of an array, with
// zeros past the end.
template <typename T, typename Term>
HWY_INLINE T RowSum(int64_t count, const Term& term) {
  const hn::ScalableTag<T> d;
  const int64_t lanes = hn::Lanes(d);
  double total = 0;
  for (int64_t i = 0; i < count;) {
    const int64_t end = std::min(count, i + kSumBlock);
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
  const auto scale = [&](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, row + i), hn::Set(d, factor)), d, row + i);
  };
  const hn::ScalableTag<T> d;
  for (const int64_t lanes = hn::Lanes(d); count >= 4 * lanes;
       count -= 4 * lanes, row += 4 * lanes) {
    scale(d, 0), scale(d, lanes), scale(d, 2 * lanes), scale(d, 3 * lanes);
  }
  ForEachVector<T>(count, scale);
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

// Writes exp(logit - maximum) and returns the sum, in one pass that also fetches the next rows.
template <typename T>
HWY_INLINE T ExponentiateRow(const T* logits, int64_t count, T maximum, T* powers) {
  const hn::ScalableTag<T> d;
  const int64_t lanes = hn::Lanes(d), whole = count - count % (4 * lanes);
  const auto shift = hn::Set(d, maximum);
  double total = 0;
  for (int64_t i = 0; i < whole;) {
    auto sum = hn::Zero(d);
    for (const int64_t end = std::min(whole, i + 4 * kSumBlock); i < end; i += 4 * lanes) {
      for (int64_t line = 0; line < 4 * lanes; line += 64 / sizeof(T)) {
        __builtin_prefetch(logits + i + line + kPrefetchDistance);
        __builtin_prefetch(powers + i + line + kPrefetchDistance);
      }
      const auto load = [&](int k)
                            HWY_ATTR { return hn::LoadU(d, logits + i + k * lanes) - shift; };
      auto a = load(0), b = load(1), c = load(2), e = load(3);
      // A NaN may hide a small lane from this test, but then the whole row is NaN.
      if (HWY_LIKELY(
              hn::AllTrue(d, hn::Min(hn::Min(a, b), hn::Min(c, e)) >= Splat(d, -87, -708)))) {
        a = ModerateExp(d, a), b = ModerateExp(d, b), c = ModerateExp(d, c), e = ModerateExp(d, e);
      } else {
        a = Exp(d, a), b = Exp(d, b), c = Exp(d, c), e = Exp(d, e);
      }
      hn::StoreU(a, d, powers + i), hn::StoreU(b, d, powers + i + lanes);
      hn::StoreU(c, d, powers + i + 2 * lanes), hn::StoreU(e, d, powers + i + 3 * lanes);
      sum += (a + b) + (c + e);
    }
    total += hn::ReduceSum(d, sum);
  }
  if (whole == count) return total;
  Map(logits + whole, count - whole, powers + whole,
      [&](auto, auto x) HWY_ATTR { return Exp(d, x - shift); });
  return total + SumOf(powers + whole, count - whole);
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

  HWY_NOINLINE void ShiftAndExponentiate(const T* logits, T* powers) {
    if (classes < kLeastLongRow) return Shift(logits, powers), Exponentiate(powers, powers);
    for (int64_t row = 0; row < rows; ++row)
      sums[row] = RowMaximum(logits + row * classes, classes);
    for (int64_t row = 0; row < rows; ++row, logits += classes, powers += classes) {
      const bool is_finite = std::isfinite(sums[row]);
      if (!is_finite) Block{1, classes}.Shift(logits, powers);
      sums[row] =
          ExponentiateRow(is_finite ? logits : powers, classes, is_finite ? sums[row] : 0, powers);
    }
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
    block.ShiftAndExponentiate(logits + first * classes, values);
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
