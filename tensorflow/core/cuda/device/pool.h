// A GPU's memory: the driver's stream-ordered pool, which grows on demand and keeps what is freed.
#pragma once

#include <atomic>

#include "tensorflow/core/cuda/device/driver.h"
#include "tensorflow/core/platform/allocator.h"

namespace rillflow::cuda {

// Its context must be current for every call. Blocks may be used only in the stream's order.
class Pool {
 public:
  // cuBLASLt wants its workspace aligned so, and nothing wants more.
  static constexpr int64_t kAlignment = 256;

  // A limit of zero is none.
  Pool(CUdevice device, CUstream stream, int64_t limit);

  // Null if there is not enough.
  void* TryAllocate(int64_t bytes);
  void Free(void* block, int64_t bytes);

  MemoryStats stats() const;
  void ResetPeak() { peak_ = in_use_.load(); }
  // Waits for the stream, and gives the driver all that is not in use.
  void Trim();
  // Lets the kernels of another GPU reach this memory, if the two are connected.
  void OpenTo(CUdevice peer);

 private:
  const CUdevice device_;
  const CUstream stream_;
  const int64_t limit_;
  CUmemoryPool pool_;
  std::atomic<int64_t> in_use_ = 0, peak_ = 0;
};

}  // namespace rillflow::cuda
