// What libtensorflow.so sees of this library.
#include "tensorflow/core/cuda/ops/copies.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/survey.h"
#include "tensorflow/core/runtime/host_language.h"

namespace rillflow::cuda {
namespace {

// Its owner knows nothing of our stream, whose work must end before the memory is used again.
class BorrowedBuffer final : public DeviceBuffer {
 public:
  BorrowedBuffer(Gpu& gpu, Ref<Buffer> owner) : DeviceBuffer(gpu), owner_(std::move(owner)) {}
  ~BorrowedBuffer() override {
    WithoutThrowing([&] { home().Synchronize(); });
  }

 private:
  Ref<Buffer> owner_;
};

class GpuWithKernels final : public Gpu {
 public:
  using Gpu::Gpu;

  bool CanRun(const OpDef& op) const override { return HasGpuKernel(op); }

  bool Execute(const OpDef& op, const Attrs& attrs, TensorPointers inputs,
               Results& results) override {
    const Scope scope(*this);
    return TryOnGpu(op, attrs, inputs, results);
  }

  Tensor CopyToHost(const Tensor& tensor) override {
    const BlockingRegion waiting(HomeOf(tensor));
    return OnHost(tensor);
  }

  Tensor Borrow(const Tensor& foreign, IntSpan strides) override {
    if (foreign.size() == 0) return Tensor(foreign.dtype(), foreign.shape());
    const Scope scope(*this);
    WaitForEveryStream();
    const Tensor borrowed(foreign.dtype(), foreign.shape(),
                          MakeRef<BorrowedBuffer>(*this, foreign.buffer()), foreign.mutable_data());
    return ReadBox(borrowed, {0, Dims(strides)}, foreign.shape());
  }
};

class Backend final : public GpuBackend {
 public:
  std::vector<PhysicalGpu> Find() override { return Survey(/*is_thorough=*/false).gpus; }
  std::vector<Finding> Diagnose() override { return Survey(/*is_thorough=*/true).findings; }

  Accelerator& Open(int index, const PhysicalGpu& hardware, const LogicalGpu& part) override {
    return *new GpuWithKernels(index, hardware, part);
  }
};

const bool kIsRegistered = RegisterGpuBackend(*new Backend);

}  // namespace
}  // namespace rillflow::cuda
