// What the ops on sparse tensors share. Such a tensor travels as three: indices, values and shape.
#pragma once

#include "tensorflow/core/kernels/cpu/sparse/coordinates.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow::sparse {

using nested::Compute;
using nested::Converted;

// Where the parts are among an op's inputs or outputs. In lists they lie `step` apart.
struct Place {
  int first = 0;
  int step = 1;
};

// Either may be unknown.
struct Sizes {
  int64_t entries = kUnknownDim;
  int64_t rank = kUnknownDim;
};

// Checks that the parts' shapes fit together.
Sizes CheckParts(const ShapeContext& context, Place place = {});
void SetPartShapes(ShapeContext& context, Sizes sizes, Place place = {});

struct Entries {
  int64_t size() const { return indices.dim(0); }
  int rank() const { return shape.size(); }
  IntSpan operator[](int64_t i) const {
    return {indices.data<int64_t>() + i * rank(), 1u * rank()};
  }

  // These throw. An ordered tensor has no repeated index either.
  const Entries& RequireInBounds() const;
  const Entries& RequireOrdered() const;

  // The row-major position of each entry, which must be in bounds.
  Tensor FlatPositions() const;

  // The entries at `positions`, with indices of their own that the caller may change.
  Entries Take(IntSpan positions) const;

  // An int64 matrix.
  Tensor indices;
  Tensor values;
  Dims shape;
};

// Checks the shape, but not the indices.
Entries ReadEntries(const KernelContext& context, Place place = {});
void WriteEntries(KernelContext& context, const Entries& entries, Place place = {});

// The sizes in a vector, none of which may be negative.
Dims ReadSizes(const Tensor& sizes);
// As "[2,3]".
std::string Bracketed(IntSpan numbers);

inline IntSpan AsSpan(const Tensor& int64s) {
  return {int64s.data<int64_t>(), 1ul * int64s.size()};
}
Tensor AsVector(IntSpan numbers);

// The row-major position of a coordinate in a shape that may have more axes.
int64_t FlatPosition(IntSpan coordinates, IntSpan strides);

// Along the first axis. A position of -1 gives zeros, or an empty string.
Tensor TakeRows(const Tensor& tensor, IntSpan positions);
Tensor JoinRows(std::span<const Tensor> parts);
Tensor JoinRows(const Tensor& first, const Tensor& second);

// For each row of `wanted`, the number of an equal row of `table`, or -1.
Positions FindRows(const Tensor& wanted, const Tensor& table);

// For gradients: 0, 1, ... as int64, a number for each row of `x`.
Value NumberRows(const Value& x);
// For gradients: row i of the result sums the rows of `x` whose place is i. Those at -1 drop out.
Value PutRows(const Value& x, const Value& places, const Value& like);

}  // namespace rillflow::sparse
