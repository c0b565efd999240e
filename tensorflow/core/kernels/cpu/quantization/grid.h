// Every kind of quantization moves numbers to an evenly spaced grid, one for each channel.
#pragma once

#include <cmath>
#include <span>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

enum class Rounding { kNone, kHalfToEven, kHalfUp, kHalfAwayFromZero };

// x becomes round((clamp(x, low, high) - origin) scale - shift) step + base.
struct Grid {
  double low = -INFINITY;
  double high = INFINITY;
  double origin = 0;
  double scale = 1;
  double shift = 0;
  double step = 1;
  double base = 0;
};

// These take float32 or float64 tensors, and compute in that precision. `axis` is that of the
// channels, or negative if there is only one.

void MoveToGrid(const Tensor& x, int axis, std::span<const Grid> grids, Rounding rounding,
                const Tensor& output);

// Sets each grid's `low` and `high` to the extremes of its channel.
void FindExtremes(const Tensor& x, int axis, std::span<Grid> grids);

// Passes the gradient where x is not clamped. What is held back at each end is summed by channel.
void PassWithinGrid(const Tensor& gradient, const Tensor& x, int axis, std::span<const Grid> grids,
                    const Tensor& passed, double* below, double* above);

}  // namespace rillflow
