// Matrix products in a loop's body, whose weights are packed once before the loop.
#pragma once

#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {

// Whether the node multiplies a float32 or float64 matrix, as it is, by another. Neither is empty.
bool CanUsePackedWeights(const Node& node);

// Makes the products read the packed weights, which are among the body's inputs. Each also takes
// over the addition of a bias and that of a matrix, in this order whichever came first.
Ref<Function> UsePackedWeights(Ref<Function> body,
                               const std::unordered_map<const Node*, Output>& packed);

}  // namespace rillflow::loops
