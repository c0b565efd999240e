// Sampling a crop that covers some of the objects in an image.

#include "tensorflow/core/kernels/cpu/random/philox.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/image/suppression.h"
#include "tensorflow/core/ops/nested/run_kernel.h"

namespace rillflow::image {
namespace {

std::pair<double, double> RangeAttr(const OpContext& context, std::string_view name, double most) {
  const std::span<const AttrValue> ends = context.attr(name).as_list();
  RF_REQUIRE(ends.size() == 2 && ends[0].as_float() > 0 &&
                 ends[0].as_float() <= ends[1].as_float() && ends[1].as_float() <= most,
             name, " must be two rising numbers in (0, ", most, "], but is ", context.attr(name));
  return {ends[0].as_float(), ends[1].as_float()};
}

void SampleShape(ShapeContext& context) {
  RequireShape(context, 0, {3}, "image_size");
  RequireShape(context, 1, {kUnknownDim, kUnknownDim, 4}, "bounding_boxes");
  WithRank(context.shape(2), 0, "min_object_covered");
  if (context.num_inputs() > 3) RequireShape(context, 3, {2}, "seed");
  for (int i : {0, 1}) context.set_output_shape(i, {3});
  context.set_output_shape(2, {1, 1, 4});
}

// In pixels.
std::vector<Box> ObjectsToCover(const KernelContext& context, float height, float width) {
  std::vector<Box> objects;
  const std::span<const float> ends(context.input(1).data<float>(), context.input(1).size());
  for (float end : ends) RF_REQUIRE(end >= 0 && end <= 1, "boxes must lie in [0, 1], not at ", end);
  for (size_t i = 0; i < ends.size(); i += 4) {
    objects.push_back({std::floor(ends[i] * height), std::floor(ends[i + 1] * width),
                       std::floor(ends[i + 2] * height), std::floor(ends[i + 3] * width)});
  }
  RF_REQUIRE(!objects.empty() || context.attr("use_image_if_no_bounding_boxes").as_bool(),
             "there are no bounding boxes; set use_image_if_no_bounding_boxes to do without");
  if (objects.empty()) objects.push_back({0, 0, height, width});
  return objects;
}

// If no attempt meets the demands, the crop is the whole image.
void SampleCpu(KernelContext& context) {
  const int64_t height = context.input(0).IntAt(0), width = context.input(0).IntAt(1);
  RF_REQUIRE(std::min(height, width) > 0 && std::max(height, width) <= INT32_MAX,
             "the image's size must be positive and fit int32, but is ", height, " by ", width);
  const auto [least_ratio, most_ratio] = RangeAttr(context, "aspect_ratio_range", INT32_MAX);
  const auto [least_share, most_share] = RangeAttr(context, "area_range", 1);
  const double covered = context.input(2).DoubleAt(0), area = height * width;
  const int64_t attempts = context.attr("max_attempts").as_int();
  RF_REQUIRE(covered >= 0 && attempts > 0 && attempts <= 1'000'000,
             "min_object_covered must not be negative and max_attempts must be in [1, 1000000],"
             " but they are ",
             covered, " and ", attempts);
  const std::vector<Box> objects = ObjectsToCover(context, height, width);
  const Philox stream = StreamOfSeed(context.input(3).IntAt(0), context.input(3).IntAt(1));
  Dims corner = {0, 0, 0}, size = {height, width, -1};
  for (int64_t attempt = 0; attempt < attempts; ++attempt) {
    const std::array<uint32_t, 4> words = stream.Skipped(attempt).Block();
    const auto draw = [&](int word, double low, double high) {
      return low + words[word] * 0x1p-32 * (high - low);
    };
    const double ratio = draw(0, least_ratio, most_ratio);
    const double tallest = std::min({std::round(std::sqrt(most_share * area / ratio)),
                                     std::floor((width + 0.4999) / ratio), double(height)});
    const double shortest = std::min(std::round(std::sqrt(least_share * area / ratio)), tallest);
    const int64_t h = draw(1, shortest, tallest + 1), w = std::round(h * ratio);
    if (h * w == 0 || w > width || h * w < least_share * area || h * w > most_share * area)
      continue;
    const int64_t y = draw(2, 0, height - h + 1), x = draw(3, 0, width - w + 1);
    const Box crop = {float(y), float(x), float(y + h), float(x + w)};
    if (std::ranges::any_of(objects, [&](const Box& object) {
          return object.area() >= 1 && crop.Intersection(object).area() >= covered * object.area();
        })) {
      corner = {y, x, 0}, size = {h, w, -1};
      break;
    }
  }
  nested::ConvertInto(Tensor::Ints(corner), context.output(0));
  nested::ConvertInto(Tensor::Ints(size), context.output(1));
  for (int k = 0; k < 4; ++k) {
    context.output(2).mutable_data<float>()[k] =
        static_cast<double>(corner[k % 2] + k / 2 * size[k % 2]) / (k % 2 ? width : height);
  }
}

void ExpandSeededSample(ExpandContext& context) {
  Attrs attrs = context.attrs(),
        seeds = {{"seed", context.attr("seed")}, {"seed2", context.attr("seed2")}};
  for (std::string_view name : {kStateAttr, std::string_view("_single_use")}) {
    if (const AttrValue* value = attrs.Find(name)) seeds.Set(name, *value);
    attrs.Remove(name);
  }
  const Value seed = Call("RandomUniformInt", {Ints({2}), Int(0), Int(INT32_MAX)}, seeds);
  context.outputs() = Apply("StatelessSampleDistortedBoundingBox",
                            {context.input(0), context.input(1), context.input(2), seed},
                            attrs.Remove("seed").Remove("seed2"));
}

OpDef& Sampler(std::string_view name, std::string_view seeds) {
  return Op(StrCat(name, "(image_size: T, bounding_boxes: float32, min_object_covered: float32",
                   seeds,
                   " aspect_ratio_range: list(float) = [0.75, 1.33],"
                   " area_range: list(float) = [0.05, 1], max_attempts: int = 100,"
                   " use_image_if_no_bounding_boxes: bool = false)"
                   " -> begin: T, size: T, bboxes: float32"))
      .Types("T", kIntegers)
      .Shape(SampleShape)
      .NoGrad();
}

RF_OP_FAMILY(CropSampling) {
  Sampler("StatelessSampleDistortedBoundingBox", ", seed: Tseed;")
      .Types("Tseed", kIndices)
      .Cpu(SampleCpu);
  Sampler("SampleDistortedBoundingBoxV2", "; seed: int = 0, seed2: int = 0,")
      .Traits(kStateful | kKeepsState)
      .Expand(ExpandSeededSample);
}

}  // namespace
}  // namespace rillflow::image
