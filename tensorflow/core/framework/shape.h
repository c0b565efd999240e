// Shapes, whole or partly known, and the algebra that shape functions use on them.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "tensorflow/core/platform/small_vector.h"

namespace rillflow {

using Dims = SmallVector<int64_t, 5>;
using IntSpan = std::span<const int64_t>;

inline constexpr int64_t kUnknownDim = -1;
inline constexpr int kMaxRank = 254;

class Shape {
 public:
  // A scalar's shape.
  Shape() = default;
  Shape(std::initializer_list<int64_t> dims) : dims_(dims) {}
  Shape(Dims dims) : dims_(std::move(dims)) {}
  explicit Shape(IntSpan dims) : dims_(dims) {}
  static Shape UnknownRank() {
    Shape shape;
    shape.has_rank_ = false;
    return shape;
  }
  static Shape UnknownDims(int rank) { return Dims(rank, kUnknownDim); }

  bool has_rank() const { return has_rank_; }
  // -1 if unknown.
  int rank() const { return has_rank_ ? dims_.size() : -1; }
  bool is_scalar() const { return rank() == 0; }
  bool is_fully_defined() const {
    for (int64_t size : dims_) {
      if (size < 0) return false;
    }
    return has_rank_;
  }

  // Empty if the rank is unknown.
  const Dims& dims() const { return dims_; }
  Dims& dims() { return dims_; }
  // A negative axis counts from the end. Unknown if the rank is; otherwise the axis must exist.
  int64_t dim(int axis) const {
    return has_rank_ ? dims_[axis < 0 ? axis + dims_.size() : axis] : kUnknownDim;
  }
  // Unchecked, for a known rank and an axis that is not negative.
  int64_t operator[](int axis) const { return dims_[axis]; }
  int64_t& operator[](int axis) { return dims_[axis]; }

  // kUnknownDim unless fully defined. Throws if the count overflows.
  int64_t num_elements() const;
  // The axes [begin, end), where negative numbers count from the end and `end` is clamped.
  Shape Slice(int begin, int end = kMaxRank) const;

  friend bool operator==(const Shape& a, const Shape& b) = default;

 private:
  Dims dims_;
  bool has_rank_ = true;
};

// As "[2,?,3]", or "<unknown>".
std::string ToString(const Shape& shape);

// Arithmetic on sizes: unknown if either is, and an error on overflow.
int64_t AddDims(int64_t a, int64_t b);
int64_t MultiplyDims(int64_t a, int64_t b);

inline bool Compatible(int64_t a, int64_t b) { return a < 0 || b < 0 || a == b; }
bool Compatible(const Shape& a, const Shape& b);

// What is known from either of two descriptions of one thing. Throws if they conflict, saying that
// `what` must be equal.
int64_t MergeDims(int64_t a, int64_t b, std::string_view what = "sizes");
Shape MergeShapes(const Shape& a, const Shape& b, std::string_view what = "shapes");

// What two shapes have in common: the most specific one that describes both.
Shape RelaxShapes(const Shape& a, const Shape& b);

Shape Concatenate(const Shape& a, const Shape& b);

// NumPy's rule. Throws if the shapes do not broadcast.
Shape BroadcastShapes(const Shape& a, const Shape& b);

// Throws unless the rank fits, naming `what`. WithRank makes an unknown rank known.
Shape WithRank(const Shape& shape, int rank, std::string_view what);
void RequireMinRank(const Shape& shape, int rank, std::string_view what);

// Maps an axis in [-rank, rank) to [0, rank), or throws.
int CanonicalAxis(int64_t axis, int rank, std::string_view what = "axis");

// Row-major strides in elements.
Dims Strides(IntSpan dims);

}  // namespace rillflow
