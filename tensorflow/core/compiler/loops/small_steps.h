#pragma once

#include "tensorflow/core/compiler/loops/small_program.h"

namespace rillflow::loops {

// The cheapest way, short of machine code, to compute a node from some cells into others. It adds
// cells for the constants that it needs.
SmallProgram::Step DescribeStep(SmallProgram& program, const Node& node, std::vector<int> inputs,
                                std::span<const int> outputs);

}  // namespace rillflow::loops
