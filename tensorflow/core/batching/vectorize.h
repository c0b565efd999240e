// Applying a function of one example to a batch of them.
#pragma once

#include <string>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/graph/function.h"

namespace rillflow {

// Applies the function's ops to the whole batch, so it runs them in eager mode and adds them to the
// graph while tracing. `batch_size` is an int64 scalar. An op without a rule runs in a loop over
// the examples. So does the whole function if it writes variables, whose reads and writes must
// interleave, or makes an object, such as a tensor list, for each example.
//
// `unruled`, if given, receives the names of the ops that looped only for want of a rule.
BatchValues Vectorize(const Ref<Function>& function, std::span<const BatchValue> inputs,
                      const Value& batch_size, std::vector<std::string>* unruled = nullptr);

// The same results, from calling the function on each example in turn.
BatchValues CallOnEach(const Ref<Function>& function, std::span<const BatchValue> inputs,
                       const Value& batch_size);

}  // namespace rillflow
