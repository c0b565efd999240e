// The one pool for parallel kernels. Its threads start on first need, spin briefly and then
// sleep, and start anew in a forked child.
#pragma once

#include <cstdint>

#include "tensorflow/core/platform/function_ref.h"

namespace rillflow {

// The number of threads that share a parallel loop, the caller included.
int NumThreads();

// Zero restores the default: TF_NUM_INTRAOP_THREADS if set, else the usable cores.
void SetNumThreads(int count);

// Calls task(i) once for each i in [0, count), in any order and on any thread. Inside another
// parallel loop, or while another thread has the pool, the caller does all the work. The first
// exception is rethrown once the loop has ended.
void ParallelTasks(int64_t count, FunctionRef<void(int64_t)> task);

void SplitAmongThreads(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body);

// Calls body(begin, end) over disjoint ranges that cover [0, count). Each range starts at a
// multiple of `grain`, which should be some microseconds of work. The ranges depend on the thread
// count, so results must not depend on them: split a sum into fixed blocks, and loop over those.
inline void ParallelFor(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body) {
  if (count > grain) {
    SplitAmongThreads(count, grain, body);
  } else if (count > 0) {
    body(0, count);
  }
}

// The grain for items that each cost about as much as `cost` streamed float additions.
inline int64_t GrainForCost(int64_t cost) {
  constexpr int64_t kCostPerRange = 32768;
  return cost >= kCostPerRange ? 1 : kCostPerRange / (cost > 0 ? cost : 1);
}

}  // namespace rillflow
