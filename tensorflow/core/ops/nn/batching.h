// How biases and losses run on a batch of examples.
#pragma once

#include "tensorflow/core/batching/rules.h"

namespace rillflow {

void BatchBiasAdd(BatchContext& context);
void BatchBiasAddGrad(BatchContext& context);
void BatchCrossEntropy(BatchContext& context);

}  // namespace rillflow
