#pragma once

#include "tensorflow/core/framework/op_context.h"

namespace rillflow::cuda {

// The kernel of every op whose record has a loop, unless it has one of its own.
bool ElementwiseGpu(KernelContext& context);

}  // namespace rillflow::cuda
