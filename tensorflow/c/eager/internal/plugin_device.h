// A custom device whose functions a C program gave.
#pragma once

#include "tensorflow/c/eager/internal/context.h"
#include "tensorflow/core/runtime/custom_devices.h"

namespace rillflow::c {

class PluginDevice final : public CustomDevice {
 public:
  PluginDevice(std::string type, int index, TFE_Context& context, TFE_CustomDevice functions,
               void* info)
      : CustomDevice(std::move(type), index),
        context_(context),
        functions_(functions),
        info_(info) {}

  // For an op that another custom device passes on.
  Values Execute(const OpDef& op, ValueSpan inputs, const Attrs& attrs) override;
  // For a program's own op. Returns the number of outputs.
  int Execute(const TFE_Op& op, std::span<TFE_TensorHandle*> outputs);
  // Whether it wants the op, if it has a say.
  std::optional<bool> Pins(const TFE_Op& op) const;

  Handle CopyIn(TFE_TensorHandle* handle);
  Handle CopyOut(TFE_TensorHandle* handle, const Device& target);
  Handle Pack(std::span<TFE_TensorHandle*> handles);
  // Calls delete_device.
  void Close();

  TFE_Context& context() const { return context_; }

 private:
  // Calls a function that gives a handle. Throws if the device lacks it, or if it fails.
  template <typename Function, typename... Arguments>
  Handle Ask(Function* function, std::string_view what, Arguments... arguments);

  TFE_Context& context_;
  const TFE_CustomDevice functions_;
  void* const info_;
};

// Null unless it is one.
inline PluginDevice* AsPlugin(Device* device) {
  return device && device->is_custom() ? dynamic_cast<PluginDevice*>(device) : nullptr;
}

// The `data` of a value on such a device.
void* PluginDataOf(const Value& value);

}  // namespace rillflow::c
