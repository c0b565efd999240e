// The plans of each function, behind RunFunction.
#pragma once

namespace rillflow {

// A function gets a plan for each of this many combinations of input shapes. Calls with yet other
// shapes share one plan for the shapes that it was traced with.
inline constexpr int kMostPlansPerFunction = 32;

// Without optimization, functions run op by op.
void SetOptimizationEnabled(bool enabled);
bool IsOptimizationEnabled();

}  // namespace rillflow
