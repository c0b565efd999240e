#pragma once

#include <string_view>

namespace rillflow {

// Whether a saved graph may hold this op: it is implemented, or is rewritten as the graph is read.
bool IsReadableOp(std::string_view name);

}  // namespace rillflow
