// Machine code for the steps of a small program.
#pragma once

#include "tensorflow/core/compiler/loops/small_program.h"

namespace rillflow::loops {

bool HasCode(const SmallProgram::Step& step);

// One step that does the work of a product, or of several steps that have code, and stores the
// results in these cells.
SmallProgram::Step JoinSteps(SmallProgram& program, std::span<const SmallProgram::Step> steps,
                             std::span<const int> stored);

// Gives the program a sprint if it can, from a step for each of its nodes.
void AddSprint(SmallProgram& program, std::span<const SmallProgram::Step> steps);

}  // namespace rillflow::loops
