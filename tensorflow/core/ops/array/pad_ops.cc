// Ops that put a border around a tensor.
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/kernels/cpu/movement/patterns.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

// The shape of input 0 after resize(size, before, after) on each axis.
Shape Resized(const ShapeContext& context, FunctionRef<int64_t(int64_t, int64_t, int64_t)> resize) {
  const Shape& table = context.shape(1);
  RF_REQUIRE(Compatible(table, {kUnknownDim, 2}), "paddings must have shape [rank,2], but has ",
             table);
  Shape shape = WithAxisPerEntry(context.shape(0), table.dim(0), "paddings");
  const PartialInts paddings(context, 1);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] = resize(shape[axis], paddings.Size(2 * axis, "paddings"),
                         paddings.Size(2 * axis + 1, "paddings"));
  }
  return shape;
}

int64_t Grown(int64_t size, int64_t before, int64_t after) {
  return AddDims(size, AddDims(before, after));
}

Dims Befores(const KernelContext& context) {
  Dims befores;
  for (int axis = 0; axis < context.input(0).rank(); ++axis) {
    befores.push_back(context.input(1).IntAt(2 * axis));
  }
  return befores;
}

void PadShape(ShapeContext& context) {
  if (context.num_inputs() > 2) WithRank(context.shape(2), 0, "constant_values");
  context.set_output_shape(0, Resized(context, [](auto... sizes) { return Grown(sizes...); }));
}

void PadCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  if (input.shape() == context.output_shape(0)) return context.set_output(0, input);
  Pad(input, Befores(context),
      context.num_inputs() > 2 ? context.input(2) : Tensor::Zeros(input.dtype(), {}),
      context.output());
}

void PadGrad(GradContext& context) {
  const Value before =
      Apply("Unpack", {Cast(context.input(1), kSizeType)}, {{"num", 2}, {"axis", 1}})[0];
  context.set(0, Call("Slice", {context.grad(), before, context.ShapeOfInput(0, kSizeType)}));
}

int SkippedAtEdge(const OpContext& context) {
  return context.attr("mode").as_string() == "REFLECT";
}

void RequireMirrorFits(const ShapeContext& context, int64_t size, int64_t before, int64_t after) {
  const int64_t widest = std::max(before, after), most = size - SkippedAtEdge(context);
  RF_REQUIRE(size < 0 || widest <= 0 || widest <= most, "in ", context.attr("mode").as_string(),
             " mode an axis of size ", size, " cannot be padded by ", widest);
}

void MirrorPadShape(ShapeContext& context) {
  context.set_output_shape(0, Resized(context, [&](int64_t size, int64_t before, int64_t after) {
                             RequireMirrorFits(context, size, before, after);
                             return Grown(size, before, after);
                           }));
}

void FoldShape(ShapeContext& context) {
  auto shrink = [&](int64_t size, int64_t before, int64_t after) {
    const int64_t border = AddDims(before, after);
    if (size < 0 || border < 0) return kUnknownDim;
    RF_REQUIRE(border <= size, "an axis of size ", size, " cannot have been padded by ", border);
    RequireMirrorFits(context, size - border, before, after);
    return size - border;
  };
  context.set_output_shape(0, Resized(context, shrink));
}

// Pads the rows' own numbers to learn where each row came from, and adds it back there.
void FoldCpu(KernelContext& context) {
  const Tensor &input = context.input(0), &output = context.output();
  if (output.size() == 0) return;
  int rank = input.rank();
  while (rank > 0 && input.dim(rank - 1) == output.dim(rank - 1)) --rank;
  const Tensor numbers(DType::kInt64, output.shape().Slice(0, rank));
  const Tensor sources(DType::kInt64, input.shape().Slice(0, rank));
  FillRange(Tensor::Int(0, DType::kInt64), Tensor::Int(1, DType::kInt64), numbers);
  MirrorPad(numbers, Befores(context), SkippedAtEdge(context), sources);
  FillZeros(output);
  ScatterRows(input, sources, FormulaLoop(Formula::kAdd, input.dtype()), numbers.size(), output);
}

// The two mirror ops are each other's gradient.
OpDef& MirrorOp(std::string_view name, std::string_view transposed) {
  auto gradient = [transposed](GradContext& context) {
    context.set(0,
                Call(transposed, {context.grad(), context.input(1)}, CopyAttrs(context, {"mode"})));
  };
  return Op(StrCat(name,
                   "(input: T, paddings: Tpaddings; mode: {'REFLECT', 'SYMMETRIC'}) -> output: T"))
      .Types("Tpaddings", kIndices)
      .Grad(gradient, SaveInput(1))
      .Batch(BatchPad);
}

}  // namespace

RF_OP_FAMILY(PadOps) {
  for (const char* signature :
       {"Pad(input: T, paddings: Tpaddings) -> output: T",
        "PadV2(input: T, paddings: Tpaddings, constant_values: T) -> output: T"}) {
    Op(signature)
        .Types("Tpaddings", kIndices)
        .Shape(PadShape)
        .Cpu(PadCpu)
        .Grad(PadGrad, SaveInput(1))
        .Batch(BatchPad);
  }

  MirrorOp("MirrorPad", "MirrorPadGrad").Shape(MirrorPadShape).Cpu([](KernelContext& context) {
    MirrorPad(context.input(0), Befores(context), SkippedAtEdge(context), context.output());
  });
  MirrorOp("MirrorPadGrad", "MirrorPad").Types("T", kNumeric).Shape(FoldShape).Cpu(FoldCpu);
}

}  // namespace rillflow
