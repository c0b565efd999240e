#include "tensorflow/core/framework/shape.h"

#include <algorithm>

#include "tensorflow/core/platform/errors.h"

namespace rillflow {

int64_t Shape::num_elements() const {
  if (!is_fully_defined()) return kUnknownDim;
  // Empty axes are left out of the check, so that no partial product of a valid shape overflows.
  int64_t count = 1;
  bool empty = false;
  for (int64_t size : dims_) {
    empty |= size == 0;
    RF_REQUIRE(size == 0 || !__builtin_mul_overflow(count, size, &count), "the shape ", *this,
               " has more than 2^63 elements");
  }
  return empty ? 0 : count;
}

Shape Shape::Slice(int begin, int end) const {
  if (!has_rank_) return UnknownRank();
  auto resolve = [&](int axis) { return std::clamp(axis < 0 ? axis + rank() : axis, 0, rank()); };
  begin = resolve(begin);
  return Shape(IntSpan(dims_.data() + begin, std::max(resolve(end) - begin, 0)));
}

std::string ToString(const Shape& shape) {
  if (!shape.has_rank()) return "<unknown>";
  SmallVector<std::string, 5> sizes;
  for (int64_t size : shape.dims()) sizes.push_back(size == kUnknownDim ? "?" : StrCat(size));
  return StrCat("[", StrJoin(sizes, ","), "]");
}

int64_t AddDims(int64_t a, int64_t b) {
  int64_t sum = kUnknownDim;
  RF_REQUIRE(a < 0 || b < 0 || !__builtin_add_overflow(a, b, &sum), "the size ", a, " + ", b,
             " overflows");
  return sum;
}

int64_t MultiplyDims(int64_t a, int64_t b) {
  int64_t product = a == 0 || b == 0 ? 0 : kUnknownDim;
  RF_REQUIRE(a < 0 || b < 0 || !__builtin_mul_overflow(a, b, &product), "the size ", a, " * ", b,
             " overflows");
  return product;
}

bool Compatible(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return true;
  return std::ranges::equal(a.dims(), b.dims(),
                            [](int64_t x, int64_t y) { return Compatible(x, y); });
}

int64_t MergeDims(int64_t a, int64_t b, std::string_view what) {
  RF_REQUIRE(Compatible(a, b), what, " must be equal, but are ", a, " and ", b);
  return std::max(a, b);
}

Shape MergeShapes(const Shape& a, const Shape& b, std::string_view what) {
  RF_REQUIRE(Compatible(a, b), what, " must be equal, but are ", a, " and ", b);
  if (!a.has_rank()) return b;
  Shape merged = a;
  for (int i = 0; i < b.rank(); ++i) merged[i] = std::max(a[i], b[i]);
  return merged;
}

Shape RelaxShapes(const Shape& a, const Shape& b) {
  if (a.rank() != b.rank()) return Shape::UnknownRank();
  Shape common = a;
  for (int i = 0; i < a.rank(); ++i) {
    if (a[i] != b[i]) common[i] = kUnknownDim;
  }
  return common;
}

Shape Concatenate(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return Shape::UnknownRank();
  Shape joined = a;
  joined.dims().append(b.dims());
  return joined;
}

Shape BroadcastShapes(const Shape& a, const Shape& b) {
  if (!a.has_rank() || !b.has_rank()) return Shape::UnknownRank();
  const Shape& shorter = a.rank() < b.rank() ? a : b;
  Shape result = a.rank() < b.rank() ? b : a;
  int64_t* size = result.dims().end() - shorter.rank();
  for (int64_t other : shorter.dims()) {
    if (*size == 1 || (*size == kUnknownDim && other != 1)) {
      *size = other;
    } else {
      RF_REQUIRE(other == 1 || Compatible(*size, other), "Incompatible shapes: ", a, " vs. ", b,
                 " (counted from the right, sizes must be equal or 1)");
    }
    ++size;
  }
  return result;
}

Shape WithRank(const Shape& shape, int rank, std::string_view what) {
  if (!shape.has_rank()) return Shape::UnknownDims(rank);
  RF_REQUIRE(shape.rank() == rank, what, " must have rank ", rank, ", but has shape ", shape);
  return shape;
}

void RequireMinRank(const Shape& shape, int rank, std::string_view what) {
  RF_REQUIRE(!shape.has_rank() || shape.rank() >= rank, what, " must have rank ", rank,
             " or more, but has shape ", shape);
}

int CanonicalAxis(int64_t axis, int rank, std::string_view what) {
  RF_REQUIRE(axis >= -rank && axis < rank, what, " must be in [", -rank, ", ", rank, "), but is ",
             axis);
  return axis < 0 ? axis + rank : axis;
}

Dims Strides(IntSpan dims) {
  Dims strides(dims.size(), 1);
  for (int i = strides.size() - 2; i >= 0; --i) strides[i] = strides[i + 1] * dims[i + 1];
  return strides;
}

}  // namespace rillflow
