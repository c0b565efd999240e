// Ops on tensors that hold several lists.
#include "tensorflow/core/ops/list/family.h"

namespace rillflow {
namespace {

// Gives output 0 a changed copy of each list of input 0.
void ChangeEach(KernelContext& context, DType dtype,
                FunctionRef<void(TensorList&, int64_t)> change) {
  const Tensor& handles = context.input(0);
  auto* results = context.output().mutable_data<Ref<Object>>();
  for (int64_t i = 0; i < handles.size(); ++i) {
    TensorList list = TensorList::From(handles.View(i, {}), dtype);
    change(list, i);
    results[i] = *std::move(list).ToHandle().data<Ref<Object>>();
  }
}

void PushBackBatchShape(ShapeContext& context) {
  const Shape handles = WithRank(context.shape(0), 1, "input_handles");
  RequireMinRank(context.shape(1), 1, "tensor");
  context.set_output_shape(
      0, {MergeDims(handles[0], context.shape(1).dim(0), "the numbers of lists and of rows")});
  context.set_output_contents(0, {{context.dtype(1)}});
}

void PushBackBatchCpu(KernelContext& context) {
  const Tensor& rows = context.input(1);
  const Shape row = rows.shape().Slice(1);
  ChangeEach(context, rows.dtype(), [&](TensorList& list, int64_t i) {
    list.Resize(list.size() + 1);
    list.Set(list.size() - 1, rows.View(i * row.num_elements(), row));
  });
}

void ConcatListsShape(ShapeContext& context) {
  context.set_output_shape(0, MergeShapes(context.shape(0), context.shape(1)));
  context.set_output_contents(0, {{context.attr("element_dtype").as_type()}});
}

void ConcatListsCpu(KernelContext& context) {
  const DType dtype = context.attr("element_dtype").as_type();
  ChangeEach(context, dtype, [&](TensorList& list, int64_t i) {
    const Tensor handle = context.input(1).View(i, {});
    const TensorList& tail = TensorList::From(handle, dtype);
    MergeShapes(list.element_shape(), tail.element_shape(), "the lists' element shapes");
    const int64_t start = list.size();
    list.Resize(start + tail.size());
    for (int64_t k = tail.NextSet(0); k < tail.size(); k = tail.NextSet(k + 1)) {
      list.Set(start + k, tail.Find(k));
    }
  });
}

RF_OP_FAMILY(ListBatches) {
  Op("TensorListPushBackBatch(input_handles: variant, tensor: element_dtype) "
     "-> output_handles: variant")
      .Shape(PushBackBatchShape)
      .Cpu(PushBackBatchCpu)
      .NoGrad();
  Op("TensorListConcatLists(input_a: variant, input_b: variant; element_dtype: type) "
     "-> output: variant")
      .Shape(ConcatListsShape)
      .Cpu(ConcatListsCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
