#include "tensorflow/core/kernels/cpu/image/taps.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tensorflow/core/platform/errors.h"

namespace rillflow::cpu {
namespace {

// Positions are computed in float32, since trained models depend on how they round.
float Step(const Grid& grid) {
  const int ends = grid.align_corners && grid.result > 1;
  return (grid.source - ends) / static_cast<float>(grid.result - ends);
}

float Position(const Grid& grid, int64_t i) {
  return grid.half_pixel_centers ? (i + 0.5f) * Step(grid) - 0.5f : i * Step(grid);
}

int64_t Inside(const Grid& grid, float index) {
  return std::clamp<double>(index, 0, grid.source - 1);
}

// Keys' family of cubics, whose slope at distance 1 is `a`.
float Cubic(float a, float x) {
  if (x >= 2) return 0;
  return x >= 1 ? ((a * x - 5 * a) * x + 8 * a) * x - 4 * a : ((a + 2) * x - (a + 3)) * x * x + 1;
}

float Mitchell(float x) {
  if (x >= 2) return 0;
  return x >= 1 ? ((-7.0f / 18 * x + 2) * x - 10.0f / 3) * x + 16.0f / 9
                : (7.0f / 6 * x - 2) * x * x + 8.0f / 9;
}

template <int kRadius>
float Lanczos(float x) {
  if (x > kRadius || x <= 1e-3f) return x < 1;
  x *= std::numbers::pi_v<float>;
  return kRadius * std::sin(x) * std::sin(x / kRadius) / (x * x);
}

}  // namespace

void Taps::EndRow(bool normalize) {
  const std::span<WeightedTap> row = std::span(taps_).subspan(starts_.back());
  float total = 0;
  for (const WeightedTap& tap : row) total += tap.weight;
  if (normalize && std::abs(total) >= 1000 * FLT_MIN) {
    for (WeightedTap& tap : row) tap.weight /= total;
  }
  starts_.push_back(taps_.size());
}

Taps Taps::Transposed(int64_t sources) const {
  Taps result;
  result.taps_.resize(taps_.size());
  result.starts_.resize(sources + 1);
  for (const WeightedTap& tap : taps_) ++result.starts_[tap.source + 1];
  std::partial_sum(result.starts_.begin(), result.starts_.end(), result.starts_.begin());
  std::vector<int64_t> next = result.starts_;
  for (int64_t i = 0; i < size(); ++i) {
    for (const WeightedTap& tap : (*this)[i]) result.taps_[next[tap.source]++] = {i, tap.weight};
  }
  return result;
}

Taps NearestTaps(const Grid& grid) {
  Taps taps;
  for (int64_t i = 0; i < grid.result; taps.EndRow(), ++i) {
    const float at = (i + 0.5f * grid.half_pixel_centers) * Step(grid);
    taps.Add(Inside(grid, grid.align_corners ? std::round(at) : std::floor(at)), 1);
  }
  return taps;
}

Taps LinearTaps(const Grid& grid) {
  Taps taps;
  for (int64_t i = 0; i < grid.result; taps.EndRow(), ++i) {
    const float at = Position(grid, i), before = std::floor(at);
    taps.Add(Inside(grid, before), 1 - (at - before));
    taps.Add(Inside(grid, std::ceil(at)), at - before);
  }
  return taps;
}

// As in TensorFlow, positions are rounded to 1/1024 of a pixel, and only the older convention
// repeats the edge.
Taps CubicTaps(const Grid& grid) {
  Taps taps;
  for (int64_t i = 0; i < grid.result; taps.EndRow(grid.half_pixel_centers), ++i) {
    const float at = Position(grid, i), before = std::floor(at);
    const float fraction = std::rint((at - before) * 1024) / 1024;
    for (int k = -1; k <= 2; ++k) {
      const int64_t source = Inside(grid, before + k);
      if (grid.half_pixel_centers && source != before + k) continue;
      taps.Add(source, Cubic(grid.half_pixel_centers ? -0.5f : -0.75f, std::abs(k - fraction)));
    }
  }
  return taps;
}

Taps AreaTaps(const Grid& grid) {
  Taps taps;
  const float step = Step(grid);
  for (int64_t i = 0; i < grid.result; taps.EndRow(true), ++i) {
    const float begin = i * step, end = (i + 1) * step;
    if (begin == end) taps.Add(Inside(grid, begin), 1);
    for (int64_t k = begin; begin < end && k < end; ++k)
      taps.Add(Inside(grid, k), std::min<float>(k + 1, end) - std::max<float>(k, begin));
  }
  return taps;
}

Filter FindFilter(std::string_view name) {
  if (name == "lanczos1") return {1, Lanczos<1>};
  if (name == "lanczos3") return {3, Lanczos<3>};
  if (name == "lanczos5") return {5, Lanczos<5>};
  if (name == "gaussian") return {1.5, [](float x) { return x < 1.5f ? std::exp(-2 * x * x) : 0; }};
  if (name == "box") return {1, [](float x) { return x == 0.5f ? 0.5f : x < 0.5f; }};
  if (name == "triangle") return {1, [](float x) { return std::max(1 - x, 0.0f); }};
  if (name == "keyscubic") return {2, [](float x) { return Cubic(-0.5f, x); }};
  if (name == "mitchellcubic") return {2, Mitchell};
  Throw(Code::kInvalidArgument,
        "kernel_type must be lanczos1, lanczos3, lanczos5, gaussian, box, triangle, keyscubic or "
        "mitchellcubic, but is '",
        name, "'");
}

Taps FilterTaps(const Grid& grid, Filter filter, float scale, float translation, bool antialias) {
  RF_REQUIRE(scale > 0 && std::isfinite(1 / scale), "the scale must be positive, but is ", scale);
  const float step = 1 / scale, width = antialias ? std::max(step, 1.0f) : 1;
  Taps taps;
  for (int64_t i = 0; i < grid.result; taps.EndRow(true), ++i) {
    const float at = (i + 0.5f) * step - step * translation, reach = filter.radius * width;
    if (!(at >= 0 && at <= grid.source)) continue;
    const int64_t last = Inside(grid, std::floor(at + reach - 0.5f));
    for (int64_t k = Inside(grid, std::ceil(at - reach - 0.5f)); k <= last; ++k)
      taps.Add(k, filter.weight(std::abs((k + 0.5f - at) / width)));
  }
  return taps;
}

}  // namespace rillflow::cpu
