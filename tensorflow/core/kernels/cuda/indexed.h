// Gathering and scattering. A kernel cannot report a bad index, so it reads zeros and writes
// nothing.
#pragma once

#include "tensorflow/core/kernels/cuda/formulas.h"

namespace rillflow::cuda {

// The row-major position that index i names, or -1.
template <typename Index>
int64_t RowAt(const Coordinates& indices, int64_t i) {
  int64_t row = 0;
  for (int axis = 0; axis < indices.depth; ++axis) {
    const int64_t coordinate = static_cast<const Index*>(indices.data)[i * indices.depth + axis];
    if (coordinate < 0 || coordinate >= indices.sizes[axis]) return -1;
    row = row * indices.sizes[axis] + coordinate;
  }
  return row;
}

template <typename T, typename Index>
void Gather(const GatherArguments& a) {
  const int64_t size = a.batches * a.outer * a.count * a.width;
  for (int64_t item = FirstItem(); item < size; item += ItemStep()) {
    const int64_t line = item / a.width, plane = line / a.count;
    const int64_t row = RowAt<Index>(a.indices, plane / a.outer * a.count + line % a.count);
    const int64_t source = (plane * a.limit + row) * a.width + item % a.width;
    static_cast<T*>(a.output)[item] = row < 0 ? T{} : static_cast<const T*>(a.params)[source];
  }
}

template <typename T, typename Index>
void ForEachUpdate(const ScatterArguments& a, auto visit) {
  for (int64_t item = FirstItem(); item < a.count * a.width; item += ItemStep()) {
    const int64_t i = item / a.width, row = RowAt<Index>(a.indices, i);
    if (row < 0) continue;
    visit(i, row, static_cast<T*>(a.target) + row * a.width + item % a.width,
          static_cast<const T*>(a.updates)[item]);
  }
}

// Of several updates to one row the last wins, as on the CPU. This finds it for Overwrite.
template <typename Index>
void FindWriters(const ScatterArguments& a) {
  for (int64_t i = FirstItem(); i < a.count; i += ItemStep()) {
    const int64_t row = RowAt<Index>(a.indices, i);
    if (row >= 0) atomicMax(a.writers + row, static_cast<unsigned long long>(i + 1));
  }
}

template <typename T, typename Index>
void Overwrite(const ScatterArguments& a) {
  ForEachUpdate<T, Index>(a, [&](int64_t i, int64_t row, T* place, T update) {
    if (a.writers[row] == i + 1) *place = update;
  });
}

// For elements of 4 or 8 bytes. Updates to one place meet in no fixed order.
template <typename T, typename Index, Formula kFormula>
void Accumulate(const ScatterArguments& a) {
  ForEachUpdate<T, Index>(a, [](int64_t, int64_t, T* place, T update) {
    if constexpr (kIsFloating<T> && (kFormula == Formula::kAdd || kFormula == Formula::kSub)) {
      atomicAdd(place, kFormula == Formula::kAdd ? update : -update);
    } else {
      using Bits = Either<sizeof(T) == 4, unsigned, unsigned long long>;
      Bits* const word = reinterpret_cast<Bits*>(place);
      for (Bits expected = *word;;) {
        const T combined = Evaluate<kFormula, T>(BitCast<T>(expected), update);
        const Bits found = atomicCAS(word, expected, BitCast<Bits>(combined));
        if (found == expected) break;
        expected = found;
      }
    }
  });
}

}  // namespace rillflow::cuda
