#include "tensorflow/core/framework/accelerator.h"

#include <atomic>

namespace rillflow {
namespace {

// Spares programs without an accelerator the dynamic cast.
std::atomic<bool> any_device_buffer = false;

}  // namespace

DeviceBuffer::DeviceBuffer(Accelerator& home) : home_(home) {
  if (!any_device_buffer.load(std::memory_order_relaxed)) any_device_buffer = true;
}

Accelerator* HomeOf(const Tensor& tensor) {
  if (!any_device_buffer.load(std::memory_order_relaxed)) return nullptr;
  const auto* buffer = dynamic_cast<const DeviceBuffer*>(tensor.buffer().get());
  return buffer ? &buffer->home() : nullptr;
}

}  // namespace rillflow
