// Several float32 additions, subtractions, multiplications and divisions in one pass, with the
// running value in registers. Each rounds just as it does alone.
#pragma once

#include "tensorflow/core/framework/loop.h"

namespace rillflow {

// How the running value takes in the next operand.
enum class Link : unsigned {
  kEnd,
  kAdd,
  kSubtract,
  kSubtractFrom,
  kMultiply,
  kDivide,
  kDivideInto,
  // Its operand is a scalar, by which the next link's whole operand is multiplied first.
  kScaleNext,
};

inline constexpr int kMostLinks = 7;

// The bits, in a chain's `scalars` argument, that say what link `index` does.
constexpr unsigned LinkBits(int index, Link link) {
  return static_cast<unsigned>(link) << (kMostLinks + 1 + 3 * index);
}

// Starts from inputs[0], and link i takes in inputs[i + 1].
Loop ChainLoop();

}  // namespace rillflow
