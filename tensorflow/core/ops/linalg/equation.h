// The equation of an Einsum op, such as "...ij,jk->...ik".
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "tensorflow/core/framework/shape.h"

namespace rillflow {

// The subscripts of one tensor: letters, among which an ellipsis stands for any other axes.
struct Subscripts {
  static constexpr char kEllipsis = '.';

  bool has(char letter) const { return text.find(letter) != std::string::npos; }
  bool has_ellipsis() const { return has(kEllipsis); }
  int num_letters() const { return text.size() - has_ellipsis(); }

  // The first axis of a letter. After the ellipsis, it counts from the end.
  int AxisOf(char letter) const;
  // The sizes that the ellipsis stands for.
  Shape EllipsisShape(const Shape& shape) const;
  // A number for each axis: the letter's code, or under the ellipsis -1 for the last axis, -2 for
  // the one before and so on, which lines up the axes that broadcast together.
  Dims Labels(int rank) const;

  // One character for each letter, and one for the ellipsis.
  std::string text;
};
std::string ToString(const Subscripts& subscripts);

struct Equation {
  // Throws unless `text` is an equation for `num_inputs` tensors.
  Equation(std::string_view text, int num_inputs);

  // Checks the inputs' shapes, which may be partial.
  Shape OutputShape(std::span<const Shape> shapes) const;

  SmallVector<Subscripts, 2> inputs;
  Subscripts output;
};

}  // namespace rillflow
