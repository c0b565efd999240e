#include "tensorflow/core/ops/ragged/splits.h"

#include <algorithm>
#include <numeric>

#include "tensorflow/core/ops/checks/checks.h"

namespace rillflow::ragged {

std::vector<int64_t> ReadInts(const Tensor& tensor) {
  if (tensor.dtype() == DType::kInt32) {
    return {tensor.data<int32_t>(), tensor.data<int32_t>() + tensor.size()};
  }
  return {tensor.data<int64_t>(), tensor.data<int64_t>() + tensor.size()};
}

Tensor IntVector(const std::vector<int64_t>& numbers, DType dtype) {
  if (dtype == DType::kInt32) return Tensor::Ints(numbers, dtype);
  const Tensor result(dtype, {std::ssize(numbers)});
  std::copy(numbers.begin(), numbers.end(), result.mutable_data<int64_t>());
  return result;
}

Splits ReadSplits(const Tensor& tensor) {
  RF_REQUIRE(tensor.rank() == 1 && tensor.size() > 0,
             "row splits must be a vector that is not empty, but have shape ", tensor.shape());
  Splits splits = ReadInts(tensor);
  RF_REQUIRE(splits[0] == 0, "row splits must start at 0, but start at ", splits[0]);
  const auto fall = std::is_sorted_until(splits.begin(), splits.end());
  RF_REQUIRE(fall == splits.end(), "row splits must be sorted, but ", *fall, " follows ", fall[-1]);
  return splits;
}

void RequireConsistent(const NestedSplits& splits, int64_t value_count) {
  for (size_t level = 0; level < splits.size(); ++level) {
    const int64_t below = level + 1 < splits.size() ? RowCount(splits[level + 1]) : value_count;
    RF_REQUIRE(splits[level].back() == below, "the row splits of axis ", level + 1, " end at ",
               splits[level].back(), ", but there are ", below, " items to split");
  }
}

NestedSplits ReadNestedSplits(const KernelContext& context, int count) {
  NestedSplits splits;
  for (int i = 0; i < count; ++i) splits.push_back(ReadSplits(context.input(i)));
  if (count > 0) RequireConsistent(splits, context.input(count).dim(0));
  return splits;
}

void RequireRaggedShapes(const ShapeContext& context, int count) {
  for (int i = 0; i < count; ++i) WithRank(context.shape(i), 1, "row splits");
  if (count > 0) RequireMinRank(context.shape(count), 1, "the values");
}

void WriteNestedSplits(KernelContext& context, const NestedSplits& splits) {
  for (size_t i = 0; i < splits.size(); ++i) {
    context.set_output(i, IntVector(splits[i], context.output_dtype(i)));
  }
}

Splits UniformSplits(int64_t count, int64_t length) {
  RequireRoom(AddDims(count, 1), sizeof(int64_t));
  Splits splits(count + 1);
  for (int64_t i = 0; i <= count; ++i) splits[i] = i * length;
  return splits;
}

NestedSplits SplitsOfAxes(const Shape& shape) {
  NestedSplits splits;
  for (int axis = 1; axis < shape.rank(); ++axis) {
    splits.push_back(UniformSplits(shape.Slice(0, axis).num_elements(), shape[axis]));
  }
  return splits;
}

Splits SplitsOfRowIds(const std::vector<int64_t>& ids, int stride, int64_t rows) {
  RF_REQUIRE(rows >= 0, "the number of rows must not be negative, but is ", rows);
  Splits splits = UniformSplits(rows, 0);
  int64_t previous = 0;
  for (size_t i = 0; i < ids.size(); i += stride) {
    const int64_t row = ids[i];
    RF_REQUIRE(row >= previous && row < rows, "value row ids must be sorted and in [0, ", rows,
               "), but one is ", row);
    ++splits[row + 1];
    previous = row;
  }
  std::partial_sum(splits.begin(), splits.end(), splits.begin());
  return splits;
}

void AppendRows(const Splits& from, int64_t begin, int64_t end, Splits& to) {
  const int64_t shift = AddDims(to.back(), from[end] - from[begin]) - from[end];
  // While it grows, a vector holds its old elements beside room for twice as many.
  if (to.size() + end - begin > to.capacity()) {
    RequireRoom(std::ssize(to) + end - begin, 3 * sizeof(int64_t));
  }
  for (int64_t row = begin; row < end; ++row) to.push_back(from[row + 1] + shift);
}

void CopyRows(const Tensor& from, int64_t from_row, const Tensor& to, int64_t to_row, int64_t count,
              int64_t width) {
  if (count == 0 || width == 0) return;
  const int64_t row_bytes = width * DTypeSize(from.dtype());
  CopyElements(from.dtype(), from.data<char>() + from_row * row_bytes,
               to.mutable_data<char>() + to_row * row_bytes, count * width);
}

}  // namespace rillflow::ragged
