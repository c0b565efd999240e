// What the image ops share.
#pragma once

#include "tensorflow/core/runtime/gradients.h"

namespace rillflow::image {

// The shape of input i, which must be [batch, height, width, channels] with some pixels.
Shape ImagesShape(const ShapeContext& context, int i = 0);
// The positive [height, width] that input i holds.
Shape SizeInput(const ShapeContext& context, int i, std::string_view what = "size");
// Throws unless input i has a shape that fits `wanted`. Returns what is known of it.
Shape RequireShape(const ShapeContext& context, int i, const Shape& wanted, std::string_view what);

// [height, width] from the shape of a batch of images.
Value SpatialSize(const Value& shape);

}  // namespace rillflow::image
