// How products run on a batch of examples.
#pragma once

#include "tensorflow/core/batching/rules.h"

namespace rillflow {

void BatchMatMul(BatchContext& context);
void BatchMatrixBatches(BatchContext& context);
void BatchEinsum(BatchContext& context);

}  // namespace rillflow
