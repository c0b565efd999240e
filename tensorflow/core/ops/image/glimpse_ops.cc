// Cutting a window out of each image, with noise where it passes the edge.
#include <algorithm>
#include <cmath>

#include "tensorflow/core/kernels/cpu/random/distributions.h"
#include "tensorflow/core/ops/image/family.h"

namespace rillflow::image {
namespace {

void GlimpseShape(ShapeContext& context) {
  const Shape images = WithRank(context.shape(0), 4, "input");
  RequireShape(context, 1, {2}, "size");
  const Shape size = WithRank(context.ShapeInput(1, "size"), 2, "size");
  const int64_t count = RequireShape(context, 2, {images[0], 2}, "offsets")[0];
  context.set_output_shape(0, {count, size[0], size[1], images[3]});
}

// Fills a glimpse with noise that is like its image: in its range, or with its mean and spread.
void FillWithNoise(std::string_view noise, const Tensor& image, int64_t seed,
                   const Tensor& glimpse) {
  const std::span<float> results(glimpse.mutable_data<float>(), glimpse.size());
  if (noise == "zero" || image.size() == 0) return void(std::ranges::fill(results, 0));
  const std::span<const float> pixels(image.data<float>(), image.size());
  const auto [least, most] = std::ranges::minmax(pixels);
  double mean = 0, variance = 0;
  for (float x : pixels) mean += x / pixels.size();
  for (float x : pixels) variance += (x - mean) * (x - mean) / pixels.size();
  (noise == "uniform" ? FillUniform : FillNormal)(StreamOfSeed(seed, pixels.size()), glimpse);
  for (float& x : results) {
    x = noise == "uniform" ? least + x * (most - least) : mean + x * std::sqrt(variance);
    x = std::min(std::max(x, least), most);
  }
}

// The first version of the op takes each offset for the glimpse's centre.
void GlimpseCpu(KernelContext& context) {
  const Tensor &images = context.input(0), &output = context.output();
  const bool is_centered = context.attr("centered").as_bool();
  const bool is_normalized = context.attr("normalized").as_bool();
  const bool is_first_version = context.op().name == "ExtractGlimpse";
  for (int64_t b = 0; output.size() > 0 && b < images.dim(0); ++b) {
    int64_t corner[2], begin[2], end[2];
    for (int axis : {0, 1}) {
      const int64_t size = images.dim(axis + 1), length = output.dim(axis + 1);
      float at = context.input(2).data<float>()[2 * b + axis] * (is_normalized ? size : 1);
      if (is_centered) at = (is_normalized || is_first_version ? at / 2 : at) + size / 2.0f;
      if (is_first_version || (is_centered && is_normalized)) at -= length / 2.0f;
      corner[axis] = at > -length && at < size ? static_cast<int64_t>(at) : size;
      begin[axis] = std::max<int64_t>(-corner[axis], 0);
      end[axis] = std::min(length, size - corner[axis]);
    }
    const auto part = [&](const Tensor& whole) {
      return whole.View(b * (whole.size() / whole.dim(0)), whole.shape().Slice(1));
    };
    const Tensor image = part(images), glimpse = part(output);
    const int64_t width = std::max<int64_t>(end[1] - begin[1], 0), channels = image.dim(2);
    if (width * (end[0] - begin[0]) * channels < glimpse.size())
      FillWithNoise(context.attr("noise").as_string(), image, corner[0] * 65537 + corner[1],
                    glimpse);
    for (int64_t y = begin[0]; width > 0 && y < end[0]; ++y) {
      const int64_t from = (corner[0] + y) * image.dim(1) + corner[1] + begin[1];
      std::copy_n(image.data<float>() + from * channels, width * channels,
                  glimpse.mutable_data<float>() + (y * glimpse.dim(1) + begin[1]) * channels);
    }
  }
}

RF_OP_FAMILY(Glimpses) {
  for (std::string_view name : {"ExtractGlimpse", "ExtractGlimpseV2"}) {
    Op(StrCat(name,
              "(input: float32, size: int32, offsets: float32; centered: bool = true,"
              " normalized: bool = true, uniform_noise: bool = true,"
              " noise: {'uniform', 'gaussian', 'zero'} = 'uniform') -> glimpse: float32"))
        .Shape([](ShapeContext& context) {
          RF_REQUIRE(!context.attr("uniform_noise").as_bool() ||
                         context.attr("noise").as_string() == "uniform",
                     "uniform_noise conflicts with noise = ", context.attr("noise"));
          GlimpseShape(context);
        })
        .Cpu(GlimpseCpu)
        .NoGrad();
  }
}

}  // namespace
}  // namespace rillflow::image
