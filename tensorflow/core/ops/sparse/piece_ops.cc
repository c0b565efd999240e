// Cutting sparse tensors into pieces, and joining them.
#include <algorithm>

#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

// Adds `offset` to one coordinate of the rows [begin, end). Unsigned sums may wrap.
void Shift(const Tensor& indices, int axis, uint64_t offset, int64_t begin, int64_t end) {
  uint64_t* const column = indices.mutable_data<uint64_t>() + axis;
  const int64_t rank = indices.dim(1);
  for (int64_t i = begin; i < end; ++i) column[i * rank] += offset;
}

void ConcatShape(ShapeContext& context) {
  const int count = context.num_inputs() / 3;
  RF_REQUIRE(count > 0, "there must be at least one sparse tensor");
  Sizes total{.entries = 0};
  for (int i = 0; i < count; ++i) {
    const Sizes sizes = CheckParts(context, {i, count});
    total = {AddDims(total.entries, sizes.entries), MergeDims(total.rank, sizes.rank, "the ranks")};
  }
  if (total.rank >= 0) CanonicalAxis(context.attr("concat_dim").as_int(), total.rank);
  SetPartShapes(context, total);
}

void ConcatCpu(KernelContext& context) {
  const int count = context.num_inputs() / 3;
  std::vector<Tensor> indices, values;
  for (int i = 0; i < count; ++i) {
    indices.push_back(context.input(i));
    values.push_back(context.input(count + i));
  }
  Entries joined{JoinRows(indices), JoinRows(values), ReadSizes(context.input(2 * count))};
  const int axis = CanonicalAxis(context.attr("concat_dim").as_int(), joined.rank());
  joined.shape[axis] = 0;
  for (int64_t i = 0, start = 0; i < count; start += indices[i++].dim(0)) {
    const Dims shape = ReadEntries(context, {static_cast<int>(i), count}).RequireInBounds().shape;
    Shift(joined.indices, axis, joined.shape[axis], start, start + indices[i].dim(0));
    joined.shape[axis] = AddDims(joined.shape[axis], shape[axis]);
    for (int other = 0; other < joined.rank(); ++other) {
      RF_REQUIRE(other == axis || shape[other] == joined.shape[other],
                 "the shapes must be equal except along axis ", axis, ", but are ",
                 Bracketed(context.input(2 * count).ToInts()), " and ", Bracketed(shape));
    }
  }
  WriteEntries(context, joined.Take(SortedOrder(joined.indices, FirstColumns(joined.rank()))));
}

// Joining the entries' numbers in place of their values shows where each went.
void ConcatGrad(GradContext& context) {
  const int count = context.num_inputs() / 3;
  Values inputs, numbers;
  Value start = Int(0, DType::kInt64);
  for (int i = 0; i < count; ++i) {
    numbers.push_back(NumberRows(context.input(i)) + start);
    start = start + SizeOf(context.input(i), 0, DType::kInt64);
  }
  for (int i = 0; i < 3 * count; ++i) {
    inputs.push_back(i / count == 1 ? numbers[i - count] : context.input(i));
  }
  const Value sources =
      Apply("SparseConcat", inputs, {{"concat_dim", context.attr("concat_dim")}})[1];
  const Value in_order = PutRows(context.grad(1), sources, sources);
  for (int i = 0; i < count; ++i) {
    if (context.needs(count + i)) {
      context.set(count + i, Call("GatherV2", {in_order, numbers[i], Int(0)}));
    }
  }
}

void SplitShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "split_dim");
  const int count = context.num_outputs() / 3;
  RF_REQUIRE(count > 0, "num_split must be at least 1");
  const int64_t rank = CheckParts(context, {1}).rank;
  for (int i = 0; i < count; ++i) SetPartShapes(context, {.rank = rank}, {i, count});
}

void SplitCpu(KernelContext& context) {
  const Entries entries = ReadEntries(context, {1}).RequireInBounds();
  const int axis = CanonicalAxis(context.input(0).IntAt(0), entries.rank());
  const int count = context.num_outputs() / 3;
  const int64_t length = entries.shape[axis];
  RF_REQUIRE(count <= length, "num_split must be at most the size of axis ", axis, ", ", length,
             ", but is ", count);
  // The first pieces are one longer than the others.
  const int64_t size = length / count, longer = length % count, border = longer * size + longer;
  std::vector<Positions> members(count);
  for (int64_t i = 0; i < entries.size(); ++i) {
    const int64_t at = entries[i][axis];
    members[at < border ? at / (size + 1) : longer + (at - border) / size].push_back(i);
  }
  for (int i = 0; i < count; ++i) {
    Entries piece = entries.Take(members[i]);
    piece.shape[axis] = size + (i < longer);
    Shift(piece.indices, axis, -(i * size + std::min<int64_t>(i, longer)), 0, piece.size());
    WriteEntries(context, piece, {i, count});
  }
}

void SliceShape(ShapeContext& context) {
  int64_t rank = CheckParts(context).rank;
  rank = MergeDims(rank, WithRank(context.shape(3), 1, "start")[0], "the rank and start's length");
  rank = MergeDims(rank, WithRank(context.shape(4), 1, "size")[0], "the rank and size's length");
  SetPartShapes(context, {.rank = rank});
}

void SliceCpu(KernelContext& context) {
  Entries entries = ReadEntries(context);
  const Dims start = context.input(3).ToInts(), size = context.input(4).ToInts();
  for (int axis = 0; axis < entries.rank(); ++axis) {
    RF_REQUIRE(start[axis] >= 0 && size[axis] >= 0, "start and size must not be negative, but are ",
               Bracketed(start), " and ", Bracketed(size));
    entries.shape[axis] = std::clamp<int64_t>(entries.shape[axis] - start[axis], 0, size[axis]);
  }
  Positions kept;
  for (int64_t i = 0; i < entries.size(); ++i) {
    const IntSpan index = entries[i];
    bool inside = true;
    for (int axis = 0; inside && axis < entries.rank(); ++axis) {
      inside = index[axis] >= start[axis] && index[axis] - start[axis] < entries.shape[axis];
    }
    if (inside) kept.push_back(i);
  }
  entries = entries.Take(kept);
  for (int axis = 0; axis < entries.rank(); ++axis) {
    Shift(entries.indices, axis, -start[axis], 0, entries.size());
  }
  WriteEntries(context, entries);
}

void SliceGrad(GradContext& context) {
  context.set(1, Call("SparseSliceGrad",
                      {context.grad(1), context.input(0), context.input(3), context.output(0)}));
}

void SliceGradShape(ShapeContext& context) {
  const Shape input = WithRank(context.shape(1), 2, "input_indices");
  const Shape output = WithRank(context.shape(3), 2, "output_indices");
  MergeShapes(context.shape(0), {output[0]}, "the numbers of gradients and of output_indices");
  MergeShapes(context.shape(2), {MergeDims(input[1], output[1], "the ranks")},
              "the length of input_start and the rank");
  context.set_output_shape(0, {input[0]});
}

void SliceGradCpu(KernelContext& context) {
  const Tensor kept = context.input(3).Clone(), &start = context.input(2);
  for (int axis = 0; axis < start.size(); ++axis)
    Shift(kept, axis, start.IntAt(axis), 0, kept.dim(0));
  context.set_output(0, TakeRows(context.input(0), FindRows(context.input(1), kept)));
}

void SliceGradGrad(GradContext& context) {
  const Value& kept = context.input(3);
  const Value sources =
      Call("SparseSliceGrad", {NumberRows(kept) + 1, context.input(1), context.input(2), kept}) - 1;
  context.set(0, PutRows(context.grad(), sources, kept));
}

RF_OP_FAMILY(SparsePieces) {
  Op("SparseConcat(indices: N * int64, values: N * T, shapes: N * int64; concat_dim: int)"
     " -> output_indices: int64, output_values: T, output_shape: int64")
      .Shape(ConcatShape)
      .Cpu(ConcatCpu)
      .Grad(ConcatGrad, kSaveInputs);
  Op("SparseSplit(split_dim: int64, indices: int64, values: T, shape: int64; num_split: int)"
     " -> output_indices: num_split * int64, output_values: num_split * T,"
     " output_shape: num_split * int64")
      .Shape(SplitShape)
      .Cpu(SplitCpu);
  Op("SparseSlice(indices: int64, values: T, shape: int64, start: int64, size: int64)"
     " -> output_indices: int64, output_values: T, output_shape: int64")
      .Shape(SliceShape)
      .Cpu(SliceCpu)
      .Grad(SliceGrad, SaveInput(0) | SaveInput(3) | SaveOutput(0));
  Op("SparseSliceGrad(backprop_val_grad: T, input_indices: int64, input_start: int64,"
     " output_indices: int64) -> val_grad: T")
      .Types("T", kNumeric)
      .Shape(SliceGradShape)
      .Cpu(SliceGradCpu)
      .Grad(SliceGradGrad, kSaveInputs);
}

}  // namespace
}  // namespace rillflow::sparse
