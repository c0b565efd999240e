// Sliding windows over channels-last images of up to three spatial axes. The walk deals with
// padding, strides and dilations, and leaves a kernel only runs of pixels that are all alike.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tensorflow/core/platform/function_ref.h"

namespace rillflow::cpu {

// Window `o` covers the inputs o * stride - pad_before + k * dilation, for k in [0, size).
struct WindowAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
};

struct Windows {
  static constexpr int kAxes = 3;

  int64_t input_pixels() const { return axes[0].input * axes[1].input * axes[2].input; }
  int64_t output_pixels() const { return axes[0].output * axes[1].output * axes[2].output; }
  int64_t window_pixels() const { return axes[0].size * axes[1].size * axes[2].size; }

  int64_t batch = 1;
  int64_t channels = 1;
  // An image with fewer axes leaves the first ones as they are.
  WindowAxis axes[kAxes];
};

// One source pixel of a target pixel. Both offsets count elements.
struct Tap {
  int64_t source;
  // Into a filter of shape [window..., channels].
  int64_t weight;
};

// Target pixel p starts at element target + p * target_step, and its sources at
// tap.source + p * source_step. Taps are in the window's row-major order, and skip the padding.
struct PixelRun {
  std::span<const Tap> taps;
  int64_t pixels;
  int64_t channels;
  int64_t target;
  int64_t target_step;
  int64_t source_step;
};

class WindowWalk {
 public:
  enum Direction {
    // The targets are the outputs, and the sources of each are the inputs in its window.
    kForward,
    // The targets are the inputs, and the sources of each are the outputs whose windows hold it.
    kBackward,
  };
  using Visitor = FunctionRef<void(const PixelRun&)>;

  WindowWalk(const Windows& windows, Direction direction);

  // A row is a line of targets along the last spatial axis.
  int64_t rows() const { return windows_.batch * rows_per_image(); }
  int64_t rows_per_image() const { return axes_[0].reaches.size() * axes_[1].reaches.size(); }
  // How many rows are worth a thread's while.
  int64_t grain() const;

  void VisitRows(int64_t begin, int64_t end, Visitor visit) const;
  // Every target is in exactly one run, so `visit` may write to its targets.
  void VisitInParallel(Visitor visit) const;

 private:
  // The sources of one target along one axis.
  struct Reach {
    int64_t first_source = 0;
    int64_t first_position = 0;
    int64_t count = 0;
  };
  struct Axis {
    std::vector<Reach> reaches;
    int64_t sources;
    // From one source of a target to the next.
    int64_t source_gap;
    int64_t position_gap;
    // From one target to the next that is alike.
    int64_t target_step;
    int64_t source_step;
  };
  struct Stretch {
    int64_t first_target;
    int64_t targets;
  };

  static Axis ForwardAxis(const WindowAxis& axis);
  static Axis BackwardAxis(const WindowAxis& axis);
  void FindStretches();
  void ListTaps(int64_t image, const Reach& depth, const Reach& height, const Reach& width,
                Tap* taps) const;

  Windows windows_;
  Axis axes_[Windows::kAxes];
  // The runs of a row.
  std::vector<Stretch> stretches_;
  int64_t most_taps_ = 1;
};

}  // namespace rillflow::cpu
