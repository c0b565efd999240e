// The stream of an op whose seed attributes choose it, and which keeps its place in it.
#pragma once

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/random/philox.h"

namespace rillflow {

// Adds a stateful op whose signature is `inputs`, the attributes seed and seed2, and `rest`.
OpDef& Seeded(std::string_view inputs, std::string_view rest);

// The op's next `blocks` blocks, which no other call gets.
Philox Reserve(KernelContext& context, uint64_t blocks);

}  // namespace rillflow
