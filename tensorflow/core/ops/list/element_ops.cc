// Making tensor lists, and reading and writing one element at a time. The gradient of a list is a
// list of the same size.
#include "tensorflow/core/ops/list/family.h"

namespace rillflow {
namespace {

DType ElementDType(const OpContext& context) { return context.attr("element_dtype").as_type(); }

void NewListShape(ShapeContext& context) {
  SetListOutput(context, ElementDType(context), ElementShapeInput(context, 0));
}

void EmptyCpu(KernelContext& context) {
  TensorList list(ElementDType(context), ElementShapeInput(context, 0), ScalarInput(context, 1));
  context.set_output(0, std::move(list).ToHandle());
}

void ReserveCpu(KernelContext& context) {
  TensorList list(ElementDType(context), ElementShapeInput(context, 0));
  list.Resize(ScalarInput(context, 1));
  context.set_output(0, std::move(list).ToHandle());
}

// The element is the last input.
void WriteShape(ShapeContext& context) {
  SameListAsInput(context);
  if (!context.is_tracing()) return;
  const int last = context.num_inputs() - 1;
  for (const TensorType& held : context.contents(0)) {
    RF_REQUIRE(held.dtype == context.dtype(last) && Compatible(held.shape, context.shape(last)),
               "a list of ", held, " cannot hold ", context.dtype(last), context.shape(last));
  }
}

// The element is the last output, and its shape is the last input.
void ReadShape(ShapeContext& context) {
  if (!context.is_tracing()) return;
  const int last = context.num_outputs() - 1;
  if (last > 0) SameListAsInput(context);
  context.set_output_shape(
      last, TracedElementShape(context, context.output_dtype(last), context.num_inputs() - 1));
}

Tensor ReadElement(const KernelContext& context, const TensorList& list, int64_t index) {
  const Shape requested = ElementShapeInput(context, context.num_inputs() - 1);
  Tensor element = list.Get(index, requested);
  RF_REQUIRE(Compatible(element.shape(), requested), "element ", index, " has shape ",
             element.shape(), ", but element_shape is ", requested);
  return element;
}

void PushBackCpu(KernelContext& context) {
  TensorList list = TensorList::From(context.input(0), context.dtype(1));
  list.Resize(list.size() + 1);
  list.Set(list.size() - 1, context.input(1));
  context.set_output(0, std::move(list).ToHandle());
}

void PushBackGrad(GradContext& context) {
  const Values popped = Apply("TensorListPopBack", {context.grad(), context.ShapeOfInput(1)},
                              {{"element_dtype", context.input_dtype(1)}});
  for (int i : {0, 1}) context.set(i, popped[i]);
}

void PopBackCpu(KernelContext& context) {
  TensorList list = TensorList::From(context.input(0), context.output_dtype(1));
  RF_REQUIRE(list.size() > 0, "the list is empty");
  context.set_output(1, ReadElement(context, list, list.size() - 1));
  list.Resize(list.size() - 1);
  context.set_output(0, std::move(list).ToHandle());
}

void PopBackGrad(GradContext& context) {
  context.set(0, Call("TensorListPushBack", {context.grad(0), context.grad(1)}));
}

void GetItemCpu(KernelContext& context) {
  const TensorList& list = TensorList::From(context.input(0), context.output_dtype(0));
  context.set_output(0, ReadElement(context, list, ScalarInput(context, 1)));
}

void GetItemGrad(GradContext& context) {
  context.set(0, Call("TensorListSetItem",
                      {ZerosLike(context.input(0)), context.input(1), context.grad()}));
}

void SetItemCpu(KernelContext& context) {
  TensorList list = TensorList::From(context.input(0), context.dtype(2));
  const int64_t index = ScalarInput(context, 1);
  if (index >= list.size() && context.attr("resize_if_index_out_of_bounds").as_bool()) {
    list.Resize(index + 1);
  }
  list.Set(index, context.input(2));
  context.set_output(0, std::move(list).ToHandle());
}

void SetItemGrad(GradContext& context) {
  const Value item =
      Call("TensorListGetItem", {context.grad(), context.input(1), context.ShapeOfInput(2)},
           {{"element_dtype", context.input_dtype(2)}});
  context.set(2, item);
  if (!context.needs(0)) return;
  const Value rest = Call("TensorListSetItem", {context.grad(), context.input(1), ZerosLike(item)});
  const bool may_grow = context.attr("resize_if_index_out_of_bounds").as_bool();
  context.set(0, may_grow ? ResizeLike(rest, context.input(0)) : rest);
}

void ResizeCpu(KernelContext& context) {
  TensorList list = TensorList::From(context.input(0));
  list.Resize(ScalarInput(context, 1));
  context.set_output(0, std::move(list).ToHandle());
}

// The zeros know the shapes of the elements that were cut off.
void ResizeGrad(GradContext& context) {
  const Value& list = context.input(0);
  context.set(0, Call("AddN", {ZerosLike(list), ResizeLike(context.grad(), list)}));
}

void LengthCpu(KernelContext& context) {
  *context.output().mutable_data<int32_t>() = TensorList::From(context.input(0)).size();
}

// Whether it is a scalar or a vector depends on the list.
void ElementShapeShape(ShapeContext& context) {
  const Contents contents = context.contents(0);
  if (contents.size() == 1 && contents[0].shape.has_rank()) {
    context.set_output_shape(0, {contents[0].shape.rank()});
  }
}

void ElementShapeCpu(KernelContext& context) {
  const Shape& shape = TensorList::From(context.input(0)).element_shape();
  context.set_output(0, EncodeElementShape(shape, context.output_dtype(0)));
}

RF_OP_FAMILY(ListElements) {
  Op("EmptyTensorList(element_shape: shape_type, max_num_elements: int32; element_dtype: type) "
     "-> handle: variant")
      .Types("shape_type", kIndices)
      .Shape(NewListShape)
      .Cpu(EmptyCpu)
      .NoGrad();
  Op("TensorListReserve(element_shape: shape_type, num_elements: int32; element_dtype: type) "
     "-> handle: variant")
      .Types("shape_type", kIndices)
      .Shape(NewListShape)
      .Cpu(ReserveCpu)
      .NoGrad();
  Op("TensorListPushBack(input_handle: variant, tensor: element_dtype) -> output_handle: variant")
      .Shape(WriteShape)
      .Cpu(PushBackCpu)
      .Grad(PushBackGrad);
  Op("TensorListPopBack(input_handle: variant, element_shape: int32; element_dtype: type) "
     "-> output_handle: variant, tensor: element_dtype")
      .Shape(ReadShape)
      .Cpu(PopBackCpu)
      .Grad(PopBackGrad);
  Op("TensorListGetItem(input_handle: variant, index: int32, element_shape: Tshape; "
     "element_dtype: type) -> item: element_dtype")
      .Types("Tshape", kIndices)
      .Shape(ReadShape)
      .Cpu(GetItemCpu)
      .Grad(GetItemGrad, SaveInput(0) | SaveInput(1));
  Op("TensorListSetItem(input_handle: variant, index: int32, item: element_dtype; "
     "resize_if_index_out_of_bounds: bool = false) -> output_handle: variant")
      .Shape(WriteShape)
      .Cpu(SetItemCpu)
      .Grad(SetItemGrad, SaveInput(0) | SaveInput(1));
  Op("TensorListResize(input_handle: variant, size: int32) -> output_handle: variant")
      .Shape(SameListAsInput)
      .Cpu(ResizeCpu)
      .Grad(ResizeGrad, SaveInput(0));
  Op("TensorListLength(input_handle: variant) -> length: int32")
      .Shape(ScalarOutputs)
      .Cpu(LengthCpu)
      .NoGrad();
  Op("TensorListElementShape(input_handle: variant; shape_type: type) -> element_shape: shape_type")
      .Types("shape_type", kIndices)
      .Shape(ElementShapeShape)
      .Cpu(ElementShapeCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
