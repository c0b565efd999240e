// How the array ops run on a batch of examples.
#pragma once

#include "tensorflow/core/batching/rules.h"

namespace rillflow {

void BatchShapes(BatchContext& context);
void BatchSize(BatchContext& context);
void BatchRank(BatchContext& context);
void BatchReshape(BatchContext& context);
void BatchExpandDims(BatchContext& context);
void BatchSqueeze(BatchContext& context);
void BatchEnsureShape(BatchContext& context);
void BatchTranspose(BatchContext& context);
void BatchBroadcastTo(BatchContext& context);
void BatchFill(BatchContext& context);
void BatchFilledLike(BatchContext& context);
void BatchOneHot(BatchContext& context);
void BatchTile(BatchContext& context);
void BatchPad(BatchContext& context);
void BatchPack(BatchContext& context);
void BatchUnpack(BatchContext& context);
void BatchConcat(BatchContext& context);
void BatchSlice(BatchContext& context);
void BatchStridedSlice(BatchContext& context);
void BatchStridedSliceGrad(BatchContext& context);
void BatchGather(BatchContext& context);
void BatchResourceGather(BatchContext& context);
void BatchGatherNd(BatchContext& context);
void BatchScatterNd(BatchContext& context);

}  // namespace rillflow
