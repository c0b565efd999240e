// The driver's pools and copies.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "tensorflow/core/cuda/stand_in/machine.h"

using namespace stand_in;

struct CUmemPoolHandle_st {
  size_t reserved = 0;
  // By size.
  std::multimap<size_t, char*> free_blocks;
};

namespace {

constexpr size_t kAddressSpace = size_t{1} << 36, kGuard = 256, kPage = 4096;
constexpr char kGuardByte = 0x5a;

struct Block {
  size_t bytes;
  CUmemoryPool pool;
};

char* const region = static_cast<char*>(
    mmap(nullptr, kAddressSpace, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
size_t used = 0;
int accesses = 0;
auto& blocks = *new std::map<const char*, Block>;
auto& pinned = *new std::map<const char*, Block>;

char* Pointer(CUdeviceptr address) { return reinterpret_cast<char*>(address); }

bool Holds(const std::map<const char*, Block>& all, const void* data, size_t bytes) {
  const char* start = static_cast<const char*>(data);
  auto found = all.upper_bound(start);
  return found != all.begin() && (--found, start + bytes <= found->first + found->second.bytes);
}

CUresult QueueCopy(void* to, const void* from, size_t bytes, CUstream stream) {
  Require(bytes > 0, "a copy is not empty");
  Queue(stream, [=] { std::memcpy(to, from, bytes); });
  return CUDA_SUCCESS;
}

}  // namespace

MemoryAccess::MemoryAccess() {
  if (accesses++ == 0) mprotect(region, used + kPage, PROT_READ | PROT_WRITE);
}

MemoryAccess::~MemoryAccess() {
  if (--accesses == 0) mprotect(region, used + kPage, PROT_NONE);
}

void stand_in::RequireDeviceMemory(const void* data, size_t bytes) {
  Require(Holds(blocks, data, bytes), "what a call is given lies in allocated device memory");
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED) return CUDA_ERROR_INVALID_VALUE;
  *pool = new CUmemPoolHandle_st;
  return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute attribute, void*) {
  return attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemPoolSetAccess(CUmemoryPool, const CUmemAccessDesc*, size_t) { return CUDA_SUCCESS; }

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  const auto lock = Lock();
  if (attribute != CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) return CUDA_ERROR_INVALID_VALUE;
  *static_cast<cuuint64_t*>(value) = pool->reserved;
  return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t) {
  const auto lock = Lock();
  for (const auto& [bytes, block] : pool->free_blocks) pool->reserved -= bytes;
  pool->free_blocks.clear();
  return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream) {
  const auto lock = Lock();
  Require(bytes > 0 && bytes % kGuard == 0 && !stream->capture, "a block is allocated as promised");
  char* block = region + used;
  if (auto found = pool->free_blocks.extract(bytes)) {
    block = found.mapped();
  } else if (pool->reserved + bytes > Setting("STAND_IN_MEBIBYTES", 512) << 20) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } else {
    pool->reserved += bytes;
    used += bytes + kGuard;
  }
  blocks[block] = {bytes, pool};
  Queue(stream, [=] {
    std::memset(block, 0xff, bytes);
    std::memset(block + bytes, kGuardByte, kGuard);
  });
  *address = reinterpret_cast<CUdeviceptr>(block);
  return CUDA_SUCCESS;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  const auto lock = Lock();
  char* const block = Pointer(address);
  const auto found = blocks.extract(block);
  Require(found && !stream->capture, "a block is freed once, outside any capture");
  const size_t bytes = found.mapped().bytes;
  found.mapped().pool->free_blocks.emplace(bytes, block);
  Queue(stream, [=] {
    Require(std::count(block + bytes, block + bytes + kGuard, kGuardByte) == kGuard,
            "nothing writes past a block's end");
    std::memset(block, 0xff, bytes);
  });
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) {
  const auto lock = Lock();
  pinned[static_cast<char*>(*memory = new char[bytes])] = {bytes};
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  const auto lock = Lock();
  Require(Holds(pinned, from, bytes) && !stream->capture, "an upload is from pinned memory");
  RequireDeviceMemory(Pointer(to), bytes);
  Count("uploads");
  return QueueCopy(Pointer(to), from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  const auto lock = Lock();
  Require(!stream->capture, "no download is captured");
  RequireDeviceMemory(Pointer(from), bytes);
  return QueueCopy(to, Pointer(from), bytes, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  const auto lock = Lock();
  Require(to + bytes <= from || from + bytes <= to, "a copy's ends do not overlap");
  for (CUdeviceptr end : {to, from}) RequireDeviceMemory(Pointer(end), bytes);
  return QueueCopy(Pointer(to), Pointer(from), bytes, stream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext, CUdeviceptr from, CUcontext, size_t bytes,
                           CUstream stream) {
  return cuMemcpyDtoDAsync(to, from, bytes, stream);
}
