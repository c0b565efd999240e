// Reductions over any set of axes, softmax and cross-entropies.
#include <algorithm>
#include <bit>

#include "tensorflow/core/cuda/ops/copies.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/programs/launch.h"
#include "tensorflow/core/ops/window/window.h"

namespace rillflow::cuda {
namespace {

// No reducer's state is larger.
constexpr int64_t kStateBytes = 16;

// Enough threads for each to have about `share` of the items.
int LanesFor(int64_t items, int64_t share, int most = kThreads) {
  return std::min<uint64_t>(std::bit_ceil<uint64_t>(CeilDivide(items, share)), most);
}

// Reduces the middle axis. A reducer is a template of kernels/cuda/reduce.h, such as
// "Summing<float>". With too few results to fill a GPU, it reduces parts first.
void Reduce(const std::string& reducer, ReduceArguments a, std::string_view input_type,
            DType result) {
  constexpr int64_t kEnoughBlocks = 1024, kLeastPerThread = 16, kLeastNeighbours = 16;
  const int64_t results = a.outer * a.inner;
  const int neighbours = a.inner == 1 ? 1 : LanesFor(results, 1, kLeastNeighbours);
  a.lanes = LanesFor(a.length, results < kEnoughBlocks * kThreads ? 4 : 32, kThreads / neighbours);
  const int64_t tiles = CeilDivide(results, kThreads / a.lanes);
  const int64_t parts = std::min(kEnoughBlocks / tiles, a.length / (a.lanes * kLeastPerThread));
  if (parts < 2 || input_type == "void") {
    a.splits = 1;
    return Launch(a, tiles, "reduce.h", "Reduce", reducer, input_type, result);
  }
  // So that no part is empty.
  a.splits = CeilDivide(a.length, CeilDivide(a.length, parts));
  const Tensor partial = Workspace(a.splits * results * kStateBytes);
  const ReduceArguments rest{partial.data(), a.output, 1, a.splits, results, 1, a.divisor};
  a.output = partial.mutable_data();
  Launch(a, tiles * a.splits, "reduce.h", "Reduce", reducer, input_type, "void");
  Reduce(reducer, rest, "void", result);
}

// `option` follows the element type among the reducer's parameters.
struct Reducer {
  std::string_view name, option;
  bool divides = false;
};

bool ReduceAxes(KernelContext& context, const Reducer& reducer, Dims axes) {
  if (!kComputed.contains(context.dtype(0))) return false;
  // The sum could overflow where the mean does not.
  if (reducer.divides && (DType::kInt64 | DType::kUInt64).contains(context.dtype(0))) return false;
  Tensor input = Input(context, 0);
  for (int64_t& axis : axes) axis = CanonicalAxis(axis, input.rank());
  std::ranges::sort(axes);
  const Tensor& output = context.output();
  ReduceArguments a{.output = output.mutable_data(), .length = input.size() / output.size()};
  a.inner = axes.empty() ? 1 : input.shape().Slice(axes.back() + 1).num_elements();
  a.outer = output.size() / a.inner;
  a.divisor = reducer.divides ? a.length : 1;
  if (!axes.empty()) {
    // The axes to reduce move to the last of them, which copies nothing if they are neighbours.
    Dims perm;
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (axis == axes.back()) perm.append(axes);
      if (!std::ranges::count(axes, axis)) perm.push_back(axis);
    }
    input = Permuted(input, perm);
  }
  a.input = input.data();
  const std::string_view type = TypeName(input.dtype());
  Reduce(StrCat(reducer.name, "<", type, reducer.option, ">"), a, type, output.dtype());
  return true;
}

constexpr Reducer kSum{"Summing"};

void ReductionOp(std::string_view name, Reducer reducer) {
  GpuOp(name, [reducer](KernelContext& context) {
    return ReduceAxes(context, reducer, context.input(1).ToInts());
  }).HostInputs({1});
}

bool BiasAddGradGpu(KernelContext& context) {
  const int rank = context.input(0).rank();
  Dims axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis != (IsChannelsFirst(context) ? 1 : rank - 1)) axes.push_back(axis);
  }
  return ReduceAxes(context, kSum, axes);
}

bool L2LossGpu(KernelContext& context) {
  const DType dtype = context.dtype(0), wide = kHalves.contains(dtype) ? DType::kFloat32 : dtype;
  const Tensor line = Converted(context.input(0), wide).Reshaped({context.input(0).size()});
  const Tensor sum = Compute("Sum", {Compute("Square", {line}), Tensor::Int(0)});
  context.set_output(0, Converted(Compute("Mul", {sum, Tensor::Scalar(wide, 0.5)}), dtype));
  return true;
}

template <typename... Parameters>
bool LaunchRows(const Tensor& logits, const Tensor& labels, const Tensor& matrix,
                const Tensor& losses, std::string_view name, const Parameters&... parameters) {
  const int64_t classes = logits.dim(-1), rows = logits.size() / classes;
  const int lanes = LanesFor(classes, 8);
  Launch(SoftmaxArguments{logits.data(), labels.data(), matrix.mutable_data(),
                          losses.mutable_data(), rows, classes, lanes},
         CeilDivide(rows, kThreads / lanes), "softmax.h", name, logits.dtype(), parameters...);
  return true;
}

bool CrossEntropyGpu(KernelContext& context) {
  const auto matrix = [&](int i) {
    const Shape& shape = context.output_shape(1);
    return ReadBox(Input(context, i), Stretched(context.shape(i).dims(), 2), shape);
  };
  return LaunchRows(matrix(0), matrix(1), context.output(1), context.output(0), "CrossEntropy");
}

RF_GPU_OPS(Reductions) {
  ReductionOp("Sum", kSum);
  ReductionOp("Mean", {.name = "Summing", .divides = true});
  ReductionOp("Prod", {"Multiplying"});
  for (const char* name : {"Max", "Any"}) ReductionOp(name, {"Extreme", ", true"});
  for (const char* name : {"Min", "All"}) ReductionOp(name, {"Extreme", ", false"});
  ReductionOp("ArgMax", {"Position", ", true"});
  ReductionOp("ArgMin", {"Position", ", false"});
  GpuOp("BiasAddGrad", BiasAddGradGpu);
  GpuOp("L2Loss", L2LossGpu);
}

RF_GPU_OPS(Softmax) {
  for (bool takes_logarithm : {false, true}) {
    GpuOp(takes_logarithm ? "LogSoftmax" : "Softmax", [takes_logarithm](KernelContext& context) {
      return LaunchRows(Input(context, 0), {}, context.output(), {}, "Softmax", takes_logarithm);
    });
  }
  GpuOp("SoftmaxCrossEntropyWithLogits", CrossEntropyGpu);
  GpuOp("SparseSoftmaxCrossEntropyWithLogits", [](KernelContext& context) {
    return LaunchRows(Input(context, 0), Input(context, 1), context.output(1), context.output(0),
                      "SparseCrossEntropy", context.dtype(1));
  });
}

}  // namespace
}  // namespace rillflow::cuda
