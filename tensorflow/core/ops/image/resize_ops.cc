// Resizing. Each method is a pair of sparse matrices, and its gradient uses their transposes.
#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/image/resample.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"

namespace rillflow::image {
namespace {

// Axis 0 is the rows, and 1 the columns.
using TapsMaker = std::function<cpu::Taps(const KernelContext&, int axis, cpu::Grid)>;
using Resampler = decltype(&cpu::Resample);

bool Flag(const OpContext& context, std::string_view name) {
  return context.op().FindAttr(name) >= 0 && context.attr(name).as_bool();
}

TapsMaker OnGrid(cpu::Taps (*make)(const cpu::Grid&)) {
  return [make](const KernelContext& context, int, cpu::Grid grid) {
    grid.align_corners = Flag(context, "align_corners");
    grid.half_pixel_centers = Flag(context, "half_pixel_centers");
    return make(grid);
  };
}

cpu::Taps Filtered(const KernelContext& context, int axis, cpu::Grid grid) {
  return cpu::FilterTaps(grid, cpu::FindFilter(context.attr("kernel_type").as_string()),
                         context.input(2).DoubleAt(axis), context.input(3).DoubleAt(axis),
                         Flag(context, "antialias"));
}

// Input 1 is the new size, or images that have it.
void ResizeShape(ShapeContext& context) {
  RF_REQUIRE(!Flag(context, "align_corners") || !Flag(context, "half_pixel_centers"),
             "align_corners and half_pixel_centers cannot both be set");
  if (context.num_inputs() > 2) {
    RequireShape(context, 2, {2}, "scale");
    RequireShape(context, 3, {2}, "translation");
  }
  const Shape images = ImagesShape(context);
  const Shape size = context.op().inputs[1].name == "size" ? SizeInput(context, 1)
                                                           : ImagesShape(context, 1).Slice(1, 3);
  context.set_output_shape(0, {images[0], size[0], size[1], images[3]});
}

Kernel Resizer(TapsMaker make, Resampler resample, bool is_gradient) {
  return [=](KernelContext& context) {
    const Tensor &input = context.input(0), &output = context.output();
    if (output.size() == 0) return;
    // Weights of zero would turn an infinity into NaN.
    if (resample == cpu::Interpolate && input.shape() == output.shape()) {
      return nested::ConvertInto(input, output);
    }
    const auto taps = [&](int axis) {
      const int64_t from = input.dim(axis + 1), to = output.dim(axis + 1);
      return is_gradient ? make(context, axis, {to, from}).Transposed(to)
                         : make(context, axis, {from, to});
    };
    resample(input, taps(0), taps(1), output);
  };
}

// An op and its gradient op are each other's gradients.
GradFunction Adjoint(std::string name) {
  return [name](GradContext& context) {
    const OpDef& adjoint = GetOp(name);
    if (!context.needs(0)) return;
    Values inputs = {context.grad(), adjoint.inputs[1].name == "size"
                                         ? SpatialSize(context.ShapeOfInput(0))
                                         : Cast(context.input(0), DType::kFloat32)};
    for (int i = 2; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
    Attrs attrs = context.attrs();
    context.set(0, Cast(Call(name, inputs, attrs.Remove("T")), context.input_dtype(0)));
  };
}

void Define(const std::string& name, std::string_view rest, TapsMaker make, Resampler resample) {
  const bool keeps_dtype = resample == cpu::PickPixels;
  const std::string gradient = name + "Grad";
  Op(StrCat(name, "(images: T, size: int32", rest,
            ") -> resized_images: ", keeps_dtype ? "T" : "float32"))
      .Types("T", kReal)
      .Shape(ResizeShape)
      .Cpu(Resizer(make, resample, false))
      .Grad(Adjoint(gradient), kSaveInputs)
      .Batch(BatchByMerging(0, 1));
  Op(StrCat(gradient, keeps_dtype ? "(grads: T, size: int32" : "(grads: float32, original_image: T",
            rest, ") -> output: T"))
      .Types("T", kReal)
      .Shape(ResizeShape)
      .Cpu(Resizer(make, cpu::Resample, true))
      .Grad(Adjoint(name), kSaveInputs);
}

RF_OP_FAMILY(Resizing) {
  constexpr std::string_view kGrid =
      "; align_corners: bool = false, half_pixel_centers: bool = false";
  Define("ResizeNearestNeighbor", kGrid, OnGrid(cpu::NearestTaps), cpu::PickPixels);
  Define("ResizeBilinear", kGrid, OnGrid(cpu::LinearTaps), cpu::Interpolate);
  Define("ResizeBicubic", kGrid, OnGrid(cpu::CubicTaps), cpu::Resample);
  Define("ScaleAndTranslate",
         ", scale: float32, translation: float32;"
         " kernel_type: string = 'lanczos3', antialias: bool = true",
         Filtered, cpu::Resample);
  Op("ResizeArea(images: T, size: int32; align_corners: bool = false) -> resized_images: float32")
      .Types("T", kReal)
      .Shape(ResizeShape)
      .Cpu(Resizer(OnGrid(cpu::AreaTaps), cpu::Resample, false))
      .Batch(BatchByMerging(0, 1));
}

}  // namespace
}  // namespace rillflow::image
