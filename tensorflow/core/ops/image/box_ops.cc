// Drawing boxes, sampling crops around them, and proposing them from anchors.
#include <numeric>

#include "tensorflow/core/kernels/cpu/random/philox.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/image/suppression.h"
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
  ConvertInto(canvas, context.output());
}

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
  ConvertInto(Tensor::Ints(corner), context.output(0));
  ConvertInto(Tensor::Ints(size), context.output(1));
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

void ProposalsShape(ShapeContext& context) {
  const Shape scores = WithRank(context.shape(0), 4, "scores");
  RequireShape(context, 1, {scores[0], scores[1], scores[2], MultiplyDims(scores[3], 4)},
               "bbox_deltas");
  RequireShape(context, 2, {scores[0], 5}, "image_info");
  MergeDims(context.shape(3).num_elements(), context.shape(1).Slice(1).num_elements(),
            "the sizes of anchors and of one image's bbox_deltas");
  for (int i : {4, 5, 6}) WithRank(context.shape(i), 0, context.op().inputs[i].name);
  const int64_t count = context.attr("post_nms_topn").as_int();
  RF_REQUIRE(count > 0, "post_nms_topn must be positive, but is ", count);
  context.set_output_shape(0, {scores[0], count, 4});
  context.set_output_shape(1, {scores[0], count});
}

// Moves and scales an anchor by [dy, dx, dh, dw], as in Faster R-CNN, and clips it to the image.
Box Decoded(const float* anchor, const float* deltas, const float* image_size) {
  float ends[4];
  for (int axis : {0, 1}) {
    const float length = anchor[axis + 2] - anchor[axis];
    const float centre = anchor[axis] + length * (0.5f + deltas[axis]);
    const float half = length / 2 * std::min(std::exp(deltas[axis + 2]), 1000.0f / 16);
    for (int side : {0, 1}) {
      const float end = side ? centre + half : centre - half;
      ends[axis + 2 * side] = std::max(std::min(end, image_size[axis]), 0.0f);
    }
  }
  return Box::At(ends);
}

void ProposalsCpu(KernelContext& context) {
  const int64_t count = context.input(3).size() / 4, slots = context.output_shape(1)[1];
  const Suppression rule = {slots, static_cast<float>(context.input(4).DoubleAt(0))};
  const int64_t considered = context.input(5).IntAt(0);
  RF_REQUIRE(considered > 0, "pre_nms_topn must be positive, but is ", considered);
  for (int i : {0, 1})
    std::fill_n(context.output(i).mutable_data<float>(), context.output(i).size(), 0);
  for (int64_t b = 0; b < context.shape(0)[0]; ++b) {
    const float* all_scores = context.input(0).data<float>() + b * count;
    const float* info = context.input(2).data<float>() + 5 * b;
    std::vector<int64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](int64_t i) { return std::isnan(all_scores[i]); });
    std::ranges::stable_sort(order, std::greater(), [&](int64_t i) { return all_scores[i]; });
    order.resize(std::min(considered, std::ssize(order)));
    std::vector<Box> boxes;
    std::vector<float> scores;
    for (int64_t i : order) {
      const Box box = Decoded(context.input(3).data<float>() + 4 * i,
                              context.input(1).data<float>() + 4 * (b * count + i), info);
      const float side = std::min(box.bottom - box.top, box.right - box.left);
      if (side < context.input(6).DoubleAt(0) * info[2]) continue;
      boxes.push_back(box), scores.push_back(all_scores[i]);
    }
    const auto overlap = [&](int64_t i, int64_t j) {
      return boxes[i].IntersectionOverUnion(boxes[j]);
    };
    for (int64_t slot = b * slots;
         Detection found : Suppress(rule, scores.data(), scores.size(), 1, overlap)) {
      context.output(0).mutable_data<Box>()[slot] = boxes[found.index];
      context.output(1).mutable_data<float>()[slot++] = found.score;
    }
  }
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

RF_OP_FAMILY(Boxes) {
  Op("DrawBoundingBoxesV2(images: T, boxes: float32, colors: float32) -> output: T")
      .Types("T", DType::kFloat16 | DType::kFloat32)
      .Shape(DrawShape)
      .Cpu(DrawCpu)
      .NoGrad();
  Sampler("StatelessSampleDistortedBoundingBox", ", seed: Tseed;")
      .Types("Tseed", kIndices)
      .Cpu(SampleCpu);
  Sampler("SampleDistortedBoundingBoxV2", "; seed: int = 0, seed2: int = 0,")
      .Traits(kStateful | kKeepsState)
      .Expand(ExpandSeededSample);
  Op("GenerateBoundingBoxProposals(scores: float32, bbox_deltas: float32, image_info: float32,"
     " anchors: float32, nms_threshold: float32, pre_nms_topn: int32, min_size: float32;"
     " post_nms_topn: int = 300) -> rois: float32, roi_probabilities: float32")
      .Shape(ProposalsShape)
      .Cpu(ProposalsCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::image
