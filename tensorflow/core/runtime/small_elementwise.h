// The short way for most eager ops: elementwise ones on a few elements. Checking the signature and
// setting up a kernel would cost several times as much as their arithmetic, so the outcome of both
// is remembered for each op and dtype.
#pragma once

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/runtime/value.h"

namespace rillflow {

// Runs an op that was given no attributes, on a device that uses host memory. Gives no value unless
// the inputs are there, small, of one dtype, and scalars or of one shape.
Value TrySmallElementwise(const OpDef& op, ValueSpan inputs, Device& device);

// Needed after another SIMD target has been forced.
void ForgetElementwiseLoops();

}  // namespace rillflow
