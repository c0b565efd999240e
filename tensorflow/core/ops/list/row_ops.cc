// Turning the rows of a tensor into elements of a list, and back.
#include <algorithm>

#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/list/family.h"

namespace rillflow {
namespace {

void RequireRows(const ShapeContext& context, int tensor, int indices) {
  RequireMinRank(context.shape(tensor), 1, "tensor");
  MergeDims(context.shape(tensor).dim(0), WithRank(context.shape(indices), 1, "indices")[0],
            "the numbers of rows and indices");
}

// Row i of `rows` becomes element index(i).
template <typename Index>
void SetRows(KernelContext& context, TensorList list, const Tensor& rows, Index index) {
  const Shape shape = rows.shape().Slice(1);
  RequireRoom(rows.dim(0), kBytesPerHeldTensor);
  const int64_t size = rows.dim(0) ? rows.size() / rows.dim(0) : 0;
  for (int64_t i = 0; i < rows.dim(0); ++i) {
    if (index(i) >= list.size()) list.Resize(index(i) + 1);
    list.Set(index(i), rows.View(i * size, shape));
  }
  context.set_output(0, std::move(list).ToHandle());
}

// Element index(i) becomes row i of the output, but the rows from i up to next(i) are zeros. The
// last input spells the elements' shape.
template <typename Index, typename Next>
void GetRows(KernelContext& context, const TensorList& list, int64_t count, Index index,
             Next next) {
  Shape shape = MergeShapes(ElementShapeInput(context, context.num_inputs() - 1),
                            list.element_shape(), "the requested and the list's element shapes");
  for (int64_t i = next(0); i < count && !shape.is_fully_defined(); i = next(i + 1)) {
    if (const Tensor element = list.Find(index(i))) {
      shape = MergeShapes(shape, element.shape(), "the elements' shapes");
    }
  }
  shape = list.ShapeOfUnset(shape);
  const Tensor& rows = context.AllocateOutput(0, Concatenate({count}, shape));
  const int64_t size = count ? rows.size() / count : 0;
  for (int64_t i = 0; i < count; ++i) {
    if (const int64_t unset = next(i) - i) {
      FillZeros(rows.View(i * size, {unset * size}));
      if ((i += unset) == count) break;
    }
    const Tensor element = list.Get(index(i), shape);
    RF_REQUIRE(element.shape() == shape, "the elements must all have shape ", shape,
               ", but element ", index(i), " has shape ", element.shape());
    CopyElements(list.dtype(), element.data(), rows.mutable_data<char>() + i * element.bytes(),
                 element.size());
  }
}

int64_t InOrder(int64_t i) { return i; }
auto IndexBy(const Tensor& indices) {
  return [data = indices.data<int32_t>()](int64_t i) -> int64_t { return data[i]; };
}

// The shape of the rows of input i of the differentiated op.
Value RowShape(const GradContext& context, int i) {
  return Call("Slice", {context.ShapeOfInput(i), Ints({1}), Ints({-1})});
}

Value GatherRows(const GradContext& context, int tensor, const Value& indices) {
  return Call("TensorListGather", {context.grad(), indices, RowShape(context, tensor)},
              {{"element_dtype", context.input_dtype(tensor)}});
}

// Finds the repeats in a vector of indices.
struct Groups {
  explicit Groups(const Value& indices) : count(SizeOf(indices, 0)) {
    positions = Call("Range", {Int(0), count, Int(1)});
    const Value bound = Call("Max", {Concat({indices, Ints({-1})}), Ints({0})}) + 1;
    last = Call("GatherV2",
                {Call("UnsortedSegmentMax", {positions, indices, bound}), indices, Int(0)});
  }

  Value count, positions;
  // For each position, the last one that has the same index.
  Value last;
};

// Of several rows with one index only the last is written, so only that has a gradient.
Value ScatteredRowsGradient(const GradContext& context, int tensor, const Value& indices) {
  const Groups groups(indices);
  const Value wins = Call("Equal", {groups.last, groups.positions});
  const Value targets = Call("SelectV2", {wins, groups.positions, Int(-1)});
  return Call("UnsortedSegmentSum", {GatherRows(context, tensor, indices), targets, groups.count});
}

// The rows are input 0, and input `declared` spells the elements' shape.
void ListOfRowsShape(ShapeContext& context, int declared) {
  RequireMinRank(context.shape(0), 1, "tensor");
  const Shape shape = ElementShapeInput(context, declared);
  MergeShapes(shape, context.shape(0).Slice(1), "element_shape and the shape of a row");
  SetListOutput(context, context.dtype(0), shape);
}

void FromTensorCpu(KernelContext& context) {
  TensorList list(context.dtype(0), ElementShapeInput(context, 1));
  list.Resize(context.input(0).dim(0));
  SetRows(context, std::move(list), context.input(0), InOrder);
}

void FromTensorGrad(GradContext& context) {
  const int64_t rows = context.input_shape(0).dim(0);
  context.set(0, Call("TensorListStack", {context.grad(), RowShape(context, 0)},
                      {{"element_dtype", context.input_dtype(0)}, {"num_elements", rows}}));
}

void SetStackedShape(ShapeContext& context, int64_t count) {
  if (!context.is_tracing()) return;
  const Shape element =
      TracedElementShape(context, context.output_dtype(0), context.num_inputs() - 1);
  context.set_output_shape(0, Concatenate({count}, element));
}

void StackShape(ShapeContext& context) {
  SetStackedShape(context, std::max(context.attr("num_elements").as_int(), kUnknownDim));
}

void StackCpu(KernelContext& context) {
  const TensorList& list = TensorList::From(context.input(0), context.output_dtype(0));
  const int64_t expected = context.attr("num_elements").as_int();
  RF_REQUIRE(Compatible(expected, list.size()), "expected a list with ", expected,
             " elements, but it has ", list.size());
  GetRows(context, list, list.size(), InOrder, [&](int64_t i) { return list.NextSet(i); });
}

void StackGrad(GradContext& context) {
  context.set(0, Call("TensorListFromTensor", {context.grad(), AnyElementShape()}));
}

void GatherShape(ShapeContext& context) {
  SetStackedShape(context, WithRank(context.shape(1), 1, "indices")[0]);
}

void GatherCpu(KernelContext& context) {
  const Tensor& indices = context.input(1);
  GetRows(context, TensorList::From(context.input(0), context.output_dtype(0)), indices.size(),
          IndexBy(indices), InOrder);
}

// The last row with each index, which is the one that is written, takes the sum of them all.
void GatherGrad(GradContext& context) {
  const Groups groups(context.input(1));
  const Value sums = Call("UnsortedSegmentSum", {context.grad(), groups.last, groups.count});
  context.set(0, Call("TensorListScatterIntoExistingList",
                      {ZerosLike(context.input(0)), sums, context.input(1)}));
}

void ScatterShape(ShapeContext& context) {
  RequireRows(context, 0, 1);
  ListOfRowsShape(context, 2);
}

void ScatterCpu(KernelContext& context) {
  const int64_t size = context.num_inputs() > 3 ? ScalarInput(context, 3) : -1;
  for (int64_t index : context.input(1).ToInts()) {
    RF_REQUIRE(size < 0 || index < size, "there is no element ", index, " among ", size);
  }
  TensorList list(context.dtype(0), ElementShapeInput(context, 2));
  if (size != -1) list.Resize(size);
  SetRows(context, std::move(list), context.input(0), IndexBy(context.input(1)));
}

void ScatterGrad(GradContext& context) {
  context.set(0, ScatteredRowsGradient(context, 0, context.input(1)));
}

void ScatterIntoShape(ShapeContext& context) {
  RequireRows(context, 1, 2);
  SameListAsInput(context);
}

void ScatterIntoCpu(KernelContext& context) {
  SetRows(context, TensorList::From(context.input(0), context.dtype(1)), context.input(1),
          IndexBy(context.input(2)));
}

void ScatterIntoGrad(GradContext& context) {
  const Value& indices = context.input(2);
  if (context.needs(1)) context.set(1, ScatteredRowsGradient(context, 1, indices));
  if (!context.needs(0)) return;
  const Value zeros = Zeros(context.input_dtype(1), context.ShapeOfInput(1));
  const Value rest = Call("TensorListScatterIntoExistingList", {context.grad(), zeros, indices});
  context.set(0, ResizeLike(rest, context.input(0)));
}

RF_OP_FAMILY(ListRows) {
  Op("TensorListFromTensor(tensor: element_dtype, element_shape: shape_type) "
     "-> output_handle: variant")
      .Types("shape_type", kIndices)
      .Shape([](ShapeContext& context) { ListOfRowsShape(context, 1); })
      .Cpu(FromTensorCpu)
      .Grad(FromTensorGrad);
  Op("TensorListStack(input_handle: variant, element_shape: int32; element_dtype: type, "
     "num_elements: int = -1) -> tensor: element_dtype")
      .Shape(StackShape)
      .Cpu(StackCpu)
      .Grad(StackGrad);
  Op("TensorListGather(input_handle: variant, indices: int32, element_shape: int32; "
     "element_dtype: type) -> values: element_dtype")
      .Shape(GatherShape)
      .Cpu(GatherCpu)
      .Grad(GatherGrad, SaveInput(0) | SaveInput(1));
  for (const char* signature :
       {"TensorListScatter(tensor: element_dtype, indices: int32, element_shape: shape_type) "
        "-> output_handle: variant",
        "TensorListScatterV2(tensor: element_dtype, indices: int32, element_shape: shape_type, "
        "num_elements: int32) -> output_handle: variant"}) {
    Op(signature)
        .Types("shape_type", kIndices)
        .Shape(ScatterShape)
        .Cpu(ScatterCpu)
        .Grad(ScatterGrad, SaveInput(1));
  }
  Op("TensorListScatterIntoExistingList(input_handle: variant, tensor: element_dtype, "
     "indices: int32) -> output_handle: variant")
      .Shape(ScatterIntoShape)
      .Cpu(ScatterIntoCpu)
      .Grad(ScatterIntoGrad, SaveInput(0) | SaveInput(2));
}

}  // namespace
}  // namespace rillflow
