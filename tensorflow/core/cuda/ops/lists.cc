// Tensor lists. A list is an object of the host, whose elements may lie on a GPU.
#include <numeric>
#include <typeinfo>

#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/ops/list/family.h"

namespace rillflow::cuda {
namespace {

bool IsList(const Tensor& scalar) {
  static const Tensor& sample = *new Tensor(TensorList(DType::kFloat32, {}).ToHandle());
  const Object *object = scalar.object_or_null(), *model = sample.object_or_null();
  return object && typeid(*object) == typeid(*model);
}

Tensor ListOnHost(const Tensor& handle) {
  const TensorList& list = TensorList::From(handle);
  TensorList copy(list.dtype(), list.element_shape());
  copy.Resize(list.size());
  bool is_changed = false;
  for (int64_t i = 0; i < list.size(); ++i) {
    const Tensor element = list.Find(i);
    if (!element) continue;
    const Tensor on_host = OnHost(element);
    is_changed |= on_host.data() != element.data();
    copy.Set(i, on_host);
  }
  return is_changed ? std::move(copy).ToHandle() : handle;
}

// Whatever is unusual is left to the CPU, which also reports the errors.
bool StackElements(KernelContext& context, const TensorList& list, IntSpan indices) {
  if (!kPlainData.contains(list.dtype()) || indices.empty()) return false;
  const Shape requested = ElementShapeInput(context, context.num_inputs() - 1);
  std::vector<Tensor> elements;
  for (int64_t index : indices) {
    const Shape& shape = elements.empty() ? requested : elements[0].shape();
    elements.push_back(list.Get(index, shape));
    if (!Compatible(elements.back().shape(), elements[0].shape())) return false;
  }
  if (!Compatible(elements[0].shape(), requested)) return false;
  SmallVector<const Tensor*, 8> parts;
  for (const Tensor& element : elements) parts.push_back(&element);
  context.set_output(0, RunOp(GetOp("Pack"), {}, parts)[0]);
  return true;
}

bool StackGpu(KernelContext& context) {
  const TensorList& list = TensorList::From(context.input(0), context.output_dtype(0));
  Dims indices(list.size());
  std::iota(indices.begin(), indices.end(), 0);
  return Compatible(context.attr("num_elements").as_int(), list.size()) &&
         StackElements(context, list, indices);
}

bool GatherGpu(KernelContext& context) {
  return StackElements(context, TensorList::From(context.input(0), context.output_dtype(0)),
                       context.input(1).ToInts());
}

RF_GPU_OPS(Lists) {
  for (const char* name : {"EmptyTensorList", "TensorListReserve"}) {
    CpuKernelServes(name).HostInputs({0, 1});
  }
  for (const char* name : {"PushBack", "Length", "ElementShape"}) {
    CpuKernelServes(StrCat("TensorList", name));
  }
  for (const char* name : {"PopBack", "SetItem", "Resize", "FromTensor"}) {
    CpuKernelServes(StrCat("TensorList", name)).HostInputs({1});
  }
  for (const char* name : {"GetItem", "Scatter", "ScatterV2"}) {
    CpuKernelServes(StrCat("TensorList", name)).HostInputs({1, 2, 3});
  }
  CpuKernelServes("TensorListScatterIntoExistingList").HostInputs({2});
  GpuOp("TensorListStack", StackGpu).HostInputs({1});
  GpuOp("TensorListGather", GatherGpu).HostInputs({1, 2});
}

}  // namespace

Tensor OnHost(const Tensor& tensor) {
  if (Gpu* home = Gpu::Of(tensor)) return home->Download(tensor);
  Tensor result = tensor;
  for (int64_t i = 0; tensor.dtype() == DType::kVariant && i < tensor.size(); ++i) {
    const Tensor handle = tensor.View(i, {});
    const Tensor converted = IsList(handle) ? ListOnHost(handle) : handle;
    if (converted.data() == handle.data()) continue;
    if (result.data() == tensor.data()) result = tensor.Clone();
    result.mutable_data<Ref<Object>>()[i] = *converted.data<Ref<Object>>();
  }
  return result;
}

}  // namespace rillflow::cuda
