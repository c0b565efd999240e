// How segment reductions run on a batch of examples.
#pragma once

#include "tensorflow/core/batching/rules.h"

namespace rillflow {

void BatchSegments(BatchContext& context);

}  // namespace rillflow
