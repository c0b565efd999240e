#include "tensorflow/core/ops/image/family.h"

namespace rillflow::image {

Shape ImagesShape(const ShapeContext& context, int i) {
  const Shape shape = WithRank(context.shape(i), 4, "the images");
  RF_REQUIRE(shape[1] != 0 && shape[2] != 0, "the images must have some pixels, but have shape ",
             shape);
  return shape;
}

Shape SizeInput(const ShapeContext& context, int i, std::string_view what) {
  RequireShape(context, i, {2}, what);
  const Shape size = WithRank(context.ShapeInput(i, what), 2, what);
  RF_REQUIRE(size[0] != 0 && size[1] != 0, what, " must be positive, but is ", size);
  return size;
}

Shape RequireShape(const ShapeContext& context, int i, const Shape& wanted, std::string_view what) {
  RF_REQUIRE(Compatible(context.shape(i), wanted), what, " must have shape ", wanted,
             ", but has shape ", context.shape(i));
  return MergeShapes(context.shape(i), wanted);
}

Value SpatialSize(const Value& shape) { return Call("Slice", {shape, Ints({1}), Ints({2})}); }

}  // namespace rillflow::image
