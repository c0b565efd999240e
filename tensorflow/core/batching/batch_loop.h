// Running ops on the examples of a batch in turn, where no rule can do them at once.
#pragma once

#include "tensorflow/core/batching/rules.h"

namespace rillflow {

// Stacks the results of `apply` on each example, in order. While tracing, that is a While op.
Values LoopOverBatch(FunctionRef<Values(ValueSpan)> apply, std::span<const BatchValue> inputs,
                     const Value& batch_size);

}  // namespace rillflow
