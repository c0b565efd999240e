#include "tensorflow/core/platform/allocator.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <new>
#include <vector>

#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/platform/forks/forks.h"
#include "tensorflow/core/platform/machine.h"

namespace rillflow {
namespace {

constexpr size_t kSmallestCached = 16 << 10;
constexpr int kSizeClasses = 61 * 8;
constexpr size_t kHugePage = 2 << 20;
constexpr int64_t kLargestCache = int64_t{1} << 30;

// Padding and reuse would hide overruns from the sanitizer.
#ifdef __SANITIZE_ADDRESS__
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif

[[noreturn]] void ThrowOutOfMemory(size_t bytes) {
  Throw(Code::kResourceExhausted, "out of memory when allocating ", bytes, " bytes");
}

// Sizes are rounded up to one of eight steps per power of two, so blocks fit later requests.
// A tensor's header comes on top, or it would push every power of two into the next step.
struct SizeClass {
  explicit SizeClass(size_t request) {
    const size_t last = request - kAlignment - 1;
    const int shift = std::bit_width(last) - 4;
    const size_t steps = (last >> shift) + 1;
    index = shift * 8 + (steps - 9);
    bytes = kIsSanitized ? request : (steps << shift) + kAlignment;
  }
  int index;
  int64_t bytes;
};

class BlockCache {
 public:
  static BlockCache& Get() {
    static BlockCache& cache = *new BlockCache;
    return cache;
  }

  void* Take(size_t request) {
    if (request > static_cast<size_t>(memory_limit_)) ThrowOutOfMemory(request);
    const SizeClass size(request);
    std::lock_guard lock(mutex_);
    void* block;
    if (auto& list = free_[size.index]; !list.empty()) {
      block = list.back().block;
      list.pop_back();
      stats_.cached -= size.bytes;
    } else {
      // The kernel would promise more than there is, and then end the process when it is touched.
      if (stats_.in_use + static_cast<int64_t>(request) > memory_limit_) ThrowOutOfMemory(request);
      Shrink(memory_limit_ / 2 - stats_.in_use - size.bytes);
      // Blocks that an earlier phase left behind must not add to the peak. But a loop that uses
      // many sizes needs more than its peak, and earns that room by asking again for what was
      // freed.
      if (evicted_[size.index] > 0) --evicted_[size.index], allowance_ += size.bytes / 8;
      Shrink(std::max<int64_t>(stats_.peak - stats_.in_use - size.bytes, 0) + allowance_);
      if (!(block = Fresh(size.bytes))) {
        Shrink(0);
        if (!(block = Fresh(size.bytes))) ThrowOutOfMemory(request);
      }
    }
    stats_.in_use += size.bytes;
    stats_.peak = std::max(stats_.peak, stats_.in_use);
    return block;
  }

  void Give(void* block, size_t request) {
    const SizeClass size(request);
    std::lock_guard lock(mutex_);
    stats_.in_use -= size.bytes;
    if (size.bytes > cache_limit_) return Free(block, size.bytes);
    free_[size.index].push_back({block, size.bytes, ++clock_});
    stats_.cached += size.bytes;
    // A steady step needs about its peak again; anything far beyond that is stale sizes.
    Shrink(std::min(cache_limit_, 2 * stats_.peak));
  }

  MemoryStats stats() {
    std::lock_guard lock(mutex_);
    return stats_;
  }
  void ResetPeak() {
    std::lock_guard lock(mutex_);
    stats_.peak = stats_.in_use;
  }
  void Release() {
    std::lock_guard lock(mutex_);
    Shrink(0);
  }

 private:
  struct FreeBlock {
    void* block;
    int64_t bytes;
    uint64_t freed_at;
  };

  BlockCache() {
    AtFork([] { Get().mutex_.lock(); }, [] { Get().mutex_.unlock(); },
           [] { Get().mutex_.unlock(); });
  }

  // In malloc's heap, such blocks would leave holes that stay resident once they are freed.
  static bool IsMapped(size_t bytes) { return !kIsSanitized && bytes >= kHugePage / 2; }

  static void* Fresh(size_t bytes) {
    void* block = nullptr;
    if (!IsMapped(bytes)) return posix_memalign(&block, kAlignment, bytes) == 0 ? block : nullptr;
    const size_t slack = bytes >= kHugePage ? kHugePage : 0;
    block =
        mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return nullptr;
    if (slack == 0) return block;
    const size_t before = -reinterpret_cast<uintptr_t>(block) % kHugePage;
    char* aligned = static_cast<char*>(block) + before;
    if (before > 0) munmap(block, before);
    const size_t page = getpagesize();
    munmap(aligned + (bytes + page - 1) / page * page, slack - before);
    madvise(aligned, bytes, MADV_HUGEPAGE);
    return aligned;
  }

  static void Free(void* block, size_t bytes) {
    if (!IsMapped(bytes)) return std::free(block);
    munmap(block, bytes);
  }

  // Frees the blocks unused for longest until at most `target` bytes are cached.
  void Shrink(int64_t target) {
    while (stats_.cached > std::max<int64_t>(target, 0)) {
      std::vector<FreeBlock>* oldest = nullptr;
      for (auto& list : free_) {
        if (!list.empty() && (!oldest || list[0].freed_at < (*oldest)[0].freed_at)) oldest = &list;
      }
      Free(oldest->front().block, oldest->front().bytes);
      stats_.cached -= oldest->front().bytes;
      oldest->erase(oldest->begin());
      ++evicted_[oldest - free_];
    }
  }

  const int64_t memory_limit_ = UsableMemory();
  const int64_t cache_limit_ = kIsSanitized ? 0 : std::min(kLargestCache, memory_limit_ / 8);
  std::mutex mutex_;
  std::vector<FreeBlock> free_[kSizeClasses];
  MemoryStats stats_;
  uint64_t clock_ = 0;
  // For each size, how many blocks were freed and have not been asked for again.
  int64_t evicted_[kSizeClasses] = {};
  int64_t allowance_ = 0;
};

}  // namespace

void* Allocate(size_t bytes) {
  if (bytes >= kSmallestCached) return BlockCache::Get().Take(bytes);
  if (kIsSanitized) return ::operator new(bytes, std::align_val_t{kAlignment});
  // Aligned by hand: posix_memalign misses malloc's per-thread cache and is several times slower.
  void* base = std::malloc(bytes + kAlignment);
  if (!base) ThrowOutOfMemory(bytes);
  const uintptr_t aligned = (reinterpret_cast<uintptr_t>(base) + kAlignment) & ~(kAlignment - 1);
  reinterpret_cast<void**>(aligned)[-1] = base;
  return reinterpret_cast<void*>(aligned);
}

void Deallocate(void* block, size_t bytes) {
  if (bytes >= kSmallestCached) return BlockCache::Get().Give(block, bytes);
  if (kIsSanitized) return ::operator delete(block, std::align_val_t{kAlignment});
  std::free(static_cast<void**>(block)[-1]);
}

MemoryStats GetMemoryStats() { return BlockCache::Get().stats(); }
void ResetPeakMemory() { BlockCache::Get().ResetPeak(); }
void ReleaseCachedMemory() { BlockCache::Get().Release(); }

size_t ArrayBytes(int64_t count, size_t element_size) {
  int64_t bytes;
  if (count < 0 || __builtin_mul_overflow(count, element_size, &bytes) || bytes > INT64_MAX / 2) {
    Throw(Code::kResourceExhausted, "out of memory when allocating ", count, " elements of ",
          element_size, " bytes");
  }
  return bytes;
}

}  // namespace rillflow
