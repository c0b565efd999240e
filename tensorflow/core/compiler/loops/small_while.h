#pragma once

#include <optional>

#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {

// Adds an op that runs a While as a small program, and returns the loop's results. None if it is
// not small. The condition and the body are specialized for the variables' first shapes.
std::optional<Values> AddSmallWhile(Simplifier& graph, const Function& condition,
                                    const Function& body, ValueSpan variables);

}  // namespace rillflow::loops
