// The process's GPUs. Their backend is a library of its own beside this one, which only a CUDA
// build has. It is loaded when a device is first needed.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "tensorflow/core/framework/accelerator.h"
#include "tensorflow/core/runtime/value.h"

namespace rillflow {

struct PhysicalGpu {
  int ordinal;
  std::string name;
  int major, minor;
};

struct LogicalGpu {
  // An index into PhysicalGpus().
  int physical = 0;
  // In bytes. Zero is none.
  int64_t memory_limit = 0;
  // Of its stream, where lower runs sooner.
  int priority = 0;
};

// One line of a diagnosis. A remedy means that something is wrong.
struct Finding {
  std::string subject, state, remedy;
};

class GpuBackend {
 public:
  // Those that can be used. It neither throws nor prints if there are none.
  virtual std::vector<PhysicalGpu> Find() = 0;
  virtual Accelerator& Open(int index, const PhysicalGpu& hardware, const LogicalGpu& part) = 0;
  virtual std::vector<Finding> Diagnose() = 0;

 protected:
  ~GpuBackend() = default;
};

// The backend calls this as it is loaded.
bool RegisterGpuBackend(GpuBackend& backend);

struct GpuSettings {
  static GpuSettings& Get();

  // Python's sys.path, where NVIDIA's wheels may be. Set before any device is needed.
  std::vector<std::string> package_folders;
  std::atomic<bool> allows_tensor_float_32 = true;
  std::atomic<bool> is_deterministic = false;
};

// Whether this build has the backend. It loads nothing.
bool HasGpuBackend();
const std::vector<PhysicalGpu>& PhysicalGpus();
std::vector<Finding> DiagnoseGpus();

// Chooses the logical GPUs, by default one for each physical GPU. False once they are open.
bool SetLogicalGpus(std::vector<LogicalGpu> parts);
// Opens them.
const std::vector<Accelerator*>& Gpus();

namespace internal {
extern std::atomic<Device*> default_device;
Device& FindDefaultDevice();
}  // namespace internal

// Where ops run outside any device scope: the first GPU, or else the first CPU.
inline Device& DefaultDevice() {
  Device* device = internal::default_device.load(std::memory_order_acquire);
  return device ? *device : internal::FindDefaultDevice();
}

// Runs the op there. None if the device turns out to have no kernel for this use of it.
std::optional<Values> RunOnAccelerator(Device& device, const OpDef& op, ValueSpan inputs,
                                       const Attrs& attrs);

}  // namespace rillflow
