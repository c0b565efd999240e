// How the reductions that take no axes run on a batch of examples.
#pragma once

#include "tensorflow/core/batching/rules.h"

namespace rillflow {

void BatchL2Loss(BatchContext& context);
void BatchSegments(BatchContext& context);

}  // namespace rillflow
