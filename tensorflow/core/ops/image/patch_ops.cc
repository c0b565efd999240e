// Gathering each window of an image or a volume into the channels of one pixel.
#include <algorithm>
#include <cstring>

#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::image {
namespace {

struct PatchAxis {
  int64_t input = 1, size = 1, stride = 1, rate = 1, output = 1, padding = 0;
};

int SpatialRank(const OpContext& context) { return context.op().FindAttr("rates") >= 0 ? 2 : 3; }

int64_t Setting(const OpContext& context, std::string_view name, int axis) {
  if (context.op().FindAttr(name) < 0) return 1;
  const Dims values = context.attr(name).as_ints();
  RF_REQUIRE(values.size() == SpatialRank(context) + 2 && values[0] == 1 && values.back() == 1 &&
                 std::ranges::min(values) > 0 && std::ranges::max(values) <= INT32_MAX,
             name, " must be ", SpatialRank(context) + 2,
             " positive numbers that start and end with 1, but is ", context.attr(name));
  return values[axis + 1];
}

PatchAxis AxisOf(const ShapeContext& context, int axis) {
  PatchAxis a = {context.shape(0).dim(axis + 1), Setting(context, "ksizes", axis),
                 Setting(context, "strides", axis), Setting(context, "rates", axis), kUnknownDim};
  if (a.input < 0) return a;
  const int64_t reach = (a.size - 1) * a.rate + 1;
  const bool is_same = context.attr("padding").as_string() == "SAME";
  a.output = (AddDims(a.input, a.stride) - (is_same ? 1 : reach)) / a.stride;
  RF_REQUIRE(a.output >= 0, "a patch of ", reach, " does not fit in ", a.input);
  if (is_same) a.padding = std::max<int64_t>((a.output - 1) * a.stride - a.input + reach, 0) / 2;
  return a;
}

void PatchesShape(ShapeContext& context) {
  Shape shape = WithRank(context.shape(0), SpatialRank(context) + 2, "the input");
  for (int i = 0; i < SpatialRank(context); ++i) {
    const PatchAxis axis = AxisOf(context, i);
    shape[i + 1] = axis.output;
    shape.dims().back() = MultiplyDims(shape.dim(-1), axis.size);
  }
  context.set_output_shape(0, shape);
}

void PatchesCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &output = context.output();
  if (output.size() == 0) return;
  const int rank = SpatialRank(context);
  const PatchAxis d = rank == 3 ? AxisOf(context, 0) : PatchAxis();
  const PatchAxis h = AxisOf(context, rank - 2), w = AxisOf(context, rank - 1);
  const int64_t pixel = input.dim(-1) * DTypeSize(input.dtype()), depth = output.dim(-1);
  const auto copy_patch = [&](int64_t i, char* to) {
    const int64_t x = i % w.output * w.stride - w.padding,
                  image = i / w.output / h.output / d.output;
    const int64_t y0 = i / w.output % h.output * h.stride - h.padding;
    const int64_t z0 = i / w.output / h.output % d.output * d.stride - d.padding;
    const bool is_one_run = w.rate == 1 && x >= 0 && x + w.size <= w.input;
    for (int64_t z = z0; z < z0 + d.size; ++z) {
      for (int64_t y = y0; y < y0 + h.size * h.rate; y += h.rate, to += w.size * pixel) {
        const bool has_row = z >= 0 && z < d.input && y >= 0 && y < h.input;
        const int64_t row = ((image * d.input + z) * h.input + y) * w.input;
        if (has_row && is_one_run) {
          std::memcpy(to, input.data<char>() + (row + x) * pixel, w.size * pixel);
          continue;
        }
        std::memset(to, 0, w.size * pixel);
        for (int64_t k = 0, at = x; has_row && k < w.size; ++k, at += w.rate) {
          if (at >= 0 && at < w.input)
            std::memcpy(to + k * pixel, input.data<char>() + (row + at) * pixel, pixel);
        }
      }
    }
  };
  ParallelFor(output.size() / depth, GrainForCost(depth + 32), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      copy_patch(i, output.mutable_data<char>() + i * depth * DTypeSize(input.dtype()));
  });
}

// The patches of the pixels' numbers say where each part of the gradient belongs.
void PatchesGrad(GradContext& context) {
  const DType index = DType::kInt64;
  const Value shape = context.ShapeOfInput(0, index), one = Int(1, index);
  const Values sizes =
      Apply("SplitV", {shape, Ints({SpatialRank(context) + 1, 1}), Int(0)}, {{"num_split", 2}});
  const Value count = ProductOf(sizes[0]);
  const Value numbers = Numbered(Concat({sizes[0], Ints({1}, index)})) + one;
  Attrs attrs = context.attrs();
  const Value places = Apply(context.op(), {numbers}, attrs.Remove("T"))[0] - one;
  const Value rows = Reshape(context.grad(), Concat({ShapeOf(places, index), sizes[1]}));
  context.set(0, Reshape(Call("UnsortedSegmentSum", {rows, places, count}), shape));
}

RF_OP_FAMILY(Patches) {
  for (std::string_view start :
       {"ExtractImagePatches(images: T; ksizes: list(int), strides: list(int), rates: list(int)",
        "ExtractVolumePatches(input: T; ksizes: list(int), strides: list(int)"}) {
    Op(StrCat(start, ", padding: {'SAME', 'VALID'}) -> patches: T"))
        .Types("T", kNumeric | DType::kBool)
        .Shape(PatchesShape)
        .Cpu(PatchesCpu)
        .Grad(PatchesGrad);
  }
}

}  // namespace
}  // namespace rillflow::image
