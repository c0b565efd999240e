// Softmax and its relatives, with the limits that kernels/cpu/nn/softmax.h describes.
#pragma once

#include "tensorflow/core/kernels/cuda/one_lane.h"

namespace rillflow::cuda {

// One thread's share of a row. Every thread of the block must make one and call Total equally
// often.
template <typename T>
struct SoftmaxRow {
  using W = Widened<T>;

  SoftmaxRow(const SoftmaxArguments& a, int64_t first_row)
      : lanes(a.lanes),
        lane(threadIdx.x % lanes),
        index(first_row + threadIdx.x / lanes),
        classes(index < a.rows ? a.classes : 0),
        start(index * classes),
        logits(static_cast<const T*>(a.logits) + start),
        matrix(static_cast<T*>(a.matrix) + start),
        highest(-Infinity(Lane<W>())) {
    ForEach([&](int64_t i) { highest = MaxOrNaN(highest, Widen(logits[i])); });
    highest = CombineLanes(highest, lane, lanes, 1, [](W x, W y) { return MaxOrNaN(x, y); });
    sum = Total([&](int64_t i) { return Exp(Shifted(i)); });
    if (!hn::IsFinite(highest) && (highest < 0 || sum != 1)) sum = highest - highest;
  }

  void ForEach(auto visit) const {
    for (int64_t i = lane; i < classes; i += lanes) visit(i);
  }

  W Total(auto term) const {
    W total = 0;
    ForEach([&](int64_t i) { total += term(i); });
    return CombineLanes(total, lane, lanes, 1, [](W x, W y) { return x + y; });
  }

  W Shifted(int64_t i) const {
    return Widen(logits[i]) == highest ? 0 : Widen(logits[i]) - highest;
  }
  W Probability(int64_t i) const { return Exp(Shifted(i)) / sum; }
  bool is_leader() const { return lane == 0 && classes > 0; }

  const int lanes, lane;
  const int64_t index, classes, start;
  const T* const logits;
  T* const matrix;
  W highest, sum;
};

template <typename T>
void ForEachRow(const SoftmaxArguments& a, auto visit) {
  const int64_t rows = kThreads / a.lanes;
  for (int64_t first = blockIdx.x * rows; first < a.rows; first += gridDim.x * rows) {
    visit(SoftmaxRow<T>(a, first));
  }
}

template <typename T, bool kLogarithm>
void Softmax(const SoftmaxArguments& a) {
  ForEachRow<T>(a, [&](const SoftmaxRow<T>& row) {
    const auto logarithm = Log(row.sum);
    row.ForEach([&](int64_t i) {
      row.matrix[i] = Convert<T>(kLogarithm ? row.Shifted(i) - logarithm : row.Probability(i));
    });
  });
}

template <typename T>
void CrossEntropy(const SoftmaxArguments& a) {
  ForEachRow<T>(a, [&](const SoftmaxRow<T>& row) {
    const auto label = [&](int64_t i) {
      return Widen(static_cast<const T*>(a.labels)[row.start + i]);
    };
    const auto logarithm = Log(row.sum), weight = row.Total(label);
    const auto loss = row.Total(
        [&](int64_t i) { return label(i) == 0 ? 0 : label(i) * (logarithm - row.Shifted(i)); });
    row.ForEach(
        [&](int64_t i) { row.matrix[i] = Convert<T>(row.Probability(i) * weight - label(i)); });
    if (row.is_leader()) static_cast<T*>(a.losses)[row.index] = Convert<T>(loss);
  });
}

// A label that is no class gives NaN.
template <typename T, typename Label>
void SparseCrossEntropy(const SoftmaxArguments& a) {
  ForEachRow<T>(a, [&](const SoftmaxRow<T>& row) {
    if (row.classes == 0) return;
    const int64_t label = static_cast<const Label*>(a.labels)[row.index];
    const bool is_class = label >= 0 && label < row.classes;
    const Widened<T> not_a_number = BitCast<float>(0x7fc00000);
    row.ForEach([&](int64_t i) {
      row.matrix[i] = Convert<T>(is_class ? row.Probability(i) - (i == label) : not_a_number);
    });
    if (!row.is_leader()) return;
    static_cast<T*>(a.losses)[row.index] =
        Convert<T>(is_class ? Log(row.sum) - row.Shifted(label) : not_a_number);
  });
}

}  // namespace rillflow::cuda
