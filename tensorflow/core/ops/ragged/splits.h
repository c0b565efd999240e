// Row splits as the kernels of ragged ops see them: checked, and widened to int64.
#pragma once

#include <vector>

#include "tensorflow/core/runtime/gradients.h"

namespace rillflow::ragged {

using Splits = std::vector<int64_t>;
// Outermost first. Each level cuts the rows of the next, and the last cuts the values.
using NestedSplits = std::vector<Splits>;

std::vector<int64_t> ReadInts(const Tensor& tensor);
// An int32 or int64 vector. Throws if a number does not fit.
Tensor IntVector(const std::vector<int64_t>& numbers, DType dtype);

// Throws unless `tensor` is a vector that rises from 0.
Splits ReadSplits(const Tensor& tensor);
// Throws unless each level ends at the number of items below it.
void RequireConsistent(const NestedSplits& splits, int64_t value_count);
// Inputs [0, count), which partition input `count`.
NestedSplits ReadNestedSplits(const KernelContext& context, int count);
// For shape functions: inputs [0, count) must be vectors, and input `count` must have rows.
void RequireRaggedShapes(const ShapeContext& context, int count);

// Outputs [0, splits.size()).
void WriteNestedSplits(KernelContext& context, const NestedSplits& splits);

inline int64_t RowCount(const Splits& splits) { return splits.size() - 1; }

// The splits of `count` rows of one length.
Splits UniformSplits(int64_t count, int64_t length);
// The levels that stand for all axes of a dense `shape` but the first.
NestedSplits SplitsOfAxes(const Shape& shape);
// From the sorted row of each value, which is every `stride`th of `ids`.
Splits SplitsOfRowIds(const std::vector<int64_t>& ids, int stride, int64_t rows);

// Appends the rows [begin, end) of `from` to `to`.
void AppendRows(const Splits& from, int64_t begin, int64_t end, Splits& to);

// Copies `count` slices along the first axis, each of `width` elements.
void CopyRows(const Tensor& from, int64_t from_row, const Tensor& to, int64_t to_row, int64_t count,
              int64_t width);

}  // namespace rillflow::ragged
