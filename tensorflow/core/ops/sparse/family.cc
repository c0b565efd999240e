#include "tensorflow/core/ops/sparse/family.h"

#include <algorithm>

#include "tensorflow/core/kernels/cpu/movement/indexed_rows.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::sparse {

Sizes CheckParts(const ShapeContext& context, Place place) {
  const Shape indices = WithRank(context.shape(place.first), 2, "the indices");
  const Shape values = WithRank(context.shape(place.first + place.step), 1, "the values");
  const Shape shape = WithRank(context.shape(place.first + 2 * place.step), 1, "the dense shape");
  const int64_t rank =
      MergeDims(indices[1], shape[0], "the lengths of an index and the dense shape");
  RF_REQUIRE(rank <= kMaxRank, "the rank must be at most ", kMaxRank, ", but is ", rank);
  return {MergeDims(indices[0], values[0], "the numbers of indices and of values"), rank};
}

void SetPartShapes(ShapeContext& context, Sizes sizes, Place place) {
  context.set_output_shape(place.first, {sizes.entries, sizes.rank});
  context.set_output_shape(place.first + place.step, {sizes.entries});
  context.set_output_shape(place.first + 2 * place.step, {sizes.rank});
}

const Entries& Entries::RequireInBounds() const {
  // In a first pass without branches, a sign bit shows an index that is negative or too large.
  uint64_t signs = 0;
  const uint64_t* const data = indices.data<uint64_t>();
  const int64_t total = indices.size(), width = rank();
  for (int64_t start = 0; start < total; start += 1024 * width) {
    const int64_t end = std::min(total, start + 1024 * width);
    for (int axis = 0; axis < width; ++axis) {
      const uint64_t last = shape[axis] - 1;
      for (int64_t i = start + axis; i < end; i += width) signs |= data[i] | (last - data[i]);
    }
  }
  for (int64_t i = 0; signs >> 63 && i < size(); ++i) {
    for (int axis = 0; axis < rank(); ++axis) {
      RF_REQUIRE((*this)[i][axis] >= 0 && (*this)[i][axis] < shape[axis], "indices[", i,
                 "] = ", Bracketed((*this)[i]), " is out of bounds: need 0 <= index < ",
                 Bracketed(shape));
    }
  }
  return *this;
}

const Entries& Entries::RequireOrdered() const {
  const int64_t i = FirstOutOfOrder(indices);
  RF_REQUIRE(i == size(), "indices[", i, "] = ", Bracketed((*this)[i]),
             std::ranges::equal((*this)[i - 1], (*this)[i])
                 ? " is repeated"
                 : " is out of order. tf.sparse.reorder puts indices in row-major order");
  return *this;
}

Tensor Entries::FlatPositions() const {
  Tensor positions(DType::kInt64, {size()});
  if (size() == 0) return positions;
  const Dims strides = Strides(shape);
  ParallelFor(size(), GrainForCost(2 * rank()), [&](int64_t begin, int64_t end) {
    const int64_t* index = (*this)[begin].data();
    int64_t* __restrict next = positions.mutable_data<int64_t>() + begin;
    for (int64_t i = begin, width = rank(), stride = width ? strides[0] : 0; i < end;
         ++i, index += width) {
      *next++ =
          width == 2 ? index[0] * stride + index[1] : FlatPosition({index, 1ul * width}, strides);
    }
  });
  return positions;
}

Entries Entries::Take(IntSpan positions) const {
  return {TakeRows(indices, positions), TakeRows(values, positions), shape};
}

Entries ReadEntries(const KernelContext& context, Place place) {
  return {Converted(context.input(place.first), DType::kInt64),
          context.input(place.first + place.step),
          ReadSizes(context.input(place.first + 2 * place.step))};
}

void WriteEntries(KernelContext& context, const Entries& entries, Place place) {
  context.set_output(place.first, entries.indices);
  context.set_output(place.first + place.step, entries.values);
  context.set_output(place.first + 2 * place.step, AsVector(entries.shape));
}

Dims ReadSizes(const Tensor& sizes) {
  Dims dims = sizes.ToInts();
  RF_REQUIRE(std::ranges::all_of(dims, [](int64_t size) { return size >= 0; }),
             "a dense shape must have no negative size, but is ", Bracketed(dims));
  return dims;
}

std::string Bracketed(IntSpan numbers) { return StrCat("[", StrJoin(numbers, ","), "]"); }

Tensor AsVector(IntSpan numbers) {
  Tensor vector(DType::kInt64, {static_cast<int64_t>(numbers.size())});
  std::ranges::copy(numbers, vector.mutable_data<int64_t>());
  return vector;
}

int64_t FlatPosition(IntSpan coordinates, IntSpan strides) {
  int64_t position = 0;
  for (size_t axis = 0; axis < strides.size(); ++axis)
    position += coordinates[axis] * strides[axis];
  return position;
}

Tensor TakeRows(const Tensor& tensor, IntSpan positions) {
  const int64_t count = positions.size();
  Tensor taken(tensor.dtype(), Concatenate({count}, tensor.shape().Slice(1)));
  const Tensor rows(DType::kInt64, {count}, nullptr, const_cast<int64_t*>(positions.data()));
  GatherRows(tensor, {.limit = tensor.dim(0)}, rows, taken);
  return taken;
}

Tensor JoinRows(std::span<const Tensor> parts) {
  Shape shape = parts[0].shape();
  for (const Tensor& part : parts.subspan(1)) shape[0] = AddDims(shape[0], part.dim(0));
  Tensor joined(parts[0].dtype(), shape);
  char* next = joined.mutable_data<char>();
  for (const Tensor& part : parts) {
    if (part.size() > 0) CopyElements(part.dtype(), part.data(), next, part.size());
    next += part.bytes();
  }
  return joined;
}

Tensor JoinRows(const Tensor& first, const Tensor& second) {
  const Tensor parts[] = {first, second};
  return JoinRows(parts);
}

Positions FindRows(const Tensor& wanted, const Tensor& table) {
  RF_REQUIRE(table.dim(1) <= kMaxRank, "the rank must be at most ", kMaxRank, ", but is ",
             table.dim(1));
  const int64_t known = table.dim(0);
  // Rows without columns take no memory themselves.
  RequireRoom(AddDims(known, wanted.dim(0)), 3 * sizeof(int64_t));
  const Groups groups(JoinRows(table, wanted), FirstColumns(table.dim(1)));
  Positions found(wanted.dim(0), -1);
  for (int64_t group = 0; group < groups.size(); ++group) {
    const IntSpan rows = groups[group];
    const int64_t matches = std::ranges::lower_bound(rows, known) - rows.begin();
    // Repeated rows pair off in order.
    for (int64_t i = matches; matches > 0 && i < std::ssize(rows); ++i) {
      found[rows[i] - known] = rows[std::min(i - matches, matches - 1)];
    }
  }
  return found;
}

Value NumberRows(const Value& x) {
  return Call("Range", {Int(0, DType::kInt64), SizeOf(x, 0, DType::kInt64), Int(1, DType::kInt64)});
}

Value PutRows(const Value& x, const Value& places, const Value& like) {
  return Call("UnsortedSegmentSum", {x, places, SizeOf(like, 0, DType::kInt64)});
}

}  // namespace rillflow::sparse
