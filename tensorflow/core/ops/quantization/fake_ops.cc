// Floats rounded to a grid over a range, which is moved so that zero lies on the grid.
#include <algorithm>

#include "tensorflow/core/ops/quantization/ranges.h"

namespace rillflow::quantization {
namespace {

// Where the range comes from.
enum class Source { kAttributes, kScalars, kLastAxis };

int ChannelAxis(const ShapeContext& context, Source source, int data) {
  if (source != Source::kLastAxis) return -1;
  RequireMinRank(context.shape(data), 1, "inputs");
  return context.shape(data).has_rank() ? context.shape(data).rank() - 1 : 0;
}

void CheckSettings(const ShapeContext& context, Source source) {
  const int64_t bits = context.attr("num_bits").as_int();
  RF_REQUIRE(bits >= 2 && bits <= 16, "num_bits must be from 2 to 16, but is ", bits);
  if (source != Source::kAttributes) return;
  const double low = context.attr("min").as_float(), high = context.attr("max").as_float();
  RF_REQUIRE(low < high, "min must be less than max, but they are ", low, " and ", high);
}

Grid Nudged(float low, float high, float least, float most) {
  // An empty range at zero is that of variables not yet trained: zeros, with the whole gradient.
  if (low == 0 && high == 0) return {.scale = 0};
  const float step = (high - low) / (most - least), scale = (most - least) / (high - low);
  const float zero = std::round(std::clamp(least - low / step, least, most));
  const float start = (least - zero) * step;
  return {start, (most - zero) * step, start, scale, zero - least, step};
}

std::vector<Grid> FindGrids(const KernelContext& context, Source source, int data) {
  std::vector<Grid> grids =
      source == Source::kAttributes
          ? std::vector<Grid>{{context.attr("min").as_float(), context.attr("max").as_float()}}
          : ReadRanges(context, data + 1);
  const float least = context.attr("narrow_range").as_bool();
  const float most = (1 << context.attr("num_bits").as_int()) - 1;
  for (Grid& grid : grids) grid = Nudged(grid.low, grid.high, least, most);
  return grids;
}

void FakeGrad(GradContext& context) {
  Values inputs = {context.grad()};
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  const Values gradients = Apply(StrCat(context.op().name, "Gradient"), inputs, context.attrs());
  for (int i = 0; i < context.num_inputs(); ++i) {
    if (context.needs(i)) context.set(i, gradients[i]);
  }
}

// Adds an op and that of its gradient.
void FakeOps(std::string_view name, Source source) {
  const bool is_fixed = source == Source::kAttributes;
  const std::string arguments =
      StrCat("inputs: float32",
             is_fixed ? "; min: float = -6, max: float = 6," : ", min: float32, max: float32;",
             " num_bits: int = 8, narrow_range: bool = false) -> ");
  Op(StrCat(name, "(", arguments, "outputs: float32"))
      .Shape([=](ShapeContext& context) {
        CheckSettings(context, source);
        if (!is_fixed) RangeShape(context, 0, ChannelAxis(context, source, 0));
        SameShapeAsInput(context);
      })
      .Cpu([=](KernelContext& context) {
        MoveInput(context, DType::kFloat32, ChannelAxis(context, source, 0),
                  FindGrids(context, source, 0), Rounding::kHalfUp);
      })
      .Grad(FakeGrad, kSaveInputs);
  Op(StrCat(name, "Gradient(gradients: float32, ", arguments,
            is_fixed ? "backprops: float32"
                     : "backprops_wrt_input: float32, backprop_wrt_min: float32, "
                       "backprop_wrt_max: float32"))
      .Shape([=](ShapeContext& context) {
        CheckSettings(context, source);
        PassedGradientShape(context, ChannelAxis(context, source, 1));
      })
      .Cpu([=](KernelContext& context) {
        PassGradient(context, ChannelAxis(context, source, 1), FindGrids(context, source, 1));
      });
}

RF_OP_FAMILY(FakeQuantization) {
  FakeOps("FakeQuantWithMinMaxArgs", Source::kAttributes);
  FakeOps("FakeQuantWithMinMaxVars", Source::kScalars);
  FakeOps("FakeQuantWithMinMaxVarsPerChannel", Source::kLastAxis);
}

}  // namespace
}  // namespace rillflow::quantization
