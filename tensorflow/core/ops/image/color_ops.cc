// Ops on the colours of single pixels, whose three channels are the last axis.
#include <algorithm>
#include <array>
#include <cmath>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::image {
namespace {

template <typename T>
using Color = std::array<T, 3>;

template <typename T>
T Brightest(const Color<T>& x) {
  return std::max(std::max(x[0], x[1]), x[2]);
}
template <typename T>
T Darkest(const Color<T>& x) {
  return std::min(std::min(x[0], x[1]), x[2]);
}
template <typename T>
T Clamped(T x) {
  return std::min(std::max(x, T(0)), T(1));
}

// In sixths of a turn, in [0, 6].
template <typename T>
T HueOf(const Color<T>& rgb) {
  const auto [r, g, b] = rgb;
  const T top = Brightest(rgb), range = top - Darkest(rgb);
  const T difference = r == top ? g - b : g == top ? b - r : r - g;
  const T sector = r == top ? (g < b ? 6 : 0) : g == top ? 2 : 4;
  return range > 0 ? sector + difference / range : 0;
}

template <typename T>
Color<T> WithHue(T hue, T darkest, T range) {
  return {darkest + range * Clamped(std::abs(hue - 3) - 1),
          darkest + range * Clamped(2 - std::abs(hue - 2)),
          darkest + range * Clamped(2 - std::abs(hue - 4))};
}

template <typename T>
T SaturationOf(const Color<T>& rgb) {
  return Brightest(rgb) > 0 ? (Brightest(rgb) - Darkest(rgb)) / Brightest(rgb) : 0;
}

// `convert` takes a colour, and input 1 if there is one.
template <typename Convert>
OpDef& PixelOp(std::string_view signature, Convert convert) {
  const auto shape = [](ShapeContext& context) {
    RequireMinRank(context.shape(0), 1, "images");
    RF_REQUIRE(Compatible(context.shape(0).dim(-1), 3),
               "the images must have 3 channels, but have shape ", context.shape(0));
    if (context.num_inputs() > 1) WithRank(context.shape(1), 0, context.op().inputs[1].name);
    SameShapeAsInput(context);
    if (context.shape(0).has_rank()) context.output_shape(0).dims().back() = 3;
  };
  const auto kernel = [convert](KernelContext& context) {
    const Tensor input = StageInput(context.input(0));
    const StagedOutput output(context, 0);
    const auto run = [&]<typename T>(T amount) {
      ParallelFor(input.size() / 3, GrainForCost(24), [&](int64_t begin, int64_t end) {
        const Color<T>* from = input.data<Color<T>>();
        Color<T>* to = output.data<Color<T>>();
        for (int64_t i = begin; i < end; ++i) to[i] = convert(from[i], amount);
      });
    };
    const double amount = context.num_inputs() > 1 ? context.input(1).DoubleAt(0) : 0;
    input.dtype() == DType::kFloat64 ? run(amount) : run(static_cast<float>(amount));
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
  PixelOp("RGBToHSV(images: T) -> output: T", []<typename T>(const Color<T>& rgb, T) {
    return Color<T>{HueOf(rgb) / 6, SaturationOf(rgb), Brightest(rgb)};
  }).Expand(ExpandRgbToHsv);
  PixelOp("HSVToRGB(images: T) -> output: T", []<typename T>(const Color<T>& hsv, T) {
    return WithHue(6 * hsv[0], hsv[2] * (1 - hsv[1]), hsv[2] * hsv[1]);
  }).NoGrad();
  PixelOp("AdjustHue(images: T, delta: float32) -> output: T",
          []<typename T>(const Color<T>& rgb, T delta) {
            const T hue = HueOf(rgb) + 6 * (delta - std::floor(delta));
            return WithHue(hue > 6 ? hue - 6 : hue, Darkest(rgb), Brightest(rgb) - Darkest(rgb));
          });
  PixelOp("AdjustSaturation(images: T, scale: float32) -> output: T",
          []<typename T>(Color<T> rgb, T scale) {
            const T top = Brightest(rgb), saturation = SaturationOf(rgb);
            const T ratio = saturation > 0 ? Clamped(saturation * scale) / saturation : 0;
            for (T& channel : rgb) channel = top - (top - channel) * ratio;
            return rgb;
          });
  Op("AdjustContrastv2(images: T, contrast_factor: float32) -> output: T")
      .Types("T", kFloating)
      .Shape([](ShapeContext& context) {
        RequireMinRank(context.shape(0), 3, "images");
        WithRank(context.shape(1), 0, "contrast_factor");
        SameShapeAsInput(context);
      })
      .Expand(ExpandContrast);
}

}  // namespace
}  // namespace rillflow::image
