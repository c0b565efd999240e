// Making, reading and copying handles.
#include "tensorflow/c/basics/buffer.h"
#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/eager/dlpack.h"
#include "tensorflow/c/eager/internal/plugin_device.h"
#include "tensorflow/core/formats/dlpack/managed_tensors.h"
#include "tensorflow/core/ops/parallel/parallel_device.h"
#include "tensorflow/core/runtime/apply.h"

using namespace rillflow;
using namespace rillflow::c;

struct TFE_TensorDebugInfo {
  Shape shape;
};

TFE_TensorHandle::TFE_TensorHandle(Value content, TFE_Context* owner)
    : context(Ref<TFE_Context>::Share(content.device() == &HostDevice() ? nullptr : owner)),
      value(std::move(content)) {}

namespace rillflow::c {
namespace {

class DeviceMemory final : public Buffer {
 public:
  explicit DeviceMemory(std::function<void()> release) : release_(std::move(release)) {}
  ~DeviceMemory() override { release_(); }

 private:
  const std::function<void()> release_;
};

TFE_TensorHandle* OnHost(Tensor tensor) {
  return new TFE_TensorHandle(Value(std::move(tensor)), nullptr);
}

DType PlainDType(const TF_DataType& type) {
  const DType dtype = ToDType(type);
  RF_REQUIRE(kPlainData.contains(dtype), "a ", dtype, " tensor cannot be made from bytes");
  return dtype;
}

const Tensor& PlainMemory(const Value& value) {
  RF_REQUIRE(!value.device()->is_custom(), "the memory of ", value.device()->name(), " is its own");
  RF_REQUIRE(kPlainData.contains(value.dtype()), "the memory of a ", value.dtype(),
             " tensor is private");
  return value.tensor();
}

const Tensor& HostMemory(const Value& value) {
  RF_REQUIRE(value.device()->uses_host_memory(), "DLPack takes a tensor on a CPU, not on ",
             value.device()->name());
  return value.tensor();
}

}  // namespace

const Value& ValueOf(const TFE_TensorHandle* handle) {
  RF_REQUIRE(handle, "Invalid handle");
  return handle->value;
}

const Value& ValueIn(const TFE_Context& context, const TFE_TensorHandle* handle) {
  const Value& value = ValueOf(handle);
  RF_REQUIRE(!handle->context || handle->context.get() == &context,
             "the handle belongs to another context");
  return value;
}

Handle CopyToDevice(TFE_Context& context, TFE_TensorHandle* handle, Device& target) {
  const Value& value = ValueIn(context, handle);
  if (PluginDevice* plugin = AsPlugin(&target)) return plugin->CopyIn(handle);
  if (PluginDevice* plugin = AsPlugin(value.device())) return plugin->CopyOut(handle, target);
  if (value.device() == &target) return Handle::Share(handle);
  if (target.is_custom()) {
    Throw(Code::kUnimplemented,
          "Trying to copy a tensor on to a parallel device. Pack a tensor "
          "for each of its components explicitly");
  }
  if (value.device()->is_custom() || value.dtype() == DType::kResource) {
    return MakeRef<TFE_TensorHandle>(Value(TensorOn(target, value), &target), &context);
  }
  const ContextScope scope(context, &target);
  return MakeRef<TFE_TensorHandle>(Call("Identity", {value}), &context);
}

}  // namespace rillflow::c

TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor, TF_Status* status) {
  return Guard(status, [&] { return OnHost(ToTensor(tensor)); });
}

TFE_TensorHandle* TFE_NewTensorHandleFromTensor(TFE_Context*, TF_Tensor* tensor,
                                                TF_Status* status) {
  return TFE_NewTensorHandle(tensor, status);
}

TFE_TensorHandle* TFE_NewTensorHandleFromScalar(TF_DataType type, void* data, size_t length,
                                                TF_Status* status) {
  return Guard(status, [&] {
    const Tensor scalar(PlainDType(type), {});
    RF_REQUIRE(length == scalar.bytes(), "a ", scalar.dtype(), " has ", scalar.bytes(),
               " bytes, not ", length);
    BytesOf(data, length).copy(scalar.mutable_data<char>(), length);
    return OnHost(scalar);
  });
}

TFE_TensorHandle* TFE_NewTensorHandleFromDeviceMemory(TFE_Context* context, const char* device_name,
                                                      TF_DataType type, const int64_t* dims,
                                                      int num_dims, void* data, size_t length,
                                                      void (*deallocator)(void*, size_t, void*),
                                                      void* argument, TF_Status* status) {
  return Guard(status, [&] {
    const auto buffer = MakeRef<DeviceMemory>([=] {
      if (deallocator) deallocator(data, length, argument);
    });
    Device& device =
        Required(context, "the context").GetDevice(RequiredText(device_name, "the device"));
    RF_REQUIRE(!device.is_custom(), "use TFE_NewCustomDeviceTensorHandle for ", device.name());
    const DType dtype = PlainDType(type);
    RF_REQUIRE(
        reinterpret_cast<uintptr_t>(BytesOf(data, length).data()) % DTypeSize(RealDType(dtype)) ==
            0,
        "the memory is not aligned to its elements");
    const TF_Tensor tensor{NumberOf(type), c::ShapeOf(dims, num_dims), buffer, data, length};
    return new TFE_TensorHandle(Value(ToTensor(&tensor), &device), context);
  });
}

TF_Tensor* TFE_AllocateHostTensor(TFE_Context*, TF_DataType type, const int64_t* dims, int num_dims,
                                  TF_Status* status) {
  return Guard(status, [&] {
    const DType dtype = NumberOf(type) == TF_STRING ? DType::kString : PlainDType(type);
    return NewTensor(Tensor(dtype, c::ShapeOf(dims, num_dims)));
  });
}

void TFE_DeleteTensorHandle(TFE_TensorHandle* handle) { Handle::Adopt(handle); }

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* handle) {
  return FromDType(handle ? handle->value.dtype() : DType::kInvalid);
}

int TFE_TensorHandleNumDims(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, -1, [&] { return ValueOf(handle).shape().rank(); });
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, -1, [&] { return ValueOf(handle).shape().num_elements(); });
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle* handle, int axis, TF_Status* status) {
  return Guard(status, -1, [&] {
    const Shape& shape = ValueOf(handle).shape();
    RF_REQUIRE(axis >= 0 && axis < shape.rank(), "the shape ", shape, " has no axis ", axis);
    return shape[axis];
  });
}

const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] { return ValueOf(handle).device()->name().c_str(); });
}

const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* handle, TF_Status* status) {
  return TFE_TensorHandleDeviceName(handle, status);
}

const char* TFE_TensorHandleDeviceType(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] { return ValueOf(handle).device()->type().c_str(); });
}

int TFE_TensorHandleDeviceID(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, -1, [&] { return ValueOf(handle).device()->index(); });
}

void TFE_TensorHandleGetStatus(TFE_TensorHandle* handle, TF_Status* status) {
  Guard(status, [&] { ValueOf(handle).info(); });
}

TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] {
    ValueOf(handle);
    return Handle::Share(handle).release();
  });
}

TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] { return NewTensor(TensorOn(HostDevice(), ValueOf(handle))); });
}

TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* handle, TFE_Context* context,
                                               const char* device_name, TF_Status* status) {
  return Guard(status, [&] {
    const std::string_view name = RequiredText(device_name, "the device");
    Device& target = Required(context, "the context").GetDevice(name.empty() ? "CPU:0" : name);
    return CopyToDevice(*context, handle, target).release();
  });
}

void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] {
    const Value& value = ValueOf(handle);
    return AsPlugin(value.device()) ? PluginDataOf(value) : PlainMemory(value).mutable_data();
  });
}

size_t TFE_TensorHandleDeviceMemorySize(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] { return PlainMemory(ValueOf(handle)).bytes(); });
}

void TFE_TensorHandleSummarizeValue(TFE_TensorHandle* handle, TF_Buffer* text, TF_Status* status) {
  Guard(status, [&] { FillBuffer(text, SummarizeValue(ValueOf(handle))); });
}

TFE_TensorDebugInfo* TFE_TensorHandleTensorDebugInfo(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] { return new TFE_TensorDebugInfo{ValueOf(handle).shape()}; });
}

void TFE_DeleteTensorDebugInfo(TFE_TensorDebugInfo* info) { delete info; }

int TFE_TensorDebugInfoOnDeviceNumDims(TFE_TensorDebugInfo* info) {
  return info ? info->shape.rank() : -1;
}

int64_t TFE_TensorDebugInfoOnDeviceDim(TFE_TensorDebugInfo* info, int axis) {
  return axis >= 0 && axis < TFE_TensorDebugInfoOnDeviceNumDims(info) ? info->shape[axis] : -1;
}

void* TFE_GetDLDevice(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] {
    HostMemory(ValueOf(handle));
    return new DLDevice{kDLCPU, 0};
  });
}

void* TFE_HandleToDLPack(TFE_TensorHandle* handle, TF_Status* status) {
  return Guard(status, [&] {
    return ExportDLPack<DLManagedTensor>(HostMemory(ValueOf(handle)), /*copy=*/false);
  });
}

TFE_TensorHandle* TFE_HandleFromDLPack(void* managed, TF_Status* status, TFE_Context*) {
  return Guard(status, [&] {
    DLManagedTensor& tensor = Required(static_cast<DLManagedTensor*>(managed), "the DLPack tensor");
    ArrayOf(tensor.dl_tensor.shape, tensor.dl_tensor.ndim, "sizes");
    return OnHost(ImportDLPack(&tensor, [] {}));
  });
}

void TFE_CallDLManagedTensorDeleter(void* managed) {
  auto* tensor = static_cast<DLManagedTensor*>(managed);
  if (tensor && tensor->deleter) tensor->deleter(tensor);
}

// TensorFlow's header declares these four as C++ functions, so its users link to these symbols.
#define RF_ALSO_NAMED(function, symbol) \
  [[gnu::alias(#function)]] TF_CAPI_EXPORT decltype(function) function##InNamespace asm(symbol)
RF_ALSO_NAMED(TFE_GetDLDevice, "_ZN10tensorflow15TFE_GetDLDeviceEP16TFE_TensorHandleP10TSL_Status");
RF_ALSO_NAMED(TFE_HandleToDLPack,
              "_ZN10tensorflow18TFE_HandleToDLPackEP16TFE_TensorHandleP10TSL_Status");
RF_ALSO_NAMED(TFE_HandleFromDLPack,
              "_ZN10tensorflow20TFE_HandleFromDLPackEPvP10TSL_StatusP11TFE_Context");
RF_ALSO_NAMED(TFE_CallDLManagedTensorDeleter, "_ZN10tensorflow30TFE_CallDLManagedTensorDeleterEPv");
