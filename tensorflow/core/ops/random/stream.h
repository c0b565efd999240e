// The stream of an op whose seed attributes choose it, and which keeps its place in it.
#pragma once

#include <atomic>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/random/philox.h"

namespace rillflow {

class Stream : public Object {
 public:
  // Two zeros ask for a different stream on every run.
  Stream(uint64_t seed, uint64_t seed2);

  Philox Reserve(uint64_t blocks) {
    return start_.Skipped(used_.fetch_add(blocks, std::memory_order_relaxed));
  }
  std::string Describe() const override { return "<random stream>"; }

 private:
  const Philox start_;
  std::atomic<uint64_t> used_ = 0;
};

// Whether the op's seeds will not come again, so that it must keep no state for them.
bool IsSingleUse(const OpContext& context);

// Adds a stateful op whose signature is `inputs`, the attributes seed and seed2, and `rest`.
OpDef& Seeded(std::string_view inputs, std::string_view rest);

// The op's next `blocks` blocks, which no other call gets.
Philox Reserve(KernelContext& context, uint64_t blocks);

}  // namespace rillflow
