#pragma once

#include "tensorflow/core/compiler/fused_program.h"

namespace rillflow {

// Merges each basic float32 operation into the one that alone uses its result, so that the result
// is never stored. An op that has been merged away is left without a loop.
void MergeChains(std::span<const TensorType> inputs, std::span<FusedOp> ops,
                 std::span<const int> outputs);

}  // namespace rillflow
