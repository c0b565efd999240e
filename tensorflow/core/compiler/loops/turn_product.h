// Matrix products in a loop's body, whose weights are packed once before the loop.
#pragma once

#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {

// Whether the node multiplies a float32 or float64 matrix, as it is, by another. Neither is empty.
bool CanUsePackedWeights(const Node& node);

// Adds an op that packs the right operand of such a product.
Value PackWeights(Simplifier& graph, const Node& product, const Value& weights);

// Makes the products read the packed weights, which are among the body's inputs. Each also takes
// over the addition of a bias, and that of a matrix.
Ref<Function> UsePackedWeights(Ref<Function> body,
                               const std::unordered_map<const Node*, Output>& packed);

// Its inputs are the left operand, the packed weights, and then what is added.
inline constexpr std::string_view kTurnProduct = "_TurnProduct";

}  // namespace rillflow::loops
