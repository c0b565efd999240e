// Ops that give a sparse tensor's entries another order or other coordinates.
#include <algorithm>
#include <numeric>

#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/sparse/family.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::sparse {
namespace {

void ReorderShape(ShapeContext& context) {
  const Sizes sizes = CheckParts(context);
  context.set_output_shape(0, {sizes.entries, sizes.rank});
  context.set_output_shape(1, {sizes.entries});
}

void ReorderCpu(KernelContext& context) {
  Entries entries = ReadEntries(context);
  const Positions order = SortedOrder(entries.indices, FirstColumns(entries.rank()));
  if (!std::ranges::is_sorted(order)) entries = entries.Take(order);
  context.set_output(0, entries.indices);
  context.set_output(1, entries.values);
}

void ReorderGrad(GradContext& context) {
  const Value& indices = context.input(0);
  const Value sources = Apply("SparseReorder", {indices, NumberRows(indices), context.input(2)})[1];
  context.set(1, PutRows(context.grad(1), sources, indices));
}

void ReshapeShape(ShapeContext& context) {
  const Shape indices = WithRank(context.shape(0), 2, "input_indices");
  MergeDims(indices[1], WithRank(context.shape(1), 1, "input_shape")[0],
            "the lengths of an index and of input_shape");
  const int64_t rank = WithRank(context.shape(2), 1, "new_shape")[0];
  RF_REQUIRE(std::max(rank, indices[1]) <= kMaxRank, "the rank must be at most ", kMaxRank);
  context.set_output_shape(0, {indices[0], rank});
  context.set_output_shape(1, {rank});
}

// `wanted`, with a size of -1 replaced by what is left.
Dims ResolveShape(const Dims& from, Dims wanted) {
  const int64_t total = Shape(from).num_elements();
  int64_t known = 1, *open = nullptr;
  for (int64_t& size : wanted) {
    RF_REQUIRE(size >= 0 || (size == -1 && !open),
               "new_shape may have one -1 and no other negative size, but is ", Bracketed(wanted));
    if (size == -1) open = &size;
    if (size >= 0) known = MultiplyDims(known, size);
  }
  RF_REQUIRE(open ? known > 0 && total % known == 0 : total == known, "the ", total,
             " elements of shape ", Bracketed(from), " cannot take the shape ", Bracketed(wanted));
  if (open) *open = total / known;
  return wanted;
}

void ReshapeCpu(KernelContext& context) {
  const Entries entries{context.input(0), {}, ReadSizes(context.input(1))};
  const Dims shape = ResolveShape(entries.shape, context.input(2).ToInts());
  context.set_output(1, AsVector(shape));
  int64_t* const output = context.output(0).mutable_data<int64_t>();
  if (entries.RequireInBounds().size() == 0) return;
  const Tensor positions = entries.FlatPositions();
  const int rank = shape.size();
  ParallelFor(entries.size(), GrainForCost(16 * rank), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end && rank > 0; ++i) {
      int64_t position = positions.data<int64_t>()[i];
      for (int axis = rank - 1; axis > 0; position /= shape[axis--]) {
        output[i * rank + axis] = position % shape[axis];
      }
      output[i * rank] = position;
    }
  });
}

void FillShape(ShapeContext& context) {
  const Sizes sizes = CheckParts(context);
  RF_REQUIRE(sizes.rank != 0, "the sparse tensor must have rows, but is a scalar");
  WithRank(context.shape(3), 0, "default_value");
  context.set_output_shape(0, {kUnknownDim, sizes.rank});
  context.set_output_shape(1, {kUnknownDim});
  context.set_output_shape(2, {context.ShapeInput(2, "dense_shape").dim(0)});
  context.set_output_shape(3, {sizes.entries});
}

void FillCpu(KernelContext& context) {
  const Entries entries = ReadEntries(context);
  const int64_t rows = entries.shape[0], count = entries.size(), rank = entries.rank();
  RequireRoom(rows, (3 + rank) * sizeof(int64_t));
  bool* const is_empty = context.output(2).mutable_data<bool>();
  int64_t* const places = context.output(3).mutable_data<int64_t>();
  Positions next(rows + 1);
  const int64_t* const indices = entries.indices.data<int64_t>();
  bool is_by_rows = true;
  for (int64_t i = 0, last = 0; i < count;) {
    const int64_t row = indices[i * rank], start = i;
    RF_REQUIRE(row >= 0 && row < rows, "indices[", start, "] is in row ", row, ", but there are ",
               rows);
    while (i < count && indices[i * rank] == row) ++i;
    next[row + 1] += i - start;
    is_by_rows &= row >= last;
    last = row;
  }
  for (int64_t row = 0; row < rows; ++row) {
    is_empty[row] = next[row + 1] == 0;
    next[row + 1] += next[row] + is_empty[row];
  }
  if (next[rows] == count && is_by_rows) {
    std::iota(places, places + count, 0);
    context.set_output(0, entries.indices);
    return context.set_output(1, entries.values);
  }
  Positions sources(next[rows], -1);
  for (int64_t i = 0; i < count; ++i) sources[places[i] = next[entries[i][0]]++] = i;
  const Entries filled = entries.Take(sources);
  const DType dtype = entries.values.dtype();
  for (int64_t row = 0; row < rows; ++row) {
    if (!is_empty[row]) continue;
    filled.indices.mutable_data<int64_t>()[next[row] * rank] = row;
    CopyElements(dtype, context.input(3).data(),
                 filled.values.mutable_data<char>() + next[row] * DTypeSize(dtype), 1);
  }
  context.set_output(0, filled.indices);
  context.set_output(1, filled.values);
}

void FillGrad(GradContext& context) {
  const Values gradients = Apply("SparseFillEmptyRowsGrad", {context.output(3), context.grad(1)});
  context.set(1, gradients[0]);
  context.set(3, gradients[1]);
}

void FillGradShape(ShapeContext& context) {
  WithRank(context.shape(1), 1, "grad_values");
  context.set_output_shape(0, WithRank(context.shape(0), 1, "reverse_index_map"));
  context.set_output_shape(1, {});
}

void FillGradCpu(KernelContext& context) {
  const Tensor& gradient = context.input(1);
  const IntSpan places = AsSpan(context.input(0));
  Positions others(gradient.size());
  std::iota(others.begin(), others.end(), 0);
  for (int64_t place : places) {
    RF_REQUIRE(place >= 0 && place < gradient.size(), "reverse_index_map holds ", place,
               ", which is not in [0, ", gradient.size(), ")");
    others[place] = -1;
  }
  std::erase(others, -1);
  context.set_output(0, TakeRows(gradient, places));
  context.set_output(1, Compute("Sum", {TakeRows(gradient, others), Tensor::Int(0)}));
}

void FillGradGrad(GradContext& context) {
  const Value defaults = Call("Fill", {context.ShapeOfInput(1), context.grad(1)});
  const Value places = Call("ExpandDims", {context.input(0), Int(1)});
  context.set(1, Call("TensorScatterUpdate", {defaults, places, context.grad(0)}));
}

RF_OP_FAMILY(SparseLayout) {
  Op("SparseReorder(input_indices: int64, input_values: T, input_shape: int64)"
     " -> output_indices: int64, output_values: T")
      .Shape(ReorderShape)
      .Cpu(ReorderCpu)
      .Grad(ReorderGrad, SaveInput(0) | SaveInput(2));
  Op("SparseReshape(input_indices: int64, input_shape: int64, new_shape: int64)"
     " -> output_indices: int64, output_shape: int64")
      .Shape(ReshapeShape)
      .Cpu(ReshapeCpu)
      .NoGrad();
  Op("SparseFillEmptyRows(indices: int64, values: T, dense_shape: int64, default_value: T)"
     " -> output_indices: int64, output_values: T, empty_row_indicator: bool,"
     " reverse_index_map: int64")
      .Shape(FillShape)
      .Cpu(FillCpu)
      .Grad(FillGrad, SaveOutput(3));
  Op("SparseFillEmptyRowsGrad(reverse_index_map: int64, grad_values: T)"
     " -> d_values: T, d_default_value: T")
      .Types("T", kNumeric)
      .Shape(FillGradShape)
      .Cpu(FillGradCpu)
      .Grad(FillGradGrad, SaveInput(0));
}

}  // namespace
}  // namespace rillflow::sparse
