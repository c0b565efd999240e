// Cutting boxes out of images, resampled to one size.
#include <algorithm>
#include <cmath>

#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::image {
namespace {

// Where a crop's row or column falls in the image.
struct Sample {
  Sample(float begin, float end, int64_t i, int64_t count, int64_t size, bool is_nearest)
      : share(count > 1 ? static_cast<float>(i) / (count - 1) : 0.5f) {
    float at = count > 1 ? begin * (size - 1) + i * ((end - begin) * (size - 1) / (count - 1))
                         : 0.5f * (begin + end) * (size - 1);
    is_inside = at >= 0 && at <= size - 1;
    if (!is_inside) return;
    if (is_nearest) at = std::round(at);
    // As a float, the last pixel of a large image may round to one beyond it.
    before = std::min<int64_t>(at, size - 1), after = std::min<int64_t>(std::ceil(at), size - 1);
    weight = at - before;
  }

  // How far along the box it lies.
  float share;
  bool is_inside;
  int64_t before = 0, after = 0;
  float weight = 0;
};

// A pixel of a crop, with the offsets of the four pixels around it.
struct CropPixel {
  int64_t offset;
  const Sample &row, &column;
  int64_t top_left, top_right, bottom_left, bottom_right;
};

class Crops {
 public:
  // The boxes are input `first`, and their images' indices the next.
  Crops(const KernelContext& context, int first, const Shape& images, const Shape& crops)
      : boxes_(context.input(first).data<float>()),
        indices_(context.input(first + 1).data<int32_t>()),
        images_(images),
        crops_(crops),
        is_nearest_(context.attr("method").as_string() == "nearest") {
    for (int32_t index : std::span(indices_, crops[0])) {
      if (index < 0 || index >= images[0])
        Throw(Code::kOutOfRange, "the box index ", index, " is not in [0, ", images[0], ")");
    }
  }

  // Visits the pixels that lie inside the image.
  template <typename Body>
  void ForEachPixel(int64_t box, const Body& body) const {
    const float* corners = boxes_ + 4 * box;
    std::vector<Sample> columns;
    for (int64_t x = 0; images_[3] > 0 && x < crops_[2]; ++x)
      columns.emplace_back(corners[1], corners[3], x, crops_[2], images_[2], is_nearest_);
    for (int64_t y = 0; !columns.empty() && y < crops_[1]; ++y) {
      const Sample row(corners[0], corners[2], y, crops_[1], images_[1], is_nearest_);
      const auto at = [&](int64_t row, int64_t column) {
        return ((indices_[box] * images_[1] + row) * images_[2] + column) * images_[3];
      };
      for (int64_t x = 0; row.is_inside && x < crops_[2]; ++x) {
        const Sample& column = columns[x];
        if (!column.is_inside) continue;
        body(CropPixel{((box * crops_[1] + y) * crops_[2] + x) * images_[3], row, column,
                       at(row.before, column.before), at(row.before, column.after),
                       at(row.after, column.before), at(row.after, column.after)});
      }
    }
  }

 private:
  const float* boxes_;
  const int32_t* indices_;
  Shape images_, crops_;
  bool is_nearest_;
};

float Between(float a, float b, float weight) { return a + (b - a) * weight; }

// Returns the number of boxes.
int64_t RequireBoxes(const ShapeContext& context, int first, int64_t count = kUnknownDim) {
  count = RequireShape(context, first, {count, 4}, "boxes")[0];
  return RequireShape(context, first + 1, {count}, "box_ind")[0];
}

void CropShape(ShapeContext& context) {
  const Shape size = SizeInput(context, 3, "crop_size");
  context.set_output_shape(0,
                           {RequireBoxes(context, 1), size[0], size[1], ImagesShape(context)[3]});
}

void CropCpu(KernelContext& context) {
  const Tensor images = nested::Converted(context.input(0), DType::kFloat32),
               &output = context.output();
  for (float end : std::span(context.input(1).data<float>(), context.input(1).size())) {
    RF_REQUIRE(std::isfinite(end), "the boxes must be finite, but one has ", end);
  }
  const Crops crops(context, 1, images.shape(), output.shape());
  const int64_t size = output.shape().Slice(1).num_elements(), channels = images.dim(3);
  const float* pixels = images.data<float>();
  float* results = output.mutable_data<float>();
  const float outside = context.attr("extrapolation_value").as_float();
  ParallelFor(output.dim(0), GrainForCost(8 * size), [&](int64_t begin, int64_t end) {
    for (int64_t box = begin; box < end; ++box) {
      std::fill_n(results + box * size, size, outside);
      crops.ForEachPixel(box, [&](const CropPixel& p) {
        for (int64_t c = 0; c < channels; ++c) {
          const float *x = pixels + c, across = p.column.weight;
          results[p.offset + c] =
              Between(Between(x[p.top_left], x[p.top_right], across),
                      Between(x[p.bottom_left], x[p.bottom_right], across), p.row.weight);
        }
      });
    }
  });
}

void CropGrad(GradContext& context) {
  const Value &boxes = context.input(1), &indices = context.input(2);
  if (context.needs(0)) {
    context.set(
        0, Call("CropAndResizeGradImage", {context.grad(), boxes, indices, context.ShapeOfInput(0)},
                {{"T", context.input_dtype(0)}, {"method", context.attr("method")}}));
  }
  if (context.needs(1)) {
    context.set(1,
                Call("CropAndResizeGradBoxes", {context.grad(), context.input(0), boxes, indices}));
  }
}

void RequireCropGradients(const ShapeContext& context, int first, const Shape& images) {
  RequireBoxes(context, first, ImagesShape(context)[0]);
  MergeDims(context.shape(0).dim(3), images[3], "the channels of the images and the crops");
  RF_REQUIRE(images[1] != 0 && images[2] != 0, "the images have no pixels: ", images);
}

void ImageGradientCpu(KernelContext& context) {
  const Tensor sums = Tensor::Zeros(DType::kFloat32, context.output_shape(0));
  const Crops crops(context, 1, sums.shape(), context.shape(0));
  for (int64_t box = 0; box < context.shape(0)[0]; ++box) {
    crops.ForEachPixel(box, [&](const CropPixel& p) {
      for (int64_t c = 0; c < sums.dim(3); ++c) {
        float* x = sums.mutable_data<float>() + c;
        const float gradient = context.input(0).data<float>()[p.offset + c];
        const float bottom = gradient * p.row.weight, top = gradient - bottom;
        x[p.top_left] += top * (1 - p.column.weight), x[p.top_right] += top * p.column.weight;
        x[p.bottom_left] += bottom * (1 - p.column.weight);
        x[p.bottom_right] += bottom * p.column.weight;
      }
    });
  }
  context.set_output(0, nested::Converted(sums, context.output_dtype(0)));
}

void ImageGradientGrad(GradContext& context) {
  if (!context.needs(0)) return;
  const Value size = SpatialSize(context.ShapeOfInput(0));
  context.set(0, Call("CropAndResize", {context.grad(), context.input(1), context.input(2), size},
                      {{"method", context.attr("method")}}));
}

void BoxGradientCpu(KernelContext& context) {
  const Tensor images = nested::Converted(context.input(1), DType::kFloat32);
  const Crops crops(context, 2, images.shape(), context.shape(0));
  ParallelTasks(
      context.shape(0)[0], [&, results = context.output().mutable_data<float>()](int64_t box) {
        double sums[4] = {};
        crops.ForEachPixel(box, [&](const CropPixel& p) {
          for (int64_t c = 0; c < images.dim(3); ++c) {
            const float* x = images.data<float>() + c;
            const float gradient = context.input(0).data<float>()[p.offset + c];
            const float down = gradient * (images.dim(1) - 1) *
                               Between(x[p.bottom_left] - x[p.top_left],
                                       x[p.bottom_right] - x[p.top_right], p.column.weight);
            const float across = gradient * (images.dim(2) - 1) *
                                 Between(x[p.top_right] - x[p.top_left],
                                         x[p.bottom_right] - x[p.bottom_left], p.row.weight);
            sums[0] += down * (1 - p.row.share), sums[1] += across * (1 - p.column.share);
            sums[2] += down * p.row.share, sums[3] += across * p.column.share;
          }
        });
        std::copy_n(sums, 4, results + 4 * box);
      });
}

RF_OP_FAMILY(Cropping) {
  Op("CropAndResize(image: T, boxes: float32, box_ind: int32, crop_size: int32;"
     " method: {'bilinear', 'nearest'} = 'bilinear', extrapolation_value: float = 0)"
     " -> crops: float32")
      .Types("T", kReal)
      .Shape(CropShape)
      .Cpu(CropCpu)
      .Grad(CropGrad, kSaveInputs);
  Op("CropAndResizeGradImage(grads: float32, boxes: float32, box_ind: int32, image_size: int32;"
     " T: type, method: {'bilinear', 'nearest'} = 'bilinear') -> output: T")
      .Types("T", kFloating)
      .Shape([](ShapeContext& context) {
        context.set_output_shape(0, WithRank(context.ShapeInput(3), 4, "the images"));
        RequireCropGradients(context, 1, context.output_shape(0));
      })
      .Cpu(ImageGradientCpu)
      .Grad(ImageGradientGrad, SaveInput(1) | SaveInput(2));
  Op("CropAndResizeGradBoxes(grads: float32, image: T, boxes: float32, box_ind: int32;"
     " method: {'bilinear'} = 'bilinear') -> output: float32")
      .Types("T", kReal)
      .Shape([](ShapeContext& context) {
        RequireCropGradients(context, 2, ImagesShape(context, 1));
        context.set_output_shape(0, {context.shape(0).dim(0), 4});
      })
      .Cpu(BoxGradientCpu);
}

}  // namespace
}  // namespace rillflow::image
