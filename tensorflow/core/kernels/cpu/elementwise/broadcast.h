// Drives a Loop over operands of any rank, with NumPy's broadcasting and on the thread pool.
#pragma once

#include <span>

#include "tensorflow/core/framework/loop.h"
#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

inline constexpr int kMaxLoopInputs = 8;

// Fills `output`, to whose shape every input must broadcast. It may share the memory of an input
// with as many elements of the same size. `cost` is an element's work, in streamed float additions.
void RunLoop(Loop loop, std::span<const Tensor* const> inputs, const Tensor& output, int cost = 1);

inline void RunLoop(Loop loop, std::initializer_list<const Tensor*> inputs, const Tensor& output,
                    int cost = 1) {
  RunLoop(loop, std::span(inputs.begin(), inputs.size()), output, cost);
}

}  // namespace rillflow
