// What the records of the array ops share.
#pragma once

#include <optional>

#include "tensorflow/core/kernels/cpu/movement/indexed_rows.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {

// An integer input of which tracing may know nothing, the length alone, or some entries.
class PartialInts {
 public:
  PartialInts(const ShapeContext& context, int input)
      : values_(context.PartialIntsInput(input)), is_constant_(context.constant(input)) {}
  // Throws unless the input is a vector, naming `what`.
  static PartialInts Vector(const ShapeContext& context, int input, std::string_view what);

  // kUnknownDim if it is unknown.
  int size() const { return values_ ? values_->size() : kUnknownDim; }
  std::optional<int64_t> operator[](int i) const {
    if (!values_ || (!is_constant_ && (*values_)[i] == kUnknownValue)) return std::nullopt;
    return (*values_)[i];
  }
  // Entry i as a size: kUnknownDim if it is unknown, and an error if it is negative.
  int64_t Size(int i, std::string_view what) const;
  // As "[2,?,-1]".
  friend std::string ToString(const PartialInts& ints);

 private:
  std::optional<Dims> values_;
  bool is_constant_;
};

// The canonical axis in a scalar input, if both it and the rank are known.
std::optional<int> AxisInput(const ShapeContext& context, int input, int rank,
                             std::string_view what = "axis");

// The same rank, if that is known, with unknown sizes.
Shape KeepOnlyRank(const Shape& shape);

// `shape`, which must have an axis for each of the `count` entries of `what`, if that is known.
Shape WithAxisPerEntry(const Shape& shape, int64_t count, std::string_view what);

// The declared shape of the variable whose handle is input 0, which must have `dtype`. It can be
// partial even in execution, so a kernel checks again against the variable's value.
Shape VariableShape(const ShapeContext& context, DType dtype);

// The shape of what `indices`, whose last axis holds coordinates, picks from `shape`.
Shape ShapeAtCoordinates(const Shape& shape, const Shape& indices);

BadIndices BadIndicesPolicy(const OpContext& context);

// The named attributes of an op, to hand on to those of its gradient.
Attrs CopyAttrs(const OpContext& context, std::initializer_list<std::string_view> names);

// Indices of a narrower dtype as int32, which every op takes.
Value WidenIndices(const Value& indices);

// For gradients, int64 arithmetic on shapes that tracing may not know.
inline constexpr DType kSizeType = DType::kInt64;
Value CountOf(const Value& x);
Value ProductOf(const Value& sizes);
// sizes[:count] and sizes[count:], where `count` is a scalar.
Value Head(const Value& sizes, const Value& count);
Value Tail(const Value& sizes, const Value& count);
// The numbers 0, 1, ... laid out in a tensor of the given shape.
Value Numbered(const Value& shape);

}  // namespace rillflow
