// Timing the steps of a run.
#pragma once

#include <string>

#include "tensorflow/core/platform/function_ref.h"

namespace rillflow::c {

// Calls `run`, and returns a serialized StepStats of the ops that the process ran meanwhile.
std::string TimeSteps(FunctionRef<void()> run);

}  // namespace rillflow::c
