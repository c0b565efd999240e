#include "tensorflow/core/cuda/device/uploader.h"

#include <algorithm>
#include <cstring>

namespace rillflow::cuda {

Uploader::Uploader(CUstream stream) : stream_(stream) {
  RF_DRIVER(cuMemHostAlloc, &ring_, kParts * kPartBytes, 0);
  for (CUevent& event : drained_) RF_DRIVER(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
}

void Uploader::Copy(const void* from, void* to, int64_t bytes) {
  constexpr int64_t kLine = 256;
  std::lock_guard lock(mutex_);
  for (int64_t done = 0; done < bytes;) {
    if (used_ == kPartBytes) {
      RF_DRIVER(cuEventRecord, drained_[part_], stream_);
      // An event that was never recorded counts as done.
      RF_DRIVER(cuEventSynchronize, drained_[(part_ + 1) % kParts]);
      part_ = (part_ + 1) % kParts;
      used_ = 0;
    }
    const int64_t count = std::min(bytes - done, kPartBytes - used_);
    char* const staged = static_cast<char*>(ring_) + part_ * kPartBytes + used_;
    std::memcpy(staged, static_cast<const char*>(from) + done, count);
    RF_DRIVER(cuMemcpyHtoDAsync, AsAddress(to) + done, staged, count, stream_);
    used_ += (count + kLine - 1) & -kLine;
    done += count;
  }
}

}  // namespace rillflow::cuda
