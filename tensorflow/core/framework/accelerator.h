// A device with memory of its own, and the tensors that lie there.
//
// Host code must never read such a tensor's data. They occur only in Values whose device is an
// accelerator, inside its backend, and in variables, whose Read and Rewrite give host copies.
#pragma once

#include <span>

#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/platform/allocator.h"

namespace rillflow {

class Variable;

class Accelerator : public Device {
 public:
  Accelerator(std::string type, int index, int ordinal)
      : Device(std::move(type), index, Memory::kOwn), ordinal_(ordinal) {}

  // The driver's number for the hardware, which several logical devices may share.
  int ordinal() const { return ordinal_; }

  // Queues the op, whose inputs may lie anywhere. False if it has no kernel for these dtypes or
  // attributes.
  virtual bool Execute(const OpDef& op, const Attrs& attrs, std::span<const Tensor* const> inputs,
                       SmallVector<Tensor, 1>& results) = 0;

  // A private tensor in this memory with the same plain data. CopyFromHost differs: it leaves
  // scalars and short integer vectors on the host. Both take tensors of any device.
  virtual Tensor Hold(const Tensor& tensor) = 0;
  // Unlike CopyToHost, it takes only plain data and lets no other Python thread run.
  virtual Tensor Download(const Tensor& tensor) = 0;

  // For DLPack. The first gives finished data that another library may read on any stream, and the
  // second views or, if it is not dense, copies another library's data.
  virtual Tensor Lend(const Tensor& tensor, bool copy) = 0;
  virtual Tensor Borrow(const Tensor& foreign, IntSpan strides) = 0;

  virtual MemoryStats memory_stats() = 0;
  virtual void ResetPeakMemory() = 0;
  // Gives the driver all memory that no tensor uses.
  virtual void ReleaseCachedMemory() = 0;

 private:
  int ordinal_;
};

class DeviceBuffer : public Buffer {
 public:
  explicit DeviceBuffer(Accelerator& home);
  Accelerator& home() const { return home_; }

 private:
  Accelerator& home_;
};

// Null for a tensor in host memory.
Accelerator* HomeOf(const Tensor& tensor);

// A backend's access to the tensor that a variable stores, wherever that lies. `edit` runs under
// the variable's lock and may replace the tensor, or write to it if it is unshared.
void EditStoredValue(Variable& variable, FunctionRef<void(Tensor&)> edit);

}  // namespace rillflow
