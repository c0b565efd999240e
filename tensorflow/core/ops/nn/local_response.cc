// Local response normalization: x / (bias + alpha * s)^beta, where s sums the squares of the
// channels nearby.
#include <algorithm>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

using nested::Compute;

void ResponseShape(ShapeContext& context) {
  const int64_t radius = context.attr("depth_radius").as_int();
  RF_REQUIRE(radius >= 0, "depth_radius must not be negative, but is ", radius);
  Shape shape = WithRank(context.shape(0), 4, "the input");
  for (int i = 1; i < context.num_inputs(); ++i) shape = MergeShapes(shape, context.shape(i));
  context.set_output_shape(0, shape);
}

// offset + scale * (the sum of a * b over the channels nearby). A running sum would cancel.
Tensor NearbyProducts(const OpContext& context, const Tensor& a, const Tensor& b, double scale,
                      double offset) {
  const Tensor output(a.dtype(), a.shape());
  if (output.size() == 0) return output;
  const int64_t depth = a.dim(3),
                radius = std::min(context.attr("depth_radius").as_int(), depth - 1);
  VisitDType<kFullFloats>(a.dtype(), [&]<typename T>() {
    ParallelFor(a.size() / depth, GrainForCost(depth * (radius + 1)),
                [&](int64_t begin, int64_t end) {
                  std::vector<T> padded(depth + 2 * radius);
                  for (int64_t start = begin * depth; start < end * depth; start += depth) {
                    const T *x = a.data<T>() + start, *y = b.data<T>() + start;
                    T* __restrict sums = output.mutable_data<T>() + start;
                    for (int64_t c = 0; c < depth; ++c) padded[radius + c] = x[c] * y[c];
                    std::copy_n(padded.data(), depth, sums);
                    for (int64_t shift = 1; shift < 2 * radius; shift += 2) {
                      for (int64_t c = 0; c < depth; ++c)
                        sums[c] += padded[c + shift] + padded[c + shift + 1];
                    }
                    for (int64_t c = 0; c < depth; ++c) sums[c] = T(offset) + T(scale) * sums[c];
                  }
                });
  });
  return output;
}

// Roots are much quicker than a general power, and cover the usual exponents.
Tensor InversePower(const Tensor& base, double beta) {
  if (beta != 0.5 && beta != 0.75)
    return Compute("Pow", {base, Tensor::Scalar(base.dtype(), -beta)});
  const Tensor root = Compute("Rsqrt", {base});
  return beta == 0.5 ? root : Compute("Mul", {root, Compute("Sqrt", {root})});
}

struct Response {
  Response(const OpContext& context, const Tensor& input)
      : alpha(context.attr("alpha").as_float()),
        beta(context.attr("beta").as_float()),
        x(StageInput(input)),
        base(NearbyProducts(context, x, x, alpha, context.attr("bias").as_float())),
        factor(InversePower(base, beta)) {}

  const double alpha, beta;
  const Tensor x, base, factor;
};

void ResponseCpu(KernelContext& context) {
  const Response response(context, context.input(0));
  context.set_output(
      0, nested::Converted(Compute("Mul", {response.x, response.factor}), context.dtype(0)));
}

void ResponseGradCpu(KernelContext& context) {
  const Response response(context, context.input(1));
  const Tensor direct = Compute("Mul", {StageInput(context.input(0)), response.factor});
  const Tensor nearby =
      NearbyProducts(context, direct, Compute("RealDiv", {response.x, response.base}),
                     -2 * response.alpha * response.beta, 0);
  const Tensor total = Compute("AddV2", {direct, Compute("Mul", {response.x, nearby})});
  context.set_output(0, nested::Converted(total, context.dtype(0)));
}

// For the second derivative. A band matrix sums the channels nearby.
void ExpandResponseGrad(ExpandContext& context) {
  const double alpha = context.attr("alpha").as_float(), beta = context.attr("beta").as_float();
  const Value &x = context.input(1), depth = SizeOf(x, 3, DType::kInt64);
  const Value radius =
      Call("Minimum", {Int(context.attr("depth_radius").as_int(), DType::kInt64), depth});
  const Value ones = Call("Fill", {Call("Pack", {depth, depth}), Scalar(x.dtype(), 1)});
  const Value band = Call("MatrixBandPart", {ones, radius, radius});
  const auto nearby = [&](const Value& terms) { return Call("BatchMatMulV2", {terms, band}); };
  const Value base = context.attr("bias").as_float() + alpha * nearby(x * x);
  const Value direct = context.input(0) * Call("Pow", {base, Scalar(x.dtype(), -beta)});
  context.set_output(0, direct - 2 * alpha * beta * x * nearby(direct * x / base));
}

OpDef& ResponseOp(std::string_view head) {
  return Op(StrCat(head,
                   "; depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0,"
                   " beta: float = 0.5) -> output: T"))
      .Types("T", kFloating)
      .Shape(ResponseShape);
}

RF_OP_FAMILY(LocalResponse) {
  ResponseOp("LRN(input: T")
      .Cpu(ResponseCpu)
      .Grad(
          [](GradContext& context) {
            context.set(0, Call("LRNGrad", {context.grad(), context.input(0), context.output()},
                                context.attrs()));
          },
          kSaveInputs | kSaveOutputs);
  ResponseOp("LRNGrad(input_grads: T, input_image: T, output_image: T")
      .Cpu(ResponseGradCpu)
      .Expand(ExpandResponseGrad);
}

}  // namespace
}  // namespace rillflow
