// How the elementwise ops that do not simply broadcast run on a batch of examples.
#pragma once

#include "tensorflow/core/batching/rules.h"

namespace rillflow {

void BatchSelect(BatchContext& context);
void BatchClip(BatchContext& context);
void BatchAddN(BatchContext& context);

}  // namespace rillflow
