// The imaginary GPUs behind the stand-ins for NVIDIA's libraries, with which the backend is tested
// on a machine that has none.
//
// They are strict where a real one could be. Work runs only when something waits for its stream.
// Their memory is unreadable at any other time, starts as NaNs, and has a guard after each block.
// A broken rule that NVIDIA's library would not report ends the process.
#pragma once

#include <cuda.h>

#include <deque>
#include <functional>
#include <mutex>
#include <vector>

using Work = std::function<void()>;

struct CUctx_st {
  int device;
};

struct CUstream_st {
  // Runs its work until `count` pieces have been run in all.
  void RunUntil(size_t count);
  void Finish() { RunUntil(finished + queue.size()); }

  int device;
  std::deque<Work> queue;
  size_t finished = 0;
  // Where its work goes during a capture.
  CUgraph capture = nullptr;
};

struct CUgraph_st {
  std::vector<Work> works;
};

namespace stand_in {

// Each function of the libraries holds this.
std::unique_lock<std::recursive_mutex> Lock();

void Require(bool condition, const char* rule);

// An environment variable.
long Setting(const char* name, long otherwise);

// Adds one to a count that tests read.
void Count(const char* name);

// That of the thread's current context, or -1.
int CurrentDevice();

// Requires that the stream's context is current.
void Queue(CUstream stream, Work work);

// Requires that the bytes lie in one block that is allocated.
void RequireDeviceMemory(const void* data, size_t bytes);

// Makes the GPUs' memory readable for a scope.
struct MemoryAccess {
  MemoryAccess();
  ~MemoryAccess();
};

// Elements of 2, 4 or 8 bytes. Of the first, `is_brain` tells bfloat16 from float16.
struct FloatType {
  double Load(const void* data, long index) const;
  void Store(void* data, long index, double value) const;

  int bytes;
  bool is_brain = false;
};

// Rounds to the ten bits of fraction that a tensor core keeps of a float32 factor.
double ToTensorFloat(double value);

}  // namespace stand_in
