// Ops that read a tensor or a variable at given indices.
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

// In all of these ops, input 0 is a tensor or a variable's handle, and input 1 the indices.
bool ReadsVariable(const OpContext& context) { return context.op().has(kStateful); }

Shape ParamsShape(const ShapeContext& context) {
  return ReadsVariable(context) ? VariableShape(context, context.output_dtype(0))
                                : context.shape(0);
}

Tensor Params(const KernelContext& context) {
  return ReadsVariable(context) ? Variable::From(context.input(0)).Read() : context.input(0);
}

Value ShapeOfParams(const GradContext& context, DType dtype) {
  if (!ReadsVariable(context)) return context.ShapeOfInput(0, dtype);
  const Contents contents = context.input(0).info().contents;
  if (contents.size() == 1 && contents[0].shape.is_fully_defined()) {
    return Ints(contents[0].shape.dims(), dtype);
  }
  return Call("VariableShape", {context.input(0)}, {{"out_type", dtype}});
}

// Sparse gradients carry an int32 shape, unless a size needs more.
Value DenseShape(const GradContext& context) {
  const Value shape = ShapeOfParams(context, kSizeType);
  if (const Tensor* known = shape.constant()) {
    for (int64_t size : known->ToInts()) {
      if (size > INT32_MAX) return shape;
    }
  }
  return ShapeOfParams(context, DType::kInt32);
}

struct GatherAxes {
  int batch;
  int axis;
};

// Absent while tracing knows too little.
std::optional<GatherAxes> FindAxes(const ShapeContext& context, const Shape& params) {
  const Shape& indices = context.shape(1);
  RequireMinRank(params, 1, "params");
  if (!ReadsVariable(context)) WithRank(context.shape(2), 0, "axis");
  if (!params.has_rank() || !indices.has_rank()) return std::nullopt;
  const int64_t given = context.attr("batch_dims").as_int();
  const int64_t batch = given < 0 ? given + indices.rank() : given;
  RF_REQUIRE(batch >= 0 && batch <= indices.rank() && batch < params.rank(), "batch_dims is ",
             given, ", which does not fit params of shape ", params, " and indices of shape ",
             indices);
  const std::optional<int> axis =
      ReadsVariable(context) ? std::optional<int>(batch) : AxisInput(context, 2, params.rank());
  if (!axis) return std::nullopt;
  RF_REQUIRE(batch <= *axis, "axis must not lie among the ", batch, " batch axes, but is ", *axis);
  return GatherAxes{static_cast<int>(batch), *axis};
}

Shape GatheredShape(const Shape& params, const Shape& indices, GatherAxes axes) {
  Shape shape = MergeShapes(params.Slice(0, axes.batch), indices.Slice(0, axes.batch),
                            "the batch shapes of params and indices");
  const IntSpan sizes = params.dims();
  shape.dims().append(sizes.first(axes.axis).subspan(axes.batch));
  shape.dims().append(IntSpan(indices.dims()).subspan(axes.batch));
  shape.dims().append(sizes.subspan(axes.axis + 1));
  return shape;
}

void GatherShape(ShapeContext& context) {
  const Shape params = ParamsShape(context), &indices = context.shape(1);
  if (const std::optional<GatherAxes> axes = FindAxes(context, params)) {
    context.set_output_shape(0, GatheredShape(params, indices, *axes));
  } else if (params.has_rank() && indices.has_rank()) {
    const int64_t batch = context.attr("batch_dims").as_int();
    const int kept = batch < 0 ? -batch : indices.rank() - batch;
    context.set_output_shape(0, Shape::UnknownDims(params.rank() - 1 + kept));
  }
}

void GatherCpu(KernelContext& context) {
  const Tensor params = Params(context);
  const Shape& shape = params.shape();
  const GatherAxes axes = *FindAxes(context, shape);
  const Tensor& output =
      context.output_shape(0).is_fully_defined()
          ? context.output()
          : context.AllocateOutput(0, GatheredShape(shape, context.shape(1), axes));
  if (output.size() == 0) return;
  const GatherSizes sizes{shape.Slice(0, axes.batch).num_elements(),
                          shape.Slice(axes.batch, axes.axis).num_elements(), shape[axes.axis]};
  GatherRows(params, sizes, RowNumbers(context.input(1), sizes.limit), output);
}

// Gathers the rows' own numbers in the same way, to learn where each part of the gradient belongs.
Value DenseGatherGrad(const GradContext& context, const Value& given_axis) {
  const Value shape = ShapeOfParams(context, kSizeType), one = Int(1, kSizeType);
  const Value axis = Call("FloorMod", {Cast(given_axis, kSizeType), CountOf(shape)});
  const Value rows = Head(shape, axis + one);
  const Value sources = Call("GatherV2", {Numbered(rows), context.input(1), axis},
                             CopyAttrs(context, {"batch_dims"}));
  return Reshape(Call("UnsortedSegmentSum", {context.grad(), sources, ProductOf(rows)}), shape);
}

void GatherGrad(GradContext& context) {
  const int64_t batch = context.attr("batch_dims").as_int();
  const Value indices = WidenIndices(context.input(1));
  Value axis = ReadsVariable(context) ? Int(batch) : context.input(2);
  if (batch != 0 || !axis.constant() || axis.constant()->IntAt(0) != 0) {
    if (ReadsVariable(context) && batch < 0) axis = axis + RankOf(indices);
    return context.set(0, DenseGatherGrad(context, axis));
  }
  const Value shape = DenseShape(context);
  if (indices.shape().rank() == 1) return context.set(0, {context.grad(), indices, shape});
  const Value row = Cast(Tail(shape, Int(1)), kSizeType);
  const Value values = Reshape(context.grad(), Concat({Reshape(CountOf(indices), {1}), row}));
  context.set(0, {values, Reshape(indices, {-1}), shape});
}

BadIndices Policy(const OpContext& context) {
  return ReadsVariable(context) ? BadIndices::kError : BadIndicesPolicy(context);
}

void GatherNdShape(ShapeContext& context) {
  Policy(context);
  context.set_output_shape(0, ShapeAtCoordinates(ParamsShape(context), context.shape(1)));
}

void GatherNdCpu(KernelContext& context) {
  const Tensor params = Params(context), &indices = context.input(1);
  const Tensor& output =
      context.AllocateOutput(0, ShapeAtCoordinates(params.shape(), indices.shape()));
  if (output.size() == 0) return;
  GatherRows(params, {.limit = params.shape().Slice(0, indices.dim(-1)).num_elements()},
             RowNumbersOfCoordinates(indices, params.shape(), Policy(context)), output);
}

void GatherNdGrad(GradContext& context) {
  const Value indices = WidenIndices(context.input(1));
  if (indices.shape().rank() == 2 && indices.shape()[1] == 1 &&
      Policy(context) == BadIndices::kError) {
    context.set(0, {context.grad(), Reshape(indices, {-1}), DenseShape(context)});
  } else {
    context.set(
        0, Call("ScatterNd", {indices, context.grad(), ShapeOfParams(context, indices.dtype())},
                CopyAttrs(context, {"bad_indices_policy"})));
  }
}

}  // namespace

RF_OP_FAMILY(GatherOps) {
  Op("GatherV2(params: Tparams, indices: Tindices, axis: Taxis; batch_dims: int = 0)"
     " -> output: Tparams")
      .Types("Tindices", kIndices | DType::kInt16)
      .Types("Taxis", kIndices)
      .Traits(kRearranges)
      .Shape(GatherShape)
      .Cpu(GatherCpu)
      .Grad(GatherGrad, SaveInput(1) | SaveInput(2))
      .Batch(BatchGather);

  // Indices are checked whatever validate_indices says, as upstream does on a CPU.
  Op("ResourceGather(resource: resource, indices: Tindices; batch_dims: int = 0,"
     " validate_indices: bool = true, dtype: type) -> output: dtype")
      .Types("Tindices", kIndices)
      .Traits(kStateful | kOnlyReads)
      .Shape(GatherShape)
      .Cpu(GatherCpu)
      .Grad(GatherGrad, SaveInput(1))
      .Batch(BatchResourceGather);

  Op("GatherNd(params: Tparams, indices: Tindices; bad_indices_policy: string = '')"
     " -> output: Tparams")
      .Types("Tindices", kIndices | DType::kInt16)
      .Shape(GatherNdShape)
      .Cpu(GatherNdCpu)
      .Grad(GatherNdGrad, SaveInput(1))
      .Batch(BatchGatherNd);

  Op("ResourceGatherNd(resource: resource, indices: Tindices; dtype: type) -> output: dtype")
      .Types("Tindices", kIndices)
      .Traits(kStateful | kOnlyReads)
      .Shape(GatherNdShape)
      .Cpu(GatherNdCpu)
      .Grad(GatherNdGrad, SaveInput(1))
      .Batch(BatchGatherNd);
}

}  // namespace rillflow
