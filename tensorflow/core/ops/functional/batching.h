// How branches and loops run on a batch of examples that all take the same path.
#pragma once

#include "tensorflow/core/batching/rules.h"

namespace rillflow {

void BatchBranches(BatchContext& context);
void BatchWhile(BatchContext& context);

}  // namespace rillflow
