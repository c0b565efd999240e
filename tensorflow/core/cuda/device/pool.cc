#include "tensorflow/core/cuda/device/pool.h"

#include <algorithm>

namespace rillflow::cuda {
namespace {

CUmemLocation LocationOf(CUdevice device) {
  CUmemLocation location = {};
  location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  location.id = device;
  return location;
}

// The driver promises no alignment for a pool's blocks, but does not split finer than it is asked.
int64_t Rounded(int64_t bytes) { return (bytes + Pool::kAlignment - 1) & -Pool::kAlignment; }

}  // namespace

Pool::Pool(CUdevice device, CUstream stream, int64_t limit)
    : device_(device), stream_(stream), limit_(limit) {
  CUmemPoolProps properties = {};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = LocationOf(device);
  RF_DRIVER(cuMemPoolCreate, &pool_, &properties);
  // By default, a pool gives its free memory back at every wait for the stream.
  cuuint64_t keep_all = UINT64_MAX;
  RF_DRIVER(cuMemPoolSetAttribute, pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep_all);
}

void* Pool::TryAllocate(int64_t bytes) {
  bytes = Rounded(bytes);
  if (limit_ && in_use_ + bytes > limit_) return nullptr;
  CUdeviceptr block;
  const CUresult result =
      RF_IMPORT(DriverLibrary, cuMemAllocFromPoolAsync)(&block, bytes, pool_, stream_);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  Check(result, "cuMemAllocFromPoolAsync");
  const int64_t now = in_use_ += bytes;
  for (int64_t peak = peak_; peak < now && !peak_.compare_exchange_weak(peak, now);) continue;
  return reinterpret_cast<void*>(block);
}

void Pool::Free(void* block, int64_t bytes) {
  in_use_ -= Rounded(bytes);
  RF_DRIVER(cuMemFreeAsync, AsAddress(block), stream_);
}

MemoryStats Pool::stats() const {
  cuuint64_t reserved;
  RF_DRIVER(cuMemPoolGetAttribute, pool_, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved);
  return {in_use_, peak_, std::max<int64_t>(reserved - in_use_, 0)};
}

void Pool::Trim() {
  RF_DRIVER(cuStreamSynchronize, stream_);
  RF_DRIVER(cuMemPoolTrimTo, pool_, 0);
}

void Pool::OpenTo(CUdevice peer) {
  int is_connected = 0;
  if (peer != device_) RF_DRIVER(cuDeviceCanAccessPeer, &is_connected, peer, device_);
  const CUmemAccessDesc access = {LocationOf(peer), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  if (is_connected) RF_DRIVER(cuMemPoolSetAccess, pool_, &access, 1);
}

}  // namespace rillflow::cuda
