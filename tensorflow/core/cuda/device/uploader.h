// Copies to a GPU that do not wait for it. They go through a ring of pinned memory, since the
// driver may drain the stream before it copies from ordinary memory.
#pragma once

#include <mutex>

#include "tensorflow/core/cuda/device/driver.h"

namespace rillflow::cuda {

// Its context must be current for every call.
class Uploader {
 public:
  explicit Uploader(CUstream stream);

  // `from` may be changed as soon as this returns.
  void Copy(const void* from, void* to, int64_t bytes);

 private:
  static constexpr int kParts = 4;
  static constexpr int64_t kPartBytes = 8 << 20;

  const CUstream stream_;
  std::mutex mutex_;
  void* ring_;
  // Each comes after the copies from its part.
  CUevent drained_[kParts];
  int part_ = 0;
  int64_t used_ = 0;
};

}  // namespace rillflow::cuda
