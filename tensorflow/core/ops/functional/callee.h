// What the shape functions and kernels of ops that hold functions share.
#pragma once

#include "tensorflow/core/runtime/executor.h"

namespace rillflow {

// Throws unless the op's inputs from `first` on fit the function's.
void CheckArguments(const ShapeContext& context, int first, const Function& function);

// Throws unless the function returns the op's output dtypes.
void CheckResults(const ShapeContext& context, const Function& function);

// What is known of a value that is either `a` or `b`.
Contents RelaxContents(const Contents& a, const Contents& b);

// The attribute output_shapes, which is empty or has an entry per output.
std::span<const AttrValue> DeclaredShapes(const ShapeContext& context);

// Runs the function on the op's inputs from `first` on, giving the op's outputs.
void RunCallee(KernelContext& context, int first, const Function& function);

// A scalar is true unless it is zero or an empty string, and anything else unless it is empty.
bool IsTrue(const Tensor& condition);

// For a loop to call between turns, on the thread that runs the op. Throws after a Ctrl-C.
void CheckInterruptNowAndThen();

}  // namespace rillflow
