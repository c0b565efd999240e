// Host memory for tensors and scratch space. Freed blocks are cached, up to a bound, because
// fresh pages cost more than most elementwise ops.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rillflow {

inline constexpr size_t kAlignment = 64;

// Returns uninitialized memory aligned to kAlignment, or throws a resource-exhausted error.
void* Allocate(size_t bytes);
// `bytes` is the size that was asked for.
void Deallocate(void* block, size_t bytes);

// Blocks under 16 KiB come straight from malloc and are not counted.
struct MemoryStats {
  int64_t in_use = 0;
  int64_t peak = 0;
  int64_t cached = 0;
};
MemoryStats GetMemoryStats();
void ResetPeakMemory();
void ReleaseCachedMemory();

// The size of `count` elements. Throws a resource-exhausted error if that overflows.
size_t ArrayBytes(int64_t count, size_t element_size);

// An uninitialized, aligned array that lasts for a scope.
template <typename T>
class Scratch {
 public:
  explicit Scratch(int64_t count)
      : bytes_(ArrayBytes(count, sizeof(T))), data_(static_cast<T*>(Allocate(bytes_))) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { Deallocate(data_, bytes_); }

  T* data() const { return data_; }
  T& operator[](int64_t i) const { return data_[i]; }

 private:
  size_t bytes_;
  T* data_;
};

}  // namespace rillflow
