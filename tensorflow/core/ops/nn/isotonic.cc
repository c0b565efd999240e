// The nearest sequence that never rises, by pooling adjacent violators.
#include <algorithm>

#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

struct Pool {
  double mean() const { return sum / count; }
  double sum;
  int64_t count;
};

void Regress(const double* input, int64_t length, double* output, int32_t* segments) {
  std::vector<Pool> pools;
  for (int64_t i = 0; i < length; ++i) {
    Pool pool{input[i], 1};
    for (; !pools.empty() && pools.back().mean() < pool.mean(); pools.pop_back()) {
      pool = {pools.back().sum + pool.sum, pools.back().count + pool.count};
    }
    pools.push_back(pool);
  }
  for (size_t i = 0; i < pools.size(); ++i) {
    output = std::fill_n(output, pools[i].count, pools[i].mean());
    segments = std::fill_n(segments, pools[i].count, i);
  }
}

void IsotonicShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 1, "the input");
  RF_REQUIRE(context.shape(0).dim(-1) <= INT32_MAX, "int32 cannot number the segments of shape ",
             context.shape(0));
  for (int i : {0, 1}) context.set_output_shape(i, context.shape(0));
}

void IsotonicCpu(KernelContext& context) {
  const Tensor input = nested::Converted(context.input(0), DType::kFloat64);
  const Tensor output(DType::kFloat64, input.shape());
  int32_t* const segments = context.output(1).mutable_data<int32_t>();
  const int64_t length = std::max<int64_t>(input.dim(-1), 1);
  ParallelFor(input.size() / length, GrainForCost(32 * length), [&](int64_t begin, int64_t end) {
    for (int64_t at = begin * length; at < end * length; at += length) {
      Regress(input.data<double>() + at, length, output.mutable_data<double>() + at, segments + at);
    }
  });
  context.set_output(0, nested::Converted(output, context.output_dtype(0)));
}

// Each output is its segment's mean, and so is each gradient.
void IsotonicGrad(GradContext& context) {
  const Value& segments = context.output(1);
  const Value size = CountOf(segments), places = Numbered(ShapeOf(segments, kSizeType));
  const Value ids = places - Call("FloorMod", {places, SizeOf(segments, -1, kSizeType)}) +
                    Cast(segments, kSizeType);
  const auto total = [&](const Value& x) {
    return Call("GatherV2", {Call("UnsortedSegmentSum", {x, ids, size}), ids, Int(0)});
  };
  context.set(
      0, Cast(total(context.grad()) / total(OnesLike(context.grad())), context.input_dtype(0)));
}

RF_OP_FAMILY(Isotonic) {
  Op("IsotonicRegression(input: T; output_dtype: type = float32)"
     " -> output: output_dtype, segments: int32")
      .Types("T", kReal)
      .Types("output_dtype", kFloating)
      .Shape(IsotonicShape)
      .Cpu(IsotonicCpu)
      .Grad(IsotonicGrad, SaveOutput(1));
}

}  // namespace
}  // namespace rillflow
