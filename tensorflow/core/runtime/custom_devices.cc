#include "tensorflow/core/runtime/custom_devices.h"

namespace rillflow {
namespace {

bool IsCustom(const Device* device) { return device && device->is_custom(); }

Device* ScopeFor(const Value& value) {
  const ThreadState& thread = ThreadState::Get();
  if (thread.tracer) return thread.device;
  if (value && IsCustom(value.device())) return value.device();
  return IsCustom(thread.device) ? nullptr : thread.device;
}

}  // namespace

CustomDevice* ChooseCustomDevice(Device* requested, ValueSpan inputs) {
  Device* found = nullptr;
  bool holds_resource = false;
  for (const Value& input : inputs) {
    Device* home = input.device();
    if (!IsCustom(home)) continue;
    // A custom device may be made of others, and take their values.
    RF_REQUIRE(!found || found == home || IsCustom(requested),
               "the inputs lie on two custom devices, ", found->name(), " and ", home->name());
    found = home;
    holds_resource |= input.dtype() == DType::kResource;
  }
  if (IsCustom(requested)) return static_cast<CustomDevice*>(requested);
  return !requested || holds_resource ? static_cast<CustomDevice*>(found) : nullptr;
}

CustomScopeOf::CustomScopeOf(const Value& value)
    : ScopedAssignment(ThreadState::Get().device, ScopeFor(value)) {}

}  // namespace rillflow
