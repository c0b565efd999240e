// Subscripts that move through a tensor by the same distance on each turn, such as x[:, t].
#pragma once

#include <optional>

#include "tensorflow/core/compiler/loops/scan_builder.h"
#include "tensorflow/core/ops/array/strided_selection.h"

namespace rillflow::loops {

// What a StridedSlice or a StridedSliceGrad selects of a tensor, if its subscript is constant.
std::optional<Selection> FixedBox(const Node& node);

// What such an op selects of a tensor of the shape `whole` on all turns, with the rows of the scan
// as a first axis. None unless the subscript is known, changes, and moves evenly.
std::optional<Selection> MovingBox(const ScanBuilder& scan, const Node& node, ValueSpan inputs,
                                   const Shape& whole);

// Whether it is certain that no element is selected twice.
bool IsDisjoint(const Selection& box);

// These add an op that copies the box out of a tensor, and one that copies it into zeros.
Value ReadBox(Simplifier& graph, const Value& whole, const Selection& box);
Value WriteBox(Simplifier& graph, const Value& contents, const Selection& box, const Shape& whole);

}  // namespace rillflow::loops
