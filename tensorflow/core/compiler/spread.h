#pragma once

#include "tensorflow/core/framework/shape.h"

namespace rillflow {

// A range along one axis of an array, as runs of elements. Without a length it is the whole array.
struct Band {
  static Band Of(const Shape& whole, int axis, int64_t start, int64_t count);

  explicit operator bool() const { return length > 0; }

  int64_t offset = 0;
  int64_t length = 0;
  int64_t stride = 0;
  int64_t runs = 0;
};

// Which element of a broadcast or sliced operand each element of a result reads.
struct Spread {
  static Spread Of(const Shape& operand, const Shape& result);
  static Spread Of(const Band& band);

  bool is_whole() const { return sizes.empty() && !is_scalar; }
  bool is_general() const { return !sizes.empty(); }
  // Whether each of the operand's elements stands for one run of the result, in order.
  bool is_along_rows() const { return is_scalar || (sizes.size() == 2 && strides[0] == 0); }

  // The operand's element for the result's element `index`, whose coordinates go to `position`.
  int64_t Locate(int64_t index, Dims& position) const;
  // Writes out `count` elements of a general spread, from `begin` on.
  void Copy(const char* operand, int element_size, int64_t begin, int64_t count, char* to) const;

  friend bool operator==(const Spread&, const Spread&) = default;

  // Of two or more merged axes, innermost first. The first stride is zero or one.
  Dims sizes, strides;
  int64_t first = 0;
  bool is_scalar = false;
};

}  // namespace rillflow
