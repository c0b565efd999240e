// Where tensors live and kernels run. This class is a CPU; other backends override it.
#pragma once

#include <string>

#include "tensorflow/core/framework/op.h"

namespace rillflow {

class Device {
 public:
  enum class Memory { kHost, kOwn, kOpaque };

  // `type` is upper case, such as "CPU".
  Device(std::string type, int index, Memory memory = Memory::kHost);
  virtual ~Device();

  // As "/job:localhost/replica:0/task:0/device:CPU:0".
  const std::string& name() const { return name_; }
  const std::string& type() const { return type_; }
  int index() const { return index_; }
  // Devices that do share tensors with each other without copying.
  bool uses_host_memory() const { return memory_ == Memory::kHost; }
  // Whether this is a CustomDevice, which takes over whole ops.
  bool is_custom() const { return memory_ == Memory::kOpaque; }

  virtual Tensor Allocate(DType dtype, const Shape& shape) { return Tensor(dtype, shape); }
  virtual Tensor CopyFromHost(const Tensor& tensor) { return tensor; }
  virtual Tensor CopyToHost(const Tensor& tensor) { return tensor; }
  virtual bool CanRun(const OpDef& op) const { return true; }
  virtual void Run(KernelContext& context) { context.op().cpu(context); }
  // Waits for the work that Run has queued.
  virtual void Synchronize() {}

 private:
  std::string type_;
  int index_;
  Memory memory_;
  std::string name_;
};

}  // namespace rillflow
