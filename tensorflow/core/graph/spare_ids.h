// Room for a node to gain outputs.
#pragma once

namespace rillflow {

// A node that holds a function has this many value ids. Differentiating it without a tape adds
// outputs for its intermediates, and a node's ids must be consecutive.
inline constexpr int kIdsOfFunctionalNode = 1 << 20;

}  // namespace rillflow
