// Proposing boxes from anchors.
#include <numeric>

#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/image/suppression.h"

namespace rillflow::image {
namespace {

void ProposalsShape(ShapeContext& context) {
  const Shape scores = WithRank(context.shape(0), 4, "scores");
  RequireShape(context, 1, {scores[0], scores[1], scores[2], MultiplyDims(scores[3], 4)},
               "bbox_deltas");
  RequireShape(context, 2, {scores[0], 5}, "image_info");
  MergeDims(context.shape(3).num_elements(), context.shape(1).Slice(1).num_elements(),
            "the sizes of anchors and of one image's bbox_deltas");
  RequireScalars(context, 4);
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
  const int64_t considered = PositiveInput(context, 5);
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

RF_OP_FAMILY(BoxProposals) {
  Op("GenerateBoundingBoxProposals(scores: float32, bbox_deltas: float32, image_info: float32,"
     " anchors: float32, nms_threshold: float32, pre_nms_topn: int32, min_size: float32;"
     " post_nms_topn: int = 300) -> rois: float32, roi_probabilities: float32")
      .Shape(ProposalsShape)
      .Cpu(ProposalsCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::image
