// Ordering and grouping the rows of an int64 matrix of coordinates. Any numbers are safe here.
#pragma once

#include <vector>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

using Positions = std::vector<int64_t>;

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
