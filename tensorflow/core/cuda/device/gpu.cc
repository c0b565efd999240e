#include "tensorflow/core/cuda/device/gpu.h"

#include "tensorflow/core/cuda/device/recording.h"

namespace rillflow::cuda {
namespace {

thread_local Gpu* current_gpu = nullptr;
thread_local int64_t queued_count = 0;

class PoolBuffer final : public DeviceBuffer {
 public:
  PoolBuffer(Gpu& gpu, void* block, int64_t bytes)
      : DeviceBuffer(gpu), block(block), bytes(bytes) {}
  ~PoolBuffer() override {
    WithoutThrowing([&] {
      Gpu& gpu = static_cast<Gpu&>(home());
      const Gpu::Scope scope(gpu);
      gpu.pool().Free(block, bytes);
    });
  }
  bool is_private() const override { return !original; }

  void* const block;
  const int64_t bytes;
  // The host's tensor, if this is a constant's copy.
  Tensor original;
};

// The stream knows nothing of the borrower's work, which must end before the memory is used again.
class LentBuffer final : public DeviceBuffer {
 public:
  LentBuffer(Gpu& gpu, Ref<Buffer> owner) : DeviceBuffer(gpu), owner_(std::move(owner)) {}
  ~LentBuffer() override {
    WithoutThrowing([&] { static_cast<Gpu&>(home()).WaitForEveryStream(); });
  }

 private:
  Ref<Buffer> owner_;
};

}  // namespace

bool StaysOnHost(DType dtype, const Shape& shape) {
  constexpr int64_t kMostSmallIntegers = 32;
  constexpr DTypeSet kCounts = kIndices | DType::kUInt64 | DType::kBool;
  if (!kPlainData.contains(dtype) || shape.is_scalar()) return true;
  const int64_t size = shape.num_elements();
  return size == 0 || (kCounts.contains(dtype) && size > 0 && size <= kMostSmallIntegers);
}

int64_t QueuedCount() { return queued_count; }

Gpu::Scope::Scope(Gpu& gpu) : outer_(current_gpu) {
  if (!gpu.is_open_.load(std::memory_order_acquire)) gpu.Open();
  RF_DRIVER(cuCtxPushCurrent, gpu.context_);
  current_gpu = &gpu;
}

Gpu::Scope::~Scope() {
  current_gpu = outer_;
  CUcontext popped;
  WithoutThrowing([&] { RF_DRIVER(cuCtxPopCurrent, &popped); });
}

Gpu::Gpu(int index, const PhysicalGpu& hardware, const LogicalGpu& part)
    : Accelerator("GPU", index, hardware.ordinal),
      architecture_(10 * hardware.major + hardware.minor),
      part_(part) {}

CUdevice Gpu::handle() const {
  CUdevice device;
  RF_DRIVER(cuDeviceGet, &device, ordinal());
  return device;
}

// After a failure, another call goes on from where this one stopped.
void Gpu::Open() {
  std::lock_guard lock(opening_);
  const CUdevice device = handle();
  // The primary context is the one that NVIDIA's libraries, PyTorch and JAX use.
  if (!context_) RF_DRIVER(cuDevicePrimaryCtxRetain, &context_, device);
  RF_DRIVER(cuCtxPushCurrent, context_);
  CUcontext popped;
  try {
    if (!stream_) {
      RF_DRIVER(cuStreamCreateWithPriority, &stream_, CU_STREAM_NON_BLOCKING, part_.priority);
    }
    if (!pool_) pool_.emplace(device, stream_, part_.memory_limit);
    if (!uploader_) uploader_.emplace(stream_);
  } catch (const Error&) {
    RF_DRIVER(cuCtxPopCurrent, &popped);
    throw;
  }
  RF_DRIVER(cuCtxPopCurrent, &popped);
  is_open_ = true;
}

Gpu& Gpu::Current() { return *current_gpu; }

CUstream Gpu::Queue() {
  ++queued_count;
  Recording* recording = Recording::Current();
  return recording ? recording->Queue(*this) : stream_;
}

Tensor Gpu::AllocateFromPool(DType dtype, const Shape& shape) {
  const int64_t bytes = ArrayBytes(shape.num_elements(), DTypeSize(dtype));
  void* block = pool_->TryAllocate(bytes);
  if (!block) {
    // Logical GPUs may share the hardware.
    for (Accelerator* gpu : Gpus()) {
      if (gpu->ordinal() == ordinal()) gpu->ReleaseCachedMemory();
    }
    block = pool_->TryAllocate(bytes);
  }
  if (!block) {
    Throw(Code::kResourceExhausted, "OOM when allocating ", bytes, " bytes for a ", dtype,
          " tensor of shape ", shape, " on ", name(), ", where ", pool_->stats().in_use,
          " bytes are in use", part_.memory_limit ? StrCat(" of ", part_.memory_limit) : "");
  }
  return Tensor(dtype, shape, MakeRef<PoolBuffer>(*this, block, bytes), block);
}

Tensor Gpu::Allocate(DType dtype, const Shape& shape) {
  if (!kPlainData.contains(dtype) || shape.num_elements() <= 0) return Tensor(dtype, shape);
  Recording* recording = Recording::Current();
  return recording ? recording->Allocate(*this, dtype, shape) : AllocateFromPool(dtype, shape);
}

Tensor Gpu::Constant(const Tensor& tensor) {
  const Tensor copy = AllocateFromPool(tensor.dtype(), tensor.shape());
  uploader_->Copy(tensor.data(), copy.mutable_data(), tensor.bytes());
  static_cast<PoolBuffer&>(*copy.buffer()).original = tensor;
  return copy;
}

void Gpu::Follow(Gpu& other) {
  CUevent event;
  {
    const Scope scope(other);
    RF_DRIVER(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    RF_DRIVER(cuEventRecord, event, other.stream_);
  }
  const Scope scope(*this);
  RF_DRIVER(cuStreamWaitEvent, stream_, event, 0);
  RF_DRIVER(cuEventDestroy, event);
}

void Gpu::CopyFromPeer(Gpu& peer, const Tensor& from, const Tensor& to) {
  RequireNotRecording();
  Follow(peer);
  RF_DRIVER(cuMemcpyPeerAsync, AsAddress(to.data()), context_, AsAddress(from.data()),
            peer.context_, to.bytes(), Queue());
  // The peer must not use the source's memory again before it has been read.
  peer.Follow(*this);
}

void Gpu::Copy(const Tensor& from, const Tensor& to) {
  if (to.size() == 0 || from.data() == to.data()) return;
  Gpu* const source = Of(from);
  if (source == this) {
    RF_DRIVER(cuMemcpyDtoDAsync, AsAddress(to.data()), AsAddress(from.data()), to.bytes(), Queue());
  } else if (source) {
    CopyFromPeer(*source, from, to);
  } else if (Recording::Current()) {
    Copy(Fetch(from), to);
  } else {
    uploader_->Copy(from.data(), to.mutable_data(), to.bytes());
  }
}

Tensor Gpu::Clone(const Tensor& tensor) {
  const Tensor copy = Allocate(tensor.dtype(), tensor.shape());
  Copy(tensor, copy);
  return copy;
}

Tensor Gpu::Fetch(const Tensor& tensor) {
  Gpu* const source = Of(tensor);
  if (source == this || tensor.size() == 0 || !kPlainData.contains(tensor.dtype())) return tensor;
  Recording* recording = source ? nullptr : Recording::Current();
  return recording ? recording->Keep(Constant(tensor)) : Clone(tensor);
}

Tensor Gpu::CopyFromHost(const Tensor& tensor) {
  if (!Of(tensor) && StaysOnHost(tensor.dtype(), tensor.shape())) return tensor;
  const Scope scope(*this);
  return Fetch(tensor);
}

Tensor Gpu::Hold(const Tensor& tensor) {
  if (Of(tensor) == this && tensor.buffer()->is_private()) return tensor;
  const Scope scope(*this);
  return Clone(tensor);
}

Tensor Gpu::Download(const Tensor& tensor) {
  const auto* buffer = dynamic_cast<const PoolBuffer*>(tensor.buffer().get());
  if (buffer && buffer->original) {
    const int64_t offset = tensor.data<char>() - static_cast<char*>(buffer->block);
    return Tensor(tensor.dtype(), tensor.shape(), buffer->original.buffer(),
                  buffer->original.mutable_data<char>() + offset);
  }
  const Tensor copy(tensor.dtype(), tensor.shape());
  if (copy.size() == 0) return copy;
  RequireNotRecording();
  const Scope scope(*this);
  RF_DRIVER(cuMemcpyDtoHAsync, copy.mutable_data(), AsAddress(tensor.data()), copy.bytes(),
            stream_);
  Synchronize();
  return copy;
}

Tensor Gpu::Lend(const Tensor& tensor, bool copy) {
  const Scope scope(*this);
  const Tensor lent = copy ? Clone(tensor) : Fetch(tensor);
  Synchronize();
  return Tensor(lent.dtype(), lent.shape(), MakeRef<LentBuffer>(*this, lent.buffer()),
                lent.size() > 0 ? lent.mutable_data() : nullptr);
}

void Gpu::Synchronize() {
  if (!is_open_) return;
  const Scope scope(*this);
  RF_DRIVER(cuStreamSynchronize, stream_);
  ThrowKeptFailure();
}

void Gpu::WaitForEveryStream() {
  const Scope scope(*this);
  RF_DRIVER(cuCtxSynchronize);
}

MemoryStats Gpu::memory_stats() {
  const Scope scope(*this);
  return pool_->stats();
}

void Gpu::ResetPeakMemory() {
  if (is_open_) pool_->ResetPeak();
}

void Gpu::ReleaseCachedMemory() {
  if (!is_open_) return;
  const Scope scope(*this);
  RecordingSlot::EmptyAll(*this);
  pool_->Trim();
}

}  // namespace rillflow::cuda
