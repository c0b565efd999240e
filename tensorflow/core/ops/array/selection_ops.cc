// Ops whose results have sizes that depend on the data.
#include <algorithm>
#include <utility>

#include "tensorflow/core/kernels/cpu/movement/positions.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Output `i` becomes the given rows of `data`.
void OutputRows(KernelContext& context, int i, const Tensor& data, int64_t limit,
                const Tensor& rows) {
  const Shape shape = Concatenate(rows.shape(), context.output_shape(i).Slice(1));
  GatherRows(data, {.limit = limit}, rows, context.AllocateOutput(i, shape));
}

void StitchShape(ShapeContext& context) {
  const int count = context.num_inputs() / 2;
  Shape row = Shape::UnknownRank();
  int64_t rows = 0;
  for (int i = 0; i < count; ++i) {
    row =
        MergeShapes(row, ShapeOfLabelled(context.shape(count + i), context.shape(i), "its indices"),
                    "the shapes of the rows of all data");
    const Tensor* indices = context.constant(i);
    if (!indices) rows = kUnknownDim;
    if (rows < 0 || indices->size() == 0) continue;
    const int32_t* first = indices->data<int32_t>();
    rows = std::max(rows, int64_t{1} + *std::max_element(first, first + indices->size()));
  }
  context.set_output_shape(0, Concatenate({rows}, row));
}

void StitchCpu(KernelContext& context) {
  const int count = context.num_inputs() / 2;
  const Tensor& output = context.output();
  FillZeros(output);
  for (int i = 0; i < count; ++i) {
    ScatterRows(context.input(count + i), RowNumbers(context.input(i), output.dim(0)), nullptr,
                output.dim(0), output);
  }
}

// Of rows with one index, only the last reaches the output. Stitching their numbers finds it.
void StitchGrad(GradContext& context) {
  const int count = context.num_inputs() / 2;
  Values flat, sizes;
  for (int i = 0; i < count; ++i) {
    flat.push_back(Reshape(context.input(i), {-1}));
    sizes.push_back(CountOf(flat[i]));
  }
  const Value indices = Concat(flat), one = Int(1, kSizeType);
  // A row that nothing wrote is zero, and so gets the number -1, which the sum leaves out.
  const Value numbers = Numbered(ShapeOf(indices, kSizeType));
  const Value writers = Call("DynamicStitch", {indices, numbers + one}) - one;
  const Value rows = Call("UnsortedSegmentSum", {context.grad(), writers, CountOf(indices)});
  const Values parts = Apply("SplitV", {rows, Call("Pack", sizes), Int(0)}, {{"num_split", count}});
  for (int i = 0; i < count; ++i) {
    context.set(count + i, Reshape(parts[i], context.ShapeOfInput(count + i, kSizeType)));
  }
}

void PartitionShape(ShapeContext& context) {
  RF_REQUIRE(context.num_outputs() > 0, "num_partitions must be positive, but is 0");
  const Shape part =
      Concatenate({kUnknownDim}, ShapeOfLabelled(context.shape(0), context.shape(1), "partitions"));
  for (int i = 0; i < context.num_outputs(); ++i) context.set_output_shape(i, part);
}

void PartitionCpu(KernelContext& context) {
  const Tensor labels = RowNumbers(context.input(1), context.num_outputs(), "partitions");
  // A counting sort of the row numbers, by blocks. `places` has a row of counts for each block,
  // padded so that no two share a cache line.
  const int64_t size = labels.size(), count = context.num_outputs(), stride = count + 8;
  const int64_t block = std::max<int64_t>(1 << 14, stride), blocks = size / block + 1;
  std::vector<int64_t> places(blocks * stride), starts(count + 1);
  const auto for_each_row = [&](auto visit) {
    ParallelTasks(blocks, [&](int64_t i) {
      const int64_t* label = labels.data<int64_t>();
      int64_t* own = &places[i * stride];
      for (int64_t row = i * block, end = std::min(size, row + block); row < end; ++row) {
        visit(row, own[label[row]]++);
      }
    });
  };
  for_each_row([](int64_t, int64_t) {});
  for (int64_t part = 0, total = 0; part < count; starts[++part] = total) {
    for (int64_t i = 0; i < blocks; ++i) total += std::exchange(places[i * stride + part], total);
  }
  const Tensor order(DType::kInt64, {size});
  for_each_row([rows = order.mutable_data<int64_t>()](int64_t row, int64_t at) { rows[at] = row; });
  for (int i = 0; i < count; ++i) {
    OutputRows(context, i, context.input(0), size,
               order.View(starts[i], {starts[i + 1] - starts[i]}));
  }
}

void PartitionGrad(GradContext& context) {
  const Value& partitions = context.input(1);
  const Value numbers = Cast(Numbered(ShapeOf(partitions, kSizeType)), DType::kInt32);
  Values inputs =
      Apply("DynamicPartition", {numbers, partitions}, CopyAttrs(context, {"num_partitions"}));
  for (int i = 0; i < context.num_outputs(); ++i) inputs.push_back(context.grad(i));
  context.set(0, Reshape(Call("DynamicStitch", inputs), context.ShapeOfInput(0, kSizeType)));
}

void UniqueShape(ShapeContext& context) {
  for (int i = 0; i < context.num_outputs(); ++i) context.set_output_shape(i, {kUnknownDim});
  context.set_output_shape(1, WithRank(context.shape(0), 1, "x"));
}

// The axis along which slices are compared, if it is known. Giving none means a vector's.
std::optional<int> UniqueAxis(const ShapeContext& context) {
  if (context.num_inputs() == 1) return 0;
  const int64_t count = WithRank(context.shape(1), 1, "axis")[0];
  RF_REQUIRE(count <= 1, "axis must have at most one element, but has ", count);
  if (count == 0) {
    WithRank(context.shape(0), 1, "x, when no axis is given,");
    return 0;
  }
  const auto axes = context.IntsInput(1);
  if (!axes || !context.shape(0).has_rank()) return std::nullopt;
  return CanonicalAxis((*axes)[0], context.shape(0).rank());
}

void UniqueSlicesShape(ShapeContext& context) {
  for (int i = 1; i < context.num_outputs(); ++i) context.set_output_shape(i, {kUnknownDim});
  const std::optional<int> axis = UniqueAxis(context);
  Shape shape = context.shape(0);
  if (!axis || !shape.has_rank()) return;
  context.set_output_shape(1, {std::exchange(shape[*axis], kUnknownDim)});
  context.set_output_shape(0, shape);
}

// Two slices are equal if their elements fall in the same groups, so those spell a slice's key.
Tensor SliceKeys(const Tensor& input, int axis) {
  if (input.rank() == 1) return input;
  const Tensor numbers = GroupEqualElements(input, DType::kInt64).numbers;
  const Tensor keys(DType::kString, {input.dim(axis)});
  if (input.size() == 0) return keys;
  const int64_t width = input.shape().Slice(axis + 1).num_elements();
  for (int64_t run = 0; run * width < input.size(); ++run) {
    const auto* bytes = reinterpret_cast<const char*>(numbers.data<int64_t>() + run * width);
    keys.mutable_data<std::string>()[run % keys.size()].append(bytes, width * sizeof(int64_t));
  }
  return keys;
}

void UniqueCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  const int axis = *UniqueAxis(context);
  const DType number_dtype = context.output_dtype(1);
  const auto [numbers, firsts] = GroupEqualElements(SliceKeys(input, axis), number_dtype);
  Shape shape = input.shape();
  shape[axis] = firsts.size();
  GatherRows(input, {.outer = shape.Slice(0, axis).num_elements(), .limit = input.dim(axis)},
             firsts, context.AllocateOutput(0, shape));
  context.set_output(1, numbers);
  if (context.num_outputs() > 2) {
    context.set_output(2, Tensor::Ints(CountOccurrences(numbers, firsts.size()), number_dtype));
  }
}

}  // namespace

RF_OP_FAMILY(SelectionOps) {
  Op("Where(input: T) -> index: int64")
      .Types("T", kPlainData)
      .Shape([](ShapeContext& context) {
        context.set_output_shape(0, {kUnknownDim, context.shape(0).rank()});
      })
      .Cpu([](KernelContext& context) {
        context.set_output(0, NonzeroCoordinates(context.input(0)));
      })
      .NoGrad();

  Op("DynamicStitch(indices: N * int32, data: N * T) -> merged: T")
      .Types("T", kPlainData | DType::kString)
      .Shape(StitchShape)
      .Cpu(StitchCpu)
      .Grad(StitchGrad, kSaveInputs);

  Op("DynamicPartition(data: T, partitions: int32; num_partitions: int)"
     " -> outputs: num_partitions * T")
      .Shape(PartitionShape)
      .Cpu(PartitionCpu)
      .Grad(PartitionGrad, SaveInput(1));

  for (const char* signature :
       {"Unique(x: T; out_idx: type = int32) -> y: T, idx: out_idx",
        "UniqueWithCounts(x: T; out_idx: type = int32) -> y: T, idx: out_idx, count: out_idx"}) {
    Op(signature)
        .Types("T", kReal | DType::kBool | DType::kString)
        .Types("out_idx", kIndices)
        .Shape(UniqueShape)
        .Cpu(UniqueCpu);
  }
  for (const char* signature :
       {"UniqueV2(x: T, axis: Taxis; out_idx: type = int32) -> y: T, idx: out_idx",
        "UniqueWithCountsV2(x: T, axis: Taxis; out_idx: type = int32)"
        " -> y: T, idx: out_idx, count: out_idx"}) {
    Op(signature)
        .Types("T", kReal | DType::kBool | DType::kString)
        .Types("Taxis", kIndices)
        .Types("out_idx", kIndices)
        .Shape(UniqueSlicesShape)
        .Cpu(UniqueCpu);
  }
}

}  // namespace rillflow
