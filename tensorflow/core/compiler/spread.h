#pragma once

#include "tensorflow/core/framework/shape.h"

namespace rillflow {

// Which element of a broadcast operand each element of a result reads.
struct Spread {
  static Spread Of(const Shape& operand, const Shape& result);

  bool is_whole() const { return sizes.empty() && !is_scalar; }
  bool is_general() const { return !sizes.empty(); }
  // Whether each of the operand's elements stands for one run of the result, in order.
  bool is_along_rows() const { return is_scalar || (sizes.size() == 2 && strides[0] == 0); }

  // The operand's element for the result's element `index`, whose coordinates go to `position`.
  int64_t Locate(int64_t index, Dims& position) const;
  // Writes out `count` elements of a general spread, from `begin` on.
  void Copy(const char* operand, int element_size, int64_t begin, int64_t count, char* to) const;

  friend bool operator==(const Spread&, const Spread&) = default;

  // Of the merged axes, innermost first. They alternate between repeating and not.
  Dims sizes, strides;
  bool is_scalar = false;
};

}  // namespace rillflow
