// What several passes ask about a node or an op.
#pragma once

#include "tensorflow/core/graph/graph.h"

namespace rillflow {

// Whether the node's shape function would decide the same on every run, and so need run only once.
bool IsSettled(const Node& node);

// The inner loop of a node whose operands are plain data of known shapes, and broadcast by NumPy's
// rule. Otherwise none.
LoopStep ElementwiseLoop(const Node& node);

// Whether the node adds two operands, which may broadcast.
bool IsAddition(const Node& node);

// For an op that only broadcasts one of its two inputs to the other's sizes: which. Otherwise -1.
int BroadcastSource(const OpDef& op);

}  // namespace rillflow
