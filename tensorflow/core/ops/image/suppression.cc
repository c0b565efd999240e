#include "tensorflow/core/ops/image/suppression.h"

#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/image/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::image {

std::vector<Detection> Suppress(const Suppression& rule, const float* scores, int64_t count,
                                int64_t stride, FunctionRef<float(int64_t, int64_t)> overlap) {
  RF_REQUIRE(count <= INT32_MAX, "there are too many boxes: ", count);
  struct Candidate : Detection {
    bool operator<(const Candidate& other) const {
      return score < other.score || (score == other.score && index > other.index);
    }
    // How many of the chosen boxes have had their effect on its score.
    size_t compared;
  };
  std::vector<Candidate> heap;
  for (int32_t i = 0; i < count; ++i) {
    if (scores[i * stride] > rule.score_threshold) heap.push_back({{i, scores[i * stride]}, 0});
  }
  std::make_heap(heap.begin(), heap.end());
  std::vector<Detection> chosen;
  while (std::ssize(chosen) < rule.most && !heap.empty()) {
    std::pop_heap(heap.begin(), heap.end());
    Candidate& best = heap.back();
    const float earlier_score = best.score;
    bool remains = true;
    for (size_t j = chosen.size(); remains && j-- > best.compared;) {
      const float amount = overlap(best.index, chosen[j].index);
      if (rule.sigma > 0) best.score *= std::exp(-0.5f / rule.sigma * amount * amount);
      remains =
          rule.sigma > 0 ? best.score > rule.score_threshold : !(amount > rule.overlap_threshold);
    }
    best.compared = chosen.size();
    if (remains && best.score != earlier_score) {
      std::push_heap(heap.begin(), heap.end());
    } else {
      if (remains) chosen.push_back(best);
      heap.pop_back();
    }
  }
  return chosen;
}

namespace {

float OverlapThreshold(const KernelContext& context, int i) {
  const float threshold = context.input(i).DoubleAt(0);
  RF_REQUIRE(threshold >= 0 && threshold <= 1, "iou_threshold must be in [0, 1], but is ",
             threshold);
  return threshold;
}

bool TakesOverlaps(const OpContext& context) { return context.op().inputs[0].name == "overlaps"; }
bool PadsResults(const OpContext& context) {
  return context.op().outputs.size() > 1 && context.attr("pad_to_max_output_size").as_bool();
}

// The outputs are the indices, then perhaps the scores, then perhaps their number.
void SuppressionShape(ShapeContext& context) {
  const int64_t count = WithRank(context.shape(1), 1, "scores")[0];
  RequireShape(context, 0, {count, TakesOverlaps(context) ? count : 4},
               context.op().inputs[0].name);
  RequireScalars(context, 2);
  const int64_t most = CountInput(context, 2);
  for (int i = 0; i < context.num_outputs(); ++i)
    context.set_output_shape(i, {PadsResults(context) ? most : kUnknownDim});
  if (context.num_outputs() > 1) context.set_output_shape(context.num_outputs() - 1, {});
}

void SuppressionCpu(KernelContext& context) {
  const Tensor boxes = nested::Converted(context.input(0), DType::kFloat32),
               scores = nested::Converted(context.input(1), DType::kFloat32);
  const bool takes_overlaps = TakesOverlaps(context);
  Suppression rule = {context.input(2).IntAt(0)};
  rule.overlap_threshold =
      takes_overlaps ? context.input(3).DoubleAt(0) : OverlapThreshold(context, 3);
  if (context.num_inputs() > 4) rule.score_threshold = context.input(4).DoubleAt(0);
  if (context.num_inputs() > 5) rule.sigma = context.input(5).DoubleAt(0);
  RF_REQUIRE(rule.sigma >= 0, "soft_nms_sigma must not be negative, but is ", rule.sigma);
  const float* data = boxes.data<float>();
  const std::vector<Detection> chosen =
      Suppress(rule, scores.data<float>(), scores.size(), 1, [&](int64_t i, int64_t j) {
        return takes_overlaps ? data[i * scores.size() + j]
                              : Box::At(data + 4 * i).IntersectionOverUnion(Box::At(data + 4 * j));
      });
  const Shape shape = {PadsResults(context) ? rule.most : std::ssize(chosen)};
  const Tensor indices = Tensor::Zeros(DType::kInt32, shape);
  const Tensor kept_scores = Tensor::Zeros(DType::kFloat32, shape);
  for (int64_t i = 0; const Detection& detection : chosen) {
    indices.mutable_data<int32_t>()[i] = detection.index;
    kept_scores.mutable_data<float>()[i++] = detection.score;
  }
  context.set_output(0, indices);
  if (context.num_outputs() > 2)
    context.set_output(1, nested::Converted(kept_scores, context.dtype(1)));
  if (context.num_outputs() > 1)
    context.set_output(context.num_outputs() - 1, Tensor::Int(chosen.size()));
}

void CombinedShape(ShapeContext& context) {
  const Shape scores = WithRank(context.shape(1), 3, "scores");
  const Shape boxes = RequireShape(context, 0, {scores[0], scores[1], kUnknownDim, 4}, "boxes");
  RF_REQUIRE(boxes[2] == 1 || Compatible(boxes[2], scores[2]),
             "boxes must be shared by all classes or given for each, but have shape ", boxes,
             " for scores of shape ", scores);
  RequireScalars(context, 2);
  const int64_t per_class = PositiveInput(context, 2), total = PositiveInput(context, 3);
  const int64_t count = context.attr("pad_per_class").as_bool()
                            ? std::min(total, MultiplyDims(per_class, scores[2]))
                            : total;
  context.set_output_shape(0, {boxes[0], count, 4});
  for (int i : {1, 2}) context.set_output_shape(i, {boxes[0], count});
  context.set_output_shape(3, {boxes[0]});
}

void CombinedCpu(KernelContext& context) {
  const Tensor &boxes = context.input(0), &scores = context.input(1);
  const int64_t count = scores.dim(1), classes = scores.dim(2), slots = context.output_shape(1)[1];
  const Suppression rule = {context.input(2).IntAt(0), OverlapThreshold(context, 4),
                            static_cast<float>(context.input(5).DoubleAt(0))};
  const bool clips = context.attr("clip_boxes").as_bool();
  float* results[3];
  for (int i : {0, 1, 2}) {
    results[i] = context.output(i).mutable_data<float>();
    std::fill_n(results[i], context.output(i).size(), 0);
  }
  int32_t* const counts = context.output(3).mutable_data<int32_t>();
  ParallelTasks(scores.dim(0), [&](int64_t b) {
    const auto corners = [&](int64_t i, int64_t kind) {
      return boxes.data<float>() + 4 * ((b * count + i) * boxes.dim(2) + kind % boxes.dim(2));
    };
    std::vector<std::pair<Detection, int64_t>> found;
    for (int64_t kind = 0; count > 0 && kind < classes; ++kind) {
      const auto overlap = [&](int64_t i, int64_t j) {
        return Box::At(corners(i, kind)).IntersectionOverUnion(Box::At(corners(j, kind)));
      };
      const float* own_scores = scores.data<float>() + b * count * classes + kind;
      for (Detection detection : Suppress(rule, own_scores, count, classes, overlap))
        found.emplace_back(detection, kind);
    }
    std::ranges::stable_sort(found, std::greater(), [](const auto& x) { return x.first.score; });
    counts[b] = std::min(slots, std::ssize(found));
    for (int64_t i = 0, slot = b * slots; i < counts[b]; ++i, ++slot) {
      const auto [detection, kind] = found[i];
      for (int k = 0; k < 4; ++k) {
        const float value = corners(detection.index, kind)[k];
        results[0][4 * slot + k] = clips ? std::clamp(value, 0.0f, 1.0f) : value;
      }
      results[1][slot] = detection.score, results[2][slot] = kind;
    }
  });
}

OpDef& Define(std::string_view signature) {
  return Op(signature).Shape(SuppressionShape).Cpu(SuppressionCpu).NoGrad();
}

RF_OP_FAMILY(Suppressing) {
  constexpr DTypeSet kTypes = DType::kFloat16 | DType::kFloat32;
  constexpr std::string_view kBoxes = "(boxes: T, scores: T, max_output_size: int32, ";
  constexpr std::string_view kBoth = "iou_threshold: T_threshold, score_threshold: T_threshold";
  constexpr std::string_view kPadded =
      "; pad_to_max_output_size: bool = false) -> selected_indices: int32, ";
  for (const std::string& rest :
       {StrCat("V2", kBoxes, "iou_threshold: T_threshold) -> selected_indices: int32"),
        StrCat("V3", kBoxes, kBoth, ") -> selected_indices: int32"),
        StrCat("V4", kBoxes, kBoth, kPadded, "valid_outputs: int32")}) {
    Define("NonMaxSuppression" + rest).Types("T", kTypes).Types("T_threshold", kTypes);
  }
  Define(StrCat("NonMaxSuppressionV5", kBoxes,
                "iou_threshold: T, score_threshold: T, soft_nms_sigma: T", kPadded,
                "selected_scores: T, valid_outputs: int32"))
      .Types("T", kTypes);
  Define(
      "NonMaxSuppressionWithOverlaps(overlaps: float32, scores: float32, max_output_size: int32,"
      " overlap_threshold: float32, score_threshold: float32) -> selected_indices: int32");
  Op("CombinedNonMaxSuppression(boxes: float32, scores: float32, max_output_size_per_class: int32,"
     " max_total_size: int32, iou_threshold: float32, score_threshold: float32;"
     " pad_per_class: bool = false, clip_boxes: bool = true) -> nmsed_boxes: float32,"
     " nmsed_scores: float32, nmsed_classes: float32, valid_detections: int32")
      .Shape(CombinedShape)
      .Cpu(CombinedCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::image
