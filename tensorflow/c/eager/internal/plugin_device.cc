#include "tensorflow/c/eager/internal/plugin_device.h"

#include <algorithm>
#include <charconv>

#include "tensorflow/c/basics/buffer.h"
#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/eager/internal/op.h"
#include "tensorflow/core/ops/parallel/parallel_device.h"
#include "tensorflow/core/runtime/apply.h"

namespace rillflow::c {
namespace {

// Calls a plugin's function that takes a status last, and throws its error.
template <typename Function, typename... Arguments>
auto CallChecked(Function* function, Arguments... arguments) {
  TF_Status status;
  const auto result = function(arguments..., &status);
  status.ThrowIfFailed();
  return result;
}

class PluginPayload final : public Payload {
 public:
  PluginPayload(void* data, TFE_CustomDeviceTensorHandle methods) : data(data), methods_(methods) {}
  ~PluginPayload() override {
    if (methods_.deallocator) methods_.deallocator(data);
  }

  const Shape& shape() override {
    const std::lock_guard lock(mutex_);
    if (shape_) return *shape_;
    const int rank = CallChecked(methods_.num_dims, data);
    RF_REQUIRE(rank >= 0 && rank <= kMaxRank, device->name(), " gave the rank ", rank);
    Dims sizes;
    for (int axis = 0; axis < rank; ++axis) sizes.push_back(CallChecked(methods_.dim, data, axis));
    return shape_.emplace(PartialShapeOf(sizes.data(), rank));
  }

  const Tensor& tensor() override { return OnHost().tensor(); }

  std::string Summarize() override {
    if (!methods_.summarize) return SummarizeValue(OnHost());
    TF_Status status;
    const std::unique_ptr<TF_Buffer, decltype(&TF_DeleteBuffer)> text(
        methods_.summarize(data, &status), TF_DeleteBuffer);
    status.ThrowIfFailed();
    return std::string(BytesOf(text.get()));
  }

  void* const data;
  PluginDevice* device = nullptr;
  DType dtype = DType::kInvalid;

 private:
  const Value& OnHost() {
    const std::lock_guard lock(mutex_);
    if (copy_) return copy_;
    const auto self = MakeRef<TFE_TensorHandle>(Value(dtype, Ref<Deferred>::Share(this), device),
                                                &device->context());
    const Value copy = device->CopyOut(self.get(), HostDevice())->value;
    RF_REQUIRE(copy.device()->uses_host_memory() && copy.dtype() == dtype, device->name(),
               " was asked for ", dtype, " on the host, but gave ", copy.dtype(), " on ",
               copy.device()->name());
    return copy_ = Value(copy.tensor());
  }

  const TFE_CustomDeviceTensorHandle methods_;
  // A plugin may ask for the shape while it copies.
  std::recursive_mutex mutex_;
  std::optional<Shape> shape_;
  Value copy_;
};

// The type and the index in a full name.
std::pair<std::string, int> ParseDeviceName(const char* name) {
  const std::string_view full = RequiredText(name, "the device's name");
  const size_t start = full.rfind("/device:"), colon = full.rfind(':');
  const size_t type = start + std::string_view("/device:").size();
  int index = -1;
  if (full.starts_with("/job:") && start != full.npos && colon > type) {
    std::from_chars(full.data() + colon + 1, full.data() + full.size(), index);
  }
  RF_REQUIRE(index >= 0 && full.substr(colon + 1) == StrCat(index), "'", full,
             "' is not a full device name, such as ", kAddressSpace, "/device:CUSTOM:0");
  if (full.substr(0, start) != kAddressSpace) {
    Throw(Code::kUnimplemented, "a device must lie in ", kAddressSpace, ", unlike ", full);
  }
  return {std::string(full.substr(type, colon - type)), index};
}

void RequireKnownVersion(int version) {
  RF_REQUIRE(version <= TFE_CUSTOM_DEVICE_VERSION, "the version of custom devices is ",
             TFE_CUSTOM_DEVICE_VERSION, ", not ", version);
}

}  // namespace

template <typename Function, typename... Arguments>
Handle PluginDevice::Ask(Function* function, std::string_view what, Arguments... arguments) {
  context_.RequireOpen();
  if (!function) Throw(Code::kUnimplemented, name(), " has no ", what, " function");
  TF_Status status;
  TFE_TensorHandle* result = function(&context_, arguments..., &status, info_);
  status.ThrowIfFailed();
  const Handle owned = Handle::Adopt(result);
  if (!owned) Throw(Code::kInternal, "the ", what, " function of ", name(), " gave no handle");
  ValueIn(context_, result);
  return owned;
}

Handle PluginDevice::CopyIn(TFE_TensorHandle* handle) {
  return Ask(functions_.copy_tensor_to_device, "copy_tensor_to_device", handle);
}

Handle PluginDevice::CopyOut(TFE_TensorHandle* handle, const Device& target) {
  return Ask(functions_.copy_tensor_from_device, "copy_tensor_from_device", handle,
             target.name().c_str());
}

Handle PluginDevice::Pack(std::span<TFE_TensorHandle*> handles) {
  return Ask(functions_.pack, "pack", handles.data(), static_cast<int>(handles.size()));
}

std::optional<bool> PluginDevice::Pins(const TFE_Op& op) const {
  if (!functions_.shall_pin_to_this_device) return std::nullopt;
  TF_Status status;
  const bool pins = functions_.shall_pin_to_this_device(&op, &status);
  if (status.code == TF_UNIMPLEMENTED) return std::nullopt;
  status.ThrowIfFailed();
  return pins;
}

int PluginDevice::Execute(const TFE_Op& op, std::span<TFE_TensorHandle*> outputs) {
  std::vector<TFE_TensorHandle*> given(outputs.size());
  int count = given.size();
  TF_Status status;
  functions_.execute(&op, &count, given.data(), &status, info_);
  status.ThrowIfFailed();
  if (count < 0 || count > given.size() ||
      std::count(given.begin(), given.begin() + count, nullptr)) {
    for (TFE_TensorHandle* handle : given) TFE_DeleteTensorHandle(handle);
    Throw(Code::kInternal, op.name, ": ", name(), " did not give the ", count,
          " outputs that it reported");
  }
  std::copy_n(given.begin(), count, outputs.begin());
  return count;
}

Values PluginDevice::Execute(const OpDef& op, ValueSpan inputs, const Attrs& attrs) {
  TFE_Op call(context_);
  call.name = op.name;
  call.definition = &op;
  call.device = this;
  call.attrs = attrs;
  for (const Value& input : inputs)
    call.inputs.push_back(MakeRef<TFE_TensorHandle>(input, &context_));
  std::vector<TFE_TensorHandle*> handles(call.MostOutputs());
  handles.resize(Execute(call, handles));
  std::vector<Handle> owned;
  for (TFE_TensorHandle* handle : handles) owned.push_back(Handle::Adopt(handle));
  Values outputs;
  for (const Handle& handle : owned) outputs.push_back(ValueIn(context_, handle.get()));
  return outputs;
}

void PluginDevice::Close() {
  if (functions_.delete_device) functions_.delete_device(info_);
}

void* PluginDataOf(const Value& value) {
  return static_cast<PluginPayload*>(value.deferred())->data;
}

}  // namespace rillflow::c

using namespace rillflow;
using namespace rillflow::c;

void TFE_RegisterCustomDevice(TFE_Context* context, TFE_CustomDevice device,
                              const char* device_name, void* device_info, TF_Status* status) {
  const bool is_added = Guard(status, [&] {
    RequireKnownVersion(device.version);
    RF_REQUIRE(device.execute, "a custom device needs an execute function");
    const auto [type, index] = ParseDeviceName(device_name);
    TFE_Context& owner = Required(context, "the context");
    owner.core.AddDevice(std::make_unique<PluginDevice>(type, index, owner, device, device_info));
    return true;
  });
  if (!is_added && device.delete_device) device.delete_device(device_info);
}

void TFE_RegisterParallelDevice(TFE_Context* context, const char* device_name,
                                const char* const* components, int count, TF_Status* status) {
  Guard(status, [&] {
    TFE_Context& owner = Required(context, "the context");
    std::vector<Device*> devices;
    for (const char* name : ArrayOf(components, count, "components")) {
      devices.push_back(&owner.GetDevice(RequiredText(name, "a component")));
    }
    const auto [type, index] = ParseDeviceName(device_name);
    owner.core.AddDevice(std::make_unique<ParallelDevice>(type, index, std::move(devices)));
  });
}

bool TFE_IsCustomDevice(TFE_Context* context, const char* device_name) {
  return Guard(nullptr, [&] {
    return Required(context, "the context")
        .GetDevice(RequiredText(device_name, "the name"))
        .is_custom();
  });
}

TFE_TensorHandle* TFE_NewCustomDeviceTensorHandle(TFE_Context* context, const char* device_name,
                                                  TF_DataType type, void* data,
                                                  TFE_CustomDeviceTensorHandle methods,
                                                  TF_Status* status) {
  return Guard(status, [&] {
    const auto payload = MakeRef<PluginPayload>(data, methods);
    RequireKnownVersion(methods.version);
    RF_REQUIRE(methods.num_dims && methods.dim, "a handle needs the functions num_dims and dim");
    payload->dtype = ToDType(type);
    payload->device = AsPlugin(
        &Required(context, "the context").GetDevice(RequiredText(device_name, "the device")));
    RF_REQUIRE(payload->device, device_name, " was not added by TFE_RegisterCustomDevice");
    return new TFE_TensorHandle(Value(payload->dtype, payload, payload->device), context);
  });
}

TFE_TensorHandle* TFE_CreatePackedTensorHandle(TFE_Context* context, TFE_TensorHandle** handles,
                                               int* count, TF_Status* status) {
  return Guard(status, [&] {
    const auto parts = ArrayOf(handles, Required(count, "the count"), "handles");
    Values values;
    for (TFE_TensorHandle* part : parts)
      values.push_back(ValueIn(Required(context, "the context"), part));
    PluginDevice* plugin = AsPlugin(ChooseCustomDevice(nullptr, values));
    if (!plugin) Throw(Code::kUnimplemented, "only a registered custom device can pack handles");
    return plugin->Pack(parts).release();
  });
}
