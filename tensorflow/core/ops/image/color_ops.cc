// Ops on the colours of single pixels, whose three channels are the last axis.
#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/image/colors.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/window/staging.h"

namespace rillflow::image {
namespace {

// Input 1, if there is one, is the amount of the change.
OpDef& PixelOp(std::string_view signature, ColorChange change) {
  const auto shape = [](ShapeContext& context) {
    RequireMinRank(context.shape(0), 1, "images");
    RF_REQUIRE(Compatible(context.shape(0).dim(-1), 3),
               "the images must have 3 channels, but have shape ", context.shape(0));
    if (context.num_inputs() > 1) WithRank(context.shape(1), 0, context.op().inputs[1].name);
    SameShapeAsInput(context);
    if (context.shape(0).has_rank()) context.output_shape(0).dims().back() = 3;
  };
  const auto kernel = [change](KernelContext& context) {
    const StagedOutput output(context, 0);
    const double amount = context.num_inputs() > 1 ? context.input(1).DoubleAt(0) : 0;
    ChangeColors(change, amount, StageInput(context.input(0)), output.tensor());
    output.Finish();
  };
  return Op(signature).Types("T", kFloating).Shape(shape).Cpu(kernel).Batch(BatchLeadingAxes());
}

// It serves as the gradient.
void ExpandRgbToHsv(ExpandContext& context) {
  const Value& rgb = context.input(0);
  const Values c = Apply("Unpack", {rgb}, {{"num", 3}, {"axis", -1}});
  const Value top = Call("Max", {rgb, Int(-1)}), range = top - Call("Min", {rgb, Int(-1)});
  const auto hue = [&](int i) {
    return Call("DivNoNan", {c[(i + 1) % 3] - c[(i + 2) % 3], range}) / 6 + i / 3.0;
  };
  const auto if_top = [&](int i, const Value& otherwise) {
    return Call("SelectV2", {Call("Equal", {c[i], top}), hue(i), otherwise});
  };
  const Value turns = if_top(0, if_top(1, hue(2)));
  const Value saturation = Call("DivNoNan", {range, Call("Relu", {top})});
  context.set_output(
      0, Call("Pack", {turns - Call("Floor", {turns}), saturation, top}, {{"axis", -1}}));
}

void ExpandContrast(ExpandContext& context) {
  const Value& images = context.input(0);
  const Value means = Call("Mean", {images, Ints({-3, -2})}, {{"keep_dims", true}});
  context.set_output(0, (images - means) * Cast(context.input(1), images.dtype()) + means);
}

RF_OP_FAMILY(Colors) {
  PixelOp("RGBToHSV(images: T) -> output: T", ColorChange::kToHsv).Expand(ExpandRgbToHsv);
  PixelOp("HSVToRGB(images: T) -> output: T", ColorChange::kToRgb).NoGrad();
  PixelOp("AdjustHue(images: T, delta: float32) -> output: T", ColorChange::kTurnHue);
  PixelOp("AdjustSaturation(images: T, scale: float32) -> output: T",
          ColorChange::kScaleSaturation);
  Op("AdjustContrastv2(images: T, contrast_factor: float32) -> output: T")
      .Types("T", kFloating)
      .Shape([](ShapeContext& context) {
        RequireMinRank(context.shape(0), 3, "images");
        WithRank(context.shape(1), 0, "contrast_factor");
        SameShapeAsInput(context);
      })
      .Cpu([](KernelContext& context) {
        const StagedOutput output(context, 0);
        ScaleContrast(context.input(1).DoubleAt(0), StageInput(context.input(0)), output.tensor());
        output.Finish();
      })
      .Expand(ExpandContrast);
}

}  // namespace
}  // namespace rillflow::image
