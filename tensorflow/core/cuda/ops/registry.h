// The GPU kernels, attached to op records by name, and running one op on the current GPU.
#pragma once

#include <functional>

#include "tensorflow/core/cuda/device/gpu.h"
#include "tensorflow/core/runtime/executor.h"

namespace rillflow::cuda {

using Results = SmallVector<Tensor, 1>;

// It runs after the op's shape function. Its inputs may lie in any memory, and the outputs that it
// allocates lie on the current GPU.
struct GpuKernel {
  // Those that the shape function or the kernel reads on the host. Negative ones count from the
  // end.
  GpuKernel& HostInputs(std::initializer_list<int> positions);
  // Without this, a use with an empty input is left to the CPU.
  GpuKernel& TakesEmptyInputs();

  // Returns false, having changed no state, to leave this use to the CPU.
  std::function<bool(KernelContext&)> run;
  SmallVector<int, 4> host_inputs;
  bool takes_empty_inputs = false;
};

// These add a kernel. Call them only inside RF_GPU_OPS. The second is for an op whose CPU kernel
// passes tensors on without reading their data.
GpuKernel& GpuOp(std::string_view name, std::function<bool(KernelContext&)> run);
GpuKernel& CpuKernelServes(std::string_view name);

#define RF_GPU_OPS(name)                                                        \
  static void Define##name();                                                   \
  static const bool k##name##Defined [[maybe_unused]] = (Define##name(), true); \
  static void Define##name()

// Whether some uses of the op run on a GPU.
bool HasGpuKernel(const OpDef& op);

// False if this use of the op must run on the CPU.
bool TryOnGpu(const OpDef& op, const Attrs& attrs, TensorPointers inputs, Results& results);
// The same, but it then does so.
Results RunOp(const OpDef& op, const Attrs& attrs, TensorPointers inputs);

// One kernel's use of another. The result lies on the GPU.
Tensor Compute(std::string_view op, std::span<const Tensor> inputs, const Attrs& attrs = {});
inline Tensor Compute(std::string_view op, std::initializer_list<Tensor> inputs,
                      const Attrs& attrs = {}) {
  return Compute(op, std::span(inputs.begin(), inputs.size()), attrs);
}
inline Tensor Converted(const Tensor& tensor, DType dtype) {
  return Compute("Cast", {tensor}, {{"DstT", dtype}});
}

// Sets the outputs by the op's expansion.
void RunExpansion(KernelContext& context);

// Input i in the GPU's memory.
inline Tensor Input(const KernelContext& context, int i) {
  return Gpu::Current().Fetch(context.input(i));
}

// The tensor with all its data in host memory, that of the elements of lists too.
Tensor OnHost(const Tensor& tensor);

}  // namespace rillflow::cuda
