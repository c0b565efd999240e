// Rewrites what older versions wrote into what the reader understands.
#pragma once

#include "tensorflow/core/formats/graphs/messages.h"

namespace rillflow {

// Runs once on every graph, before anything is read from it. New parts belong in `arena`.
void UpgradeGraph(GraphProto* graph, MessageArena& arena);

}  // namespace rillflow
