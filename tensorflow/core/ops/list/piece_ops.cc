// Cutting a tensor into elements of a list along its first axis, and joining them again.
#include "tensorflow/core/ops/list/family.h"

namespace rillflow {
namespace {

Shape WithFirstSize(Shape shape, int64_t size) {
  RequireMinRank(shape, 1, "an element");
  if (shape.has_rank()) shape[0] = size;
  return shape;
}

void ConcatShape(ShapeContext& context) {
  if (!context.is_tracing()) return;
  const Shape element = TracedElementShape(context, context.output_dtype(0), 1);
  context.set_output_shape(0, WithFirstSize(element, kUnknownDim));
  context.set_output_shape(1, {kUnknownDim});
}

void ConcatCpu(KernelContext& context) {
  const TensorList& list = TensorList::From(context.input(0), context.output_dtype(0));
  const Shape declared = MergeShapes(ElementShapeInput(context, 1), list.element_shape(),
                                     "the requested and the list's element shapes");
  const Tensor& given_lengths = context.input(2);
  Shape shape = WithFirstSize(declared, kUnknownDim);
  int64_t* lengths = context.AllocateOutput(1, {list.size()}).mutable_data<int64_t>();
  int64_t total = 0;
  for (int64_t i = 0; i < list.size(); ++i) {
    if (const Tensor element = list.Find(i)) {
      shape = MergeShapes(shape, WithFirstSize(element.shape(), kUnknownDim),
                          "but for their first axis, the elements' shapes");
      lengths[i] = element.dim(0);
    } else {
      lengths[i] = i < given_lengths.size() ? given_lengths.IntAt(i) : declared.dim(0);
      RF_REQUIRE(lengths[i] >= 0, "element ", i, " is not set, and neither element_shape nor ",
                 "leading_dims gives its length");
    }
    total = AddDims(total, lengths[i]);
  }
  shape = WithFirstSize(shape, total);
  RF_REQUIRE(shape.is_fully_defined(), "no element is set, so all but the first size of ",
             "element_shape must be known, but it is ", declared);
  char* next = context.AllocateOutput(0, shape).mutable_data<char>();
  for (int64_t i = 0; i < list.size(); ++i) {
    Tensor element = list.Find(i);
    if (!element) element = Tensor::Zeros(list.dtype(), WithFirstSize(shape, lengths[i]));
    CopyElements(list.dtype(), element.data(), next, element.size());
    next += element.bytes();
  }
}

void ConcatGrad(GradContext& context) {
  context.set(0, Call("TensorListSplit", {context.grad(), AnyElementShape(), context.output(1)}));
}

void SplitShape(ShapeContext& context) {
  WithRank(context.shape(2), 1, "lengths");
  const Shape declared = ElementShapeInput(context, 1);
  MergeShapes(declared, WithFirstSize(context.shape(0), kUnknownDim),
              "but for their first axis, element_shape and the tensor's shape");
  SetListOutput(context, context.dtype(0), declared);
}

void SplitCpu(KernelContext& context) {
  const Tensor& tensor = context.input(0);
  const Dims lengths = context.input(2).ToInts();
  int64_t total = 0;
  for (int64_t length : lengths) {
    RF_REQUIRE(length >= 0, "lengths must not be negative, but one is ", length);
    total = AddDims(total, length);
  }
  RF_REQUIRE(total == tensor.dim(0), "lengths add up to ", total, ", but the tensor has shape ",
             tensor.shape());
  TensorList list(tensor.dtype(), ElementShapeInput(context, 1));
  list.Resize(lengths.size());
  for (int64_t i = 0, offset = 0; i < lengths.size(); ++i) {
    const Tensor piece = tensor.View(offset, WithFirstSize(tensor.shape(), lengths[i]));
    list.Set(i, piece);
    offset += piece.size();
  }
  context.set_output(0, std::move(list).ToHandle());
}

void SplitGrad(GradContext& context) {
  const Value rest = Call("Slice", {context.ShapeOfInput(0), Ints({1}), Ints({-1})});
  const Value joined =
      Call("TensorListConcatV2", {context.grad(), Concat({Ints({-1}), rest}), context.input(2)},
           {{"element_dtype", context.input_dtype(0)}});
  context.set(0, Reshape(joined, context.ShapeOfInput(0)));
}

void OlderConcat(ExpandContext& context) {
  const Value shape = Constant(EncodeElementShape(context.attr("element_shape").as_shape()));
  context.outputs() =
      Apply("TensorListConcatV2", {context.input(0), shape, Ints({}, DType::kInt64)},
            {{"element_dtype", context.attr("element_dtype")}});
}

RF_OP_FAMILY(ListPieces) {
  Op("TensorListConcat(input_handle: variant; element_dtype: type, element_shape: shape = unknown) "
     "-> tensor: element_dtype, lengths: int64")
      .Expand(OlderConcat);
  Op("TensorListConcatV2(input_handle: variant, element_shape: shape_type, leading_dims: int64; "
     "element_dtype: type) -> tensor: element_dtype, lengths: int64")
      .Types("shape_type", kIndices)
      .Shape(ConcatShape)
      .Cpu(ConcatCpu)
      .Grad(ConcatGrad, SaveOutput(1));
  Op("TensorListSplit(tensor: element_dtype, element_shape: shape_type, lengths: int64) "
     "-> output_handle: variant")
      .Types("shape_type", kIndices)
      .Shape(SplitShape)
      .Cpu(SplitCpu)
      .Grad(SplitGrad, SaveInput(2));
}

}  // namespace
}  // namespace rillflow
