#include "tensorflow/core/ops/array/strided_selection.h"

#include <algorithm>

#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

class Mask {
 public:
  Mask(const OpContext& context, std::string_view name) : bits_(context.attr(name).as_int()) {}
  bool operator[](int item) const { return item < 64 && bits_ >> item & 1; }

 private:
  uint64_t bits_;
};

// The positions that one item of a subscript takes along its axis.
struct Run {
  int64_t first = 0;
  int64_t count = kUnknownDim;
  int64_t step = 1;
};

// Python's rule for begin:end:step, where the bounds count from the end if negative.
Run ClampedRun(int64_t size, int64_t begin, int64_t end, int64_t step) {
  const int64_t lowest = step > 0 ? 0 : -1;
  auto clamp = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + size : bound, lowest, lowest + size);
  };
  const int64_t first = clamp(begin), span = step > 0 ? clamp(end) - first : first - clamp(end);
  if (span <= 0) return {.count = 0};
  const int64_t count = std::abs((span - 1) / step) + 1;
  return {first, count, count > 1 ? step : 1};
}

int SubscriptLength(const ShapeContext& context) {
  int64_t length = kUnknownDim;
  for (int i = 1; i <= 3; ++i) {
    const Shape& shape = context.shape(i);
    RF_REQUIRE(!shape.has_rank() ||
                   (shape.rank() == 1 && Compatible(shape[0], length) && shape[0] <= kMaxRank),
               "begin, end and strides must be vectors of one length, but have shapes ",
               context.shape(1), ", ", context.shape(2), " and ", context.shape(3));
    length = std::max(length, shape.dim(0));
  }
  return length;
}

}  // namespace

Selection SelectStrided(const ShapeContext& context, const Shape& shape) {
  const int length = SubscriptLength(context);
  const PartialInts begins(context, 1), ends(context, 2), steps(context, 3);
  const Mask open_begin(context, "begin_mask"), open_end(context, "end_mask");
  const Mask ellipsis(context, "ellipsis_mask"), new_axis(context, "new_axis_mask");
  const Mask index(context, "shrink_axis_mask");

  int ellipses = 0, indexed_axes = 0;
  for (int item = 0; item < length; ++item) {
    ellipses += ellipsis[item];
    indexed_axes += !ellipsis[item] && !new_axis[item];
  }
  RF_REQUIRE(ellipses <= 1, "a subscript may have one ellipsis, but has ", ellipses);
  if (length < 0 || !shape.has_rank()) return {Shape::UnknownRank()};
  RF_REQUIRE(indexed_axes <= shape.rank(), "the subscript indexes ", indexed_axes,
             " axes, but the shape ", shape, " has ", shape.rank());

  const Dims strides = shape.num_elements() > 0 ? Strides(shape.dims()) : Dims(shape.rank(), 0);
  Selection selection;
  auto add_axis = [&](int64_t size, int64_t stride) {
    selection.shape.dims().push_back(size);
    selection.layout.strides.push_back(stride);
  };
  int axis = 0;
  auto keep_axes = [&](int count) {
    for (; count > 0; --count, ++axis) add_axis(shape[axis], strides[axis]);
  };
  for (int item = 0; item < length; ++item) {
    if (ellipsis[item]) {
      keep_axes(shape.rank() - indexed_axes);
      continue;
    }
    if (new_axis[item]) {
      add_axis(1, 0);
      continue;
    }
    const int64_t size = shape[axis];
    std::optional<int64_t> begin = begins[item], end = ends[item];
    const std::optional<int64_t> step = steps[item];
    RF_REQUIRE(step != 0, "a slice's step must not be zero, but strides is ", steps);
    Run run;
    if (index[item]) {
      RF_REQUIRE(step.value_or(1) > 0, "a single index takes a positive step, not ", *step);
      if (begin && size >= 0) {
        RF_REQUIRE(*begin >= -size && *begin < size, "slice index ", *begin, " of dimension ", axis,
                   " out of bounds for the shape ", shape);
        run.first = *begin < 0 ? *begin + size : *begin;
      }
    } else {
      if (open_begin[item]) begin = step > 0 ? 0 : INT64_MAX;
      if (open_end[item]) end = step > 0 ? INT64_MAX : INT64_MIN;
      if (begin && end && step && size >= 0) run = ClampedRun(size, *begin, *end, *step);
      add_axis(run.count, run.step * strides[axis]);
    }
    selection.layout.offset += run.first * strides[axis++];
  }
  keep_axes(shape.rank() - axis);
  return selection;
}

}  // namespace rillflow
