#pragma once

namespace rillflow {

// How many elements become one. kMax and kMin propagate NaN, and are "any" and "all" for bool.
// Integer sums and products wrap around; an integer mean is exact, and rounds towards zero.
enum class Reducer { kSum, kMean, kProd, kMax, kMin, kSumOfSquares, kEuclideanNorm };

}  // namespace rillflow
