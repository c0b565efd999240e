#include "tensorflow/core/kernels/cpu/nn/windows.h"

#include <algorithm>
#include <numeric>

#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::cpu {
namespace {

// The least count that is not negative and whose steps cover `distance`.
int64_t StepsToCover(int64_t distance, int64_t step) {
  return distance <= 0 ? 0 : (distance - 1) / step + 1;
}

}  // namespace

WindowWalk::Axis WindowWalk::ForwardAxis(const WindowAxis& axis) {
  Axis result{.reaches = std::vector<Reach>(axis.output),
              .sources = axis.input,
              .source_gap = axis.dilation,
              .position_gap = 1,
              .target_step = 1,
              .source_step = axis.stride};
  for (int64_t output = 0; output < axis.output; ++output) {
    const int64_t start = output * axis.stride - axis.pad_before;
    const int64_t first = StepsToCover(-start, axis.dilation);
    const int64_t end = std::min(axis.size, StepsToCover(axis.input - start, axis.dilation));
    if (first < end) result.reaches[output] = {start + first * axis.dilation, first, end - first};
  }
  return result;
}

WindowWalk::Axis WindowWalk::BackwardAxis(const WindowAxis& axis) {
  const int64_t shared = std::gcd(axis.stride, axis.dilation);
  Axis result{.reaches = std::vector<Reach>(axis.input),
              .sources = axis.output,
              .source_gap = -axis.dilation / shared,
              .position_gap = axis.stride / shared,
              .target_step = axis.stride,
              .source_step = 1};
  for (int64_t input = 0; input < axis.input; ++input) {
    const int64_t padded = input + axis.pad_before;
    const int64_t lowest = StepsToCover(padded - (axis.size - 1) * axis.dilation, axis.stride);
    int64_t highest = std::min(axis.output - 1, padded / axis.stride);
    while (highest >= lowest && (padded - highest * axis.stride) % axis.dilation != 0) --highest;
    if (highest < lowest) continue;
    result.reaches[input] = {highest, (padded - highest * axis.stride) / axis.dilation,
                             (highest - lowest) / -result.source_gap + 1};
  }
  return result;
}

WindowWalk::WindowWalk(const Windows& windows, Direction direction) : windows_(windows) {
  for (int i = 0; i < Windows::kAxes; ++i) {
    const WindowAxis& axis = windows.axes[i];
    axes_[i] = direction == kForward ? ForwardAxis(axis) : BackwardAxis(axis);
    most_taps_ *= std::min(axis.size, axes_[i].sources);
  }
  FindStretches();
}

void WindowWalk::FindStretches() {
  const Axis& axis = axes_[2];
  const int64_t targets = axis.reaches.size();
  for (int64_t phase = 0; phase < std::min(axis.target_step, targets); ++phase) {
    const Reach* previous = nullptr;
    for (int64_t target = phase; target < targets; target += axis.target_step) {
      const Reach& reach = axis.reaches[target];
      if (previous && previous->count == reach.count &&
          previous->first_position == reach.first_position) {
        ++stretches_.back().targets;
      } else {
        stretches_.push_back({target, 1});
      }
      previous = &reach;
    }
  }
}

int64_t WindowWalk::grain() const {
  constexpr int64_t kLeastCostOfTap = 8;
  const double cost = static_cast<double>(axes_[2].reaches.size()) * most_taps_ *
                      std::max(windows_.channels, kLeastCostOfTap) / 2;
  return GrainForCost(std::min(cost, 1e9));
}

void WindowWalk::ListTaps(int64_t image, const Reach& depth, const Reach& height,
                          const Reach& width, Tap* taps) const {
  const int64_t channels = windows_.channels;
  for (int64_t z = 0; z < depth.count; ++z) {
    const int64_t plane = image * axes_[0].sources + depth.first_source + z * axes_[0].source_gap;
    const int64_t filter_plane = depth.first_position + z * axes_[0].position_gap;
    for (int64_t y = 0; y < height.count; ++y) {
      const int64_t row = plane * axes_[1].sources + height.first_source + y * axes_[1].source_gap;
      // Unsigned, because a pooling window has no filter, and may have too many positions to count.
      const uint64_t filter_row = static_cast<uint64_t>(filter_plane) * windows_.axes[1].size +
                                  height.first_position + y * axes_[1].position_gap;
      int64_t source = row * axes_[2].sources + width.first_source;
      uint64_t position = filter_row * windows_.axes[2].size + width.first_position;
      for (int64_t x = 0; x < width.count; ++x) {
        *taps++ = {source * channels, static_cast<int64_t>(position * channels)};
        source += axes_[2].source_gap;
        position += axes_[2].position_gap;
      }
    }
  }
}

void WindowWalk::VisitRows(int64_t begin, int64_t end, Visitor visit) const {
  const int64_t channels = windows_.channels;
  const int64_t planes = axes_[0].reaches.size();
  const int64_t rows_per_plane = axes_[1].reaches.size();
  const Axis& columns = axes_[2];
  Scratch<Tap> taps(most_taps_);
  for (int64_t row = begin; row < end; ++row) {
    const int64_t plane = row / rows_per_plane;
    const Reach& depth = axes_[0].reaches[plane % planes];
    const Reach& height = axes_[1].reaches[row % rows_per_plane];
    for (const Stretch& stretch : stretches_) {
      const Reach& width = columns.reaches[stretch.first_target];
      ListTaps(plane / planes, depth, height, width, taps.data());
      visit({.taps = {taps.data(), static_cast<size_t>(depth.count * height.count * width.count)},
             .pixels = stretch.targets,
             .channels = channels,
             .target = (row * std::ssize(columns.reaches) + stretch.first_target) * channels,
             .target_step = columns.target_step * channels,
             .source_step = columns.source_step * channels});
    }
  }
}

void WindowWalk::VisitInParallel(Visitor visit) const {
  ParallelFor(rows(), grain(), [&](int64_t begin, int64_t end) { VisitRows(begin, end, visit); });
}

}  // namespace rillflow::cpu
