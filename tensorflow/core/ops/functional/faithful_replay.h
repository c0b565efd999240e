// Copying a function into the graph that is being traced, so that it can be differentiated there.
#pragma once

#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {

// Like Replay, but it keeps the shapes that were declared by hand, and custom gradients still work.
// Those are closures over tensors of the function's own graph, which it redirects to the copies.
// It also redirects the `outer` value of each alias to its `inner` one.
Values ReplayFaithfully(const Function& function, ValueSpan inputs,
                        std::span<const Capture> aliases = {});

}  // namespace rillflow
