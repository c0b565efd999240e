// Non-maximum suppression: keeping the best of the boxes that overlap.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tensorflow/core/platform/function_ref.h"

namespace rillflow::image {

struct Box {
  // From [y, x, y, x] of any two opposite corners.
  static Box At(const float* p) {
    return {std::min(p[0], p[2]), std::min(p[1], p[3]), std::max(p[0], p[2]), std::max(p[1], p[3])};
  }
  float area() const { return std::max(bottom - top, 0.0f) * std::max(right - left, 0.0f); }
  Box Intersection(const Box& other) const {
    return {std::max(top, other.top), std::max(left, other.left), std::min(bottom, other.bottom),
            std::min(right, other.right)};
  }
  float IntersectionOverUnion(const Box& other) const {
    const float shared = Intersection(other).area();
    return shared > 0 ? shared / (area() + other.area() - shared) : 0;
  }

  float top, left, bottom, right;
};

struct Suppression {
  int64_t most = 0;
  float overlap_threshold = 0;
  float score_threshold = -INFINITY;
  // If positive, an overlap lowers a score instead of removing its box.
  float sigma = 0;
};

struct Detection {
  int32_t index;
  float score;
};

// The chosen boxes, the best first. Of equal scores the earlier box wins.
std::vector<Detection> Suppress(const Suppression& rule, const float* scores, int64_t count,
                                int64_t stride, FunctionRef<float(int64_t, int64_t)> overlap);

}  // namespace rillflow::image
