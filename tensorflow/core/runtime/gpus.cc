#include "tensorflow/core/runtime/gpus.h"

#include <dlfcn.h>
#include <unistd.h>

#include <mutex>

#include "tensorflow/core/runtime/context.h"
#include "tensorflow/core/runtime/host_language.h"

namespace rillflow {
namespace {

GpuBackend* registered_backend = nullptr;
std::string load_failure;

std::mutex layout_mutex;
std::optional<std::vector<LogicalGpu>> layout;
bool is_open = false;

std::string BackendPath() {
  Dl_info self;
  if (!dladdr(reinterpret_cast<void*>(&BackendPath), &self) || !self.dli_fname) return "";
  const std::string_view path = self.dli_fname;
  return StrCat(path.substr(0, path.rfind('/') + 1), "librillflow_cuda.so");
}

GpuBackend* Backend() {
  static GpuBackend* const backend = [] {
    if (HasGpuBackend() && !dlopen(BackendPath().c_str(), RTLD_NOW)) load_failure = dlerror();
    return registered_backend;
  }();
  return backend;
}

std::vector<Accelerator*> OpenGpus() {
  const std::vector<PhysicalGpu>& hardware = PhysicalGpus();
  std::lock_guard lock(layout_mutex);
  is_open = true;
  std::vector<Accelerator*> gpus;
  for (int i = 0; i < (layout ? layout->size() : hardware.size()); ++i) {
    const LogicalGpu part = layout ? (*layout)[i] : LogicalGpu{.physical = i};
    gpus.push_back(&Backend()->Open(i, hardware[part.physical], part));
  }
  return gpus;
}

}  // namespace

bool RegisterGpuBackend(GpuBackend& backend) {
  registered_backend = &backend;
  return true;
}

GpuSettings& GpuSettings::Get() {
  static GpuSettings& settings = *new GpuSettings;
  return settings;
}

bool HasGpuBackend() { return access(BackendPath().c_str(), F_OK) == 0; }

const std::vector<PhysicalGpu>& PhysicalGpus() {
  static const auto& found = *new auto(Backend() ? Backend()->Find() : std::vector<PhysicalGpu>());
  return found;
}

std::vector<Finding> DiagnoseGpus() {
  if (Backend()) return Backend()->Diagnose();
  if (HasGpuBackend()) {
    return {{"CUDA backend", StrCat("cannot be loaded: ", load_failure), "Reinstall Rillflow."}};
  }
  return {
      {"CUDA backend", "not in this build",
       "To use an NVIDIA GPU, install from source with `pip install '.[cuda]' -C config=cuda`."}};
}

bool SetLogicalGpus(std::vector<LogicalGpu> parts) {
  for (const LogicalGpu& part : parts) {
    RF_REQUIRE(part.physical >= 0 && part.physical < PhysicalGpus().size(), "there is no GPU ",
               part.physical);
  }
  std::lock_guard lock(layout_mutex);
  if (!is_open) layout = std::move(parts);
  return !is_open;
}

const std::vector<Accelerator*>& Gpus() {
  static const auto& gpus = *new auto(OpenGpus());
  return gpus;
}

std::atomic<Device*> internal::default_device = nullptr;

Device& internal::FindDefaultDevice() {
  return *(default_device = Gpus().empty() ? &HostDevice() : Gpus()[0]);
}

std::optional<Values> RunOnAccelerator(Device& device, const OpDef& op, ValueSpan inputs,
                                       const Attrs& attrs) {
  SmallVector<const Tensor*, 6> tensors;
  for (const Value& input : inputs) tensors.push_back(&input.tensor());
  SmallVector<Tensor, 1> results;
  {
    const BlockingRegion region(op.has(kMayBlock));
    if (!static_cast<Accelerator&>(device).Execute(op, attrs, tensors, results)) return {};
  }
  Values outputs;
  for (Tensor& result : results) {
    Device* home = HomeOf(result);
    outputs.push_back(Value(std::move(result), home ? home : &device));
  }
  return outputs;
}

}  // namespace rillflow
