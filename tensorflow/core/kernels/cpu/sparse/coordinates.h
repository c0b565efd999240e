// Ordering and grouping the rows of an int64 matrix of coordinates. Any numbers are safe here.
#pragma once

#include <vector>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/allocator.h"

namespace rillflow {

// Lets a vector use the tensors' cached memory, since fresh pages cost more than a pass over them.
template <typename T>
struct CachedAllocator {
  using value_type = T;
  T* allocate(size_t count) { return static_cast<T*>(Allocate(ArrayBytes(count, sizeof(T)))); }
  void deallocate(T* data, size_t count) { Deallocate(data, count * sizeof(T)); }
  bool operator==(const CachedAllocator&) const = default;
};

using Positions = std::vector<int64_t, CachedAllocator<int64_t>>;

// Compares two rows of `width` coordinates in row-major order, without a branch to mispredict.
inline bool Precedes(const int64_t* a, const int64_t* b, int width) {
  bool less = false;
  for (int i = width; i-- > 0;) less = (a[i] < b[i]) | ((a[i] == b[i]) & less);
  return less;
}

// The first row that does not come after the one before it, or else the number of rows.
int64_t FirstOutOfOrder(const Tensor& coordinates);

// The rows that either of two ordered matrices has, in order.
struct Merged {
  Merged(const Tensor& first, const Tensor& second);

  Tensor coordinates;
  // The number of each row in the first and in the second matrix, or -1.
  Positions sources[2];
};

// The columns 0, 1, ..., count - 1.
Dims FirstColumns(int64_t count);

// The row numbers in ascending order of `columns`, most significant first. Ties keep their order.
Positions SortedOrder(const Tensor& coordinates, IntSpan columns);

// The rows that agree in some columns. Groups are numbered in ascending order.
struct Groups {
  Groups(const Tensor& coordinates, IntSpan columns);

  int64_t size() const { return starts.size() - 1; }
  // The rows of a group, in their order.
  IntSpan operator[](int64_t group) const {
    return IntSpan(order).subspan(starts[group], starts[group + 1] - starts[group]);
  }
  // The first row of each group.
  Positions Leaders() const;
  // The group of each row, as an int64 vector.
  Tensor Ids() const;

  Positions order;
  // Where each group begins in `order`, and then the end.
  Positions starts;
};

}  // namespace rillflow
