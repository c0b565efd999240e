// Reductions over any set of axes, on the thread pool. The order of the arithmetic depends on the
// shape alone, and sums are blocked, so that long ones stay accurate along any axis.
#pragma once

#include <bitset>
#include <cstdint>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/shape.h"
#include "tensorflow/core/kernels/cpu/reduction/reducer.h"

namespace rillflow {

using AxisSet = std::bitset<kMaxRank>;

// An array seen as [outer, length, inner], for work along the middle axis.
struct AxisView {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};
AxisView ViewAlong(IntSpan dims, int axis);

// `output` has the input's dtype, and the sizes of the axes that are not in `axes`.
void Reduce(Reducer reducer, DType dtype, const void* input, IntSpan dims, const AxisSet& axes,
            void* output);

// The same along one axis. The column sums of a matrix are {1, rows, columns}.
void Reduce(Reducer reducer, DType dtype, const void* input, AxisView view, void* output);

}  // namespace rillflow
