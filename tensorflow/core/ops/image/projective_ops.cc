// Projective transforms, which rotate, shear, zoom and shift images.
#include <algorithm>
#include <cmath>

#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::image {
namespace {

// Brings a coordinate into the image, unless the mode's first letter is that of CONSTANT.
float Folded(float at, int64_t size, char mode) {
  if (mode == 'C' || (at >= 0 && at <= size - 1) || std::isnan(at)) return at;
  if (mode == 'R' && at < 0) {
    at = std::fmod(at, 2 * size);
    at = at < -size ? at + 2 * size : -at - 1;
  } else if (mode == 'R') {
    at = std::fmod(at, 2 * size);
    at = at >= size ? 2 * size - at - 1 : at;
  } else if (mode == 'W' && size > 1) {
    at -= size * (std::trunc(at / (size - 1)) - (at < 0));
  }
  return at > 0 ? std::min<float>(at, size - 1) : 0;
}

template <typename T>
void Project(const KernelContext& context, const Tensor& images, const Tensor& output) {
  const Tensor& transforms = context.input(1);
  const int64_t height = images.dim(1), width = images.dim(2), channels = images.dim(3);
  const char mode = context.attr("fill_mode").as_string()[0];
  const bool is_nearest = context.attr("interpolation").as_string() == "NEAREST";
  const std::vector<T> fill(channels, context.num_inputs() > 3 ? context.input(3).DoubleAt(0) : 0);
  const auto project_row = [&](int64_t b, int64_t y, T* result) {
    const float* m = transforms.data<float>() + (transforms.dim(0) > 1 ? 8 * b : 0);
    const T* image = images.data<T>() + b * height * width * channels;
    const auto pixel = [&](int64_t row, int64_t column) {
      const bool is_inside = row >= 0 && row < height && column >= 0 && column < width;
      return is_inside ? image + (row * width + column) * channels : fill.data();
    };
    for (int64_t x = 0, count = output.dim(2); x < count; ++x, result += channels) {
      const float depth = m[6] * x + m[7] * y + 1;
      const float u = Folded((m[0] * x + m[1] * y + m[2]) / depth, width, mode);
      const float v = Folded((m[3] * x + m[4] * y + m[5]) / depth, height, mode);
      if (depth == 0 || !(u > -1 && u < width && v > -1 && v < height)) {
        std::ranges::copy(fill, result);
      } else if (is_nearest) {
        std::copy_n(pixel(std::lround(v), std::lround(u)), channels, result);
      } else {
        const int64_t left = static_cast<int64_t>(u) - (u < 0),
                      top = static_cast<int64_t>(v) - (v < 0);
        const T *a = pixel(top, left), *b = pixel(top, left + 1);
        const T *c = pixel(top + 1, left), *d = pixel(top + 1, left + 1);
        const T across = u - left, down = v - top;
        for (int64_t i = 0; i < channels; ++i) {
          const T upper = a[i] + (b[i] - a[i]) * across, lower = c[i] + (d[i] - c[i]) * across;
          result[i] = upper + (lower - upper) * down;
        }
      }
    }
  };
  const int64_t rows = output.dim(1), size = output.dim(2) * channels;
  ParallelFor(output.dim(0) * rows, GrainForCost(16 * size), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      project_row(i / rows, i % rows, output.mutable_data<T>() + i * size);
  });
}

void ProjectiveShape(ShapeContext& context) {
  const Shape images = WithRank(context.shape(0), 4, "images");
  const int64_t count = RequireShape(context, 1, {kUnknownDim, 8}, "transforms")[0];
  RF_REQUIRE(count == 1 || Compatible(count, images[0]), "there are ", count, " transforms for ",
             images[0], " images");
  const Shape size = SizeInput(context, 2, "output_shape");
  if (context.num_inputs() > 3) WithRank(context.shape(3), 0, "fill_value");
  context.set_output_shape(0, {images[0], size[0], size[1], images[3]});
}

void ProjectiveCpu(KernelContext& context) {
  const Tensor& output = context.output();
  if (output.size() == 0) return;
  const bool is_wide = DTypeSize(output.dtype()) >= 4 && output.dtype() != DType::kFloat32;
  const DType dtype = is_wide ? DType::kFloat64 : DType::kFloat32;
  const Tensor result = nested::StandIn(output, dtype);
  (is_wide ? Project<double> : Project<float>)(context, nested::Converted(context.input(0), dtype),
                                               result);
  nested::ConvertInto(result, output);
}

// As in TensorFlow, the gradient is moved back by the inverse transform. That is exact only for a
// transform that maps pixels to pixels, but the exact one has no op that a saved graph could hold.
void ProjectiveGrad(GradContext& context) {
  if (!context.needs(0)) return;
  const Value paddings = Reshape(Ints({0, 0, 0, 1}), Dims{2, 2});
  const Value whole = Call("PadV2", {context.input(1), paddings, Scalar(DType::kFloat32, 1)});
  const Value inverse =
      Reshape(Call("MatrixInverse", {Reshape(whole, Dims{-1, 3, 3})}), Dims{-1, 9});
  const Values parts = Apply("SplitV", {inverse, Ints({8, 1}), Int(1)}, {{"num_split", 2}});
  Values inputs = {context.grad(), parts[0] / parts[1], SpatialSize(context.ShapeOfInput(0))};
  if (context.num_inputs() > 3) inputs.push_back(Scalar(DType::kFloat32, 0));
  context.set(0, Apply(context.op(), inputs, context.attrs())[0]);
}

RF_OP_FAMILY(Projective) {
  for (std::string_view version : {"V2(", "V3("}) {
    Op(StrCat("ImageProjectiveTransform", version,
              "images: dtype, transforms: float32, output_shape: int32",
              version == "V3(" ? ", fill_value: float32" : "",
              "; interpolation: {'NEAREST', 'BILINEAR'},"
              " fill_mode: {'CONSTANT', 'REFLECT', 'WRAP', 'NEAREST'} = 'CONSTANT')"
              " -> transformed_images: dtype"))
        .Types("dtype", kReal)
        .Shape(ProjectiveShape)
        .Cpu(ProjectiveCpu)
        .Grad(ProjectiveGrad, SaveInput(1));
  }
}

}  // namespace
}  // namespace rillflow::image
