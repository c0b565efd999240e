// Drawing boxes on images.
#include <algorithm>

#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"

namespace rillflow::image {
namespace {

void DrawShape(ShapeContext& context) {
  const Shape images = WithRank(context.shape(0), 4, "images");
  RF_REQUIRE(images[3] != 0 && images[3] != 2 && images[3] <= 4,
             "the images must have 1, 3 or 4 channels, but have shape ", images);
  RequireShape(context, 1, {images[0], kUnknownDim, 4}, "boxes");
  const Shape colors = WithRank(context.shape(2), 2, "colors");
  RF_REQUIRE(colors[0] == 0 || colors[1] < 0 || colors[1] >= images[3], "colors has shape ", colors,
             ", but the images have ", images[3], " channels");
  context.set_output_shape(0, images);
}

void DrawCpu(KernelContext& context) {
  static constexpr float kDefaultColors[][4] = {
      {1, 1, 0, 1},     {0, 0, 1, 1},   {1, 0, 0, 1},   {0, 1, 0, 1}, {0.5, 0, 0.5, 1},
      {0.5, 0.5, 0, 1}, {0.5, 0, 0, 1}, {0, 0, 0.5, 1}, {0, 1, 1, 1}, {1, 0, 1, 1}};
  const Tensor canvas = nested::Converted(context.input(0), DType::kFloat32).Clone();
  const Tensor &boxes = context.input(1), &colors = context.input(2);
  const int64_t height = canvas.dim(1), width = canvas.dim(2), channels = canvas.dim(3);
  for (int64_t i = 0; canvas.size() > 0 && i < boxes.size() / 4; ++i) {
    const int64_t box = i % boxes.dim(1);
    const float* color = colors.size() ? colors.data<float>() + box % colors.dim(0) * colors.dim(1)
                                       : kDefaultColors[box % std::size(kDefaultColors)];
    const auto edge = [&](int k, int64_t size) -> int64_t {
      const float at = boxes.data<float>()[4 * i + k] * (size - 1);
      return at > -1 ? std::min<float>(at, size) : -1;
    };
    const int64_t top = edge(0, height), left = edge(1, width);
    const int64_t bottom = edge(2, height), right = edge(3, width);
    const auto paint = [&](int64_t y, int64_t x) {
      if (y < 0 || y >= height || x < 0 || x >= width || top > bottom || left > right) return;
      const int64_t pixel = (i / boxes.dim(1) * height + y) * width + x;
      std::copy_n(color, channels, canvas.mutable_data<float>() + pixel * channels);
    };
    for (int64_t x = left; x <= right; ++x) paint(top, x), paint(bottom, x);
    for (int64_t y = top; y <= bottom; ++y) paint(y, left), paint(y, right);
  }
  nested::ConvertInto(canvas, context.output());
}

RF_OP_FAMILY(BoxDrawing) {
  Op("DrawBoundingBoxesV2(images: T, boxes: float32, colors: float32) -> output: T")
      .Types("T", DType::kFloat16 | DType::kFloat32)
      .Shape(DrawShape)
      .Cpu(DrawCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::image
