// One logical GPU: a stream, on which all its work is ordered, and a pool of memory.
#pragma once

#include <mutex>
#include <optional>

#include "tensorflow/core/cuda/device/pool.h"
#include "tensorflow/core/cuda/device/uploader.h"
#include "tensorflow/core/runtime/gpus.h"

namespace rillflow::cuda {

// Scalars, and what may be shapes or axes, stay in host memory until a kernel needs them, and so
// does what is empty or not plain data.
bool StaysOnHost(DType dtype, const Shape& shape);

// It lasts as long as the process, and takes nothing of the hardware until it is first used.
class Gpu : public Accelerator {
 public:
  // Makes a GPU the thread's current one, and its context the driver's.
  class Scope {
   public:
    explicit Scope(Gpu& gpu);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    Gpu* const outer_;
  };

  Gpu(int index, const PhysicalGpu& hardware, const LogicalGpu& part);

  static Gpu& Current();
  // Null for a tensor in host memory.
  static Gpu* Of(const Tensor& tensor) { return static_cast<Gpu*>(HomeOf(tensor)); }

  // As 90 for compute capability 9.0.
  int architecture() const { return architecture_; }
  CUdevice handle() const;

  Tensor Allocate(DType dtype, const Shape& shape) override;
  Tensor CopyFromHost(const Tensor& tensor) override;
  Tensor Hold(const Tensor& tensor) override;
  Tensor Download(const Tensor& tensor) override;
  Tensor Lend(const Tensor& tensor, bool copy) override;
  void Synchronize() override;
  MemoryStats memory_stats() override;
  void ResetPeakMemory() override;
  void ReleaseCachedMemory() override;

  // The rest is for the current GPU only.

  // Where to queue one piece of work: the stream, or the recording that the thread is making.
  CUstream Queue();
  Pool& pool() { return *pool_; }

  // The tensor if it lies here or is empty, and otherwise a copy that does.
  Tensor Fetch(const Tensor& tensor);
  // A copy of host data that nothing will change. It is made at once, even during a recording, and
  // reading it back costs nothing.
  Tensor Constant(const Tensor& tensor);
  Tensor Clone(const Tensor& tensor);
  // `to` lies here, and `from`, which has as many bytes, anywhere.
  void Copy(const Tensor& from, const Tensor& to);
  // A tensor that is no part of a recording.
  Tensor AllocateFromPool(DType dtype, const Shape& shape);
  // Waits for the streams of other libraries too.
  void WaitForEveryStream();

 private:
  void Open();
  void CopyFromPeer(Gpu& peer, const Tensor& from, const Tensor& to);
  // Makes this GPU's later work wait for what the other has queued.
  void Follow(Gpu& other);

  const int architecture_;
  const LogicalGpu part_;
  std::mutex opening_;
  std::atomic<bool> is_open_ = false;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  std::optional<Pool> pool_;
  std::optional<Uploader> uploader_;
};

// How many pieces of work this thread has queued.
int64_t QueuedCount();

inline Tensor NewTensor(DType dtype, const Shape& shape) {
  return Gpu::Current().Allocate(dtype, shape);
}

// Uninitialized memory for a library's or a kernel's own use.
inline Tensor Workspace(int64_t bytes) { return NewTensor(DType::kUInt8, {bytes}); }

// The one T of the current GPU, made on first use.
template <typename T>
T& PerGpu() {
  static std::mutex mutex;
  static auto& all = *new std::vector<T*>;
  std::lock_guard lock(mutex);
  const int index = Gpu::Current().index();
  if (all.size() <= index) all.resize(index + 1);
  if (!all[index]) all[index] = new T;
  return *all[index];
}

}  // namespace rillflow::cuda
