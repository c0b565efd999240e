// Applying a function of one example to a batch of them.
#pragma once

#include <string>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/graph/function.h"

namespace rillflow {

// Applies the function's ops to the whole batch, so it runs them in eager mode and adds them to the
// graph while tracing. `batch_size` is an int64 scalar. An op without a rule runs in a loop over
// the examples. So does the whole function if it writes variables, whose reads and writes must
// interleave, makes an object such as a tensor list for each example, or has a custom gradient
// inside control flow.
//
// `unruled`, if given, receives the names of the ops that looped only for want of a rule.
BatchValues Vectorize(const Ref<Function>& function, std::span<const BatchValue> inputs,
                      const Value& batch_size, std::vector<std::string>* unruled = nullptr);

// Whether Vectorize would loop over the whole function.
bool MustLoop(const Function& function, std::span<const BatchValue> inputs);

// What is known of a batch's shape, from what is known of an example's.
Shape BatchShape(const Shape& example, const Value& batch_size);

// The results of Vectorize, from calling the function on each example in turn.
BatchValues CallOnEach(const Ref<Function>& function, std::span<const BatchValue> inputs,
                       const Value& batch_size);

}  // namespace rillflow
