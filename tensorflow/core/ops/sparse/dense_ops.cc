// Ops that write a sparse tensor's entries into a dense one.
#include "tensorflow/core/kernels/cpu/movement/indexed_rows.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

// SparseToDense takes a scalar or a vector as indices into a vector.
Shape IndexMatrix(const Shape& indices) {
  RF_REQUIRE(indices.rank() <= 2, "sparse_indices must have at most 2 axes, but has shape ",
             indices);
  if (!indices.has_rank()) return Shape::UnknownDims(2);
  return {indices.rank() > 0 ? indices[0] : 1, indices.rank() > 1 ? indices[1] : 1};
}

void ToDenseShape(ShapeContext& context) {
  const Shape indices = IndexMatrix(context.shape(0)), &values = context.shape(2);
  MergeDims(indices[1], WithRank(context.shape(1), 1, "output_shape")[0],
            "the lengths of an index and of output_shape");
  RF_REQUIRE(values.rank() <= 0 || Compatible(values, Shape{indices[0]}),
             "sparse_values must be a scalar or have a value for each of the ", indices[0],
             " indices, but has shape ", values);
  WithRank(context.shape(3), 0, "default_value");
  context.set_output_shape(0, context.ShapeInput(1, "output_shape"));
}

void ToDenseCpu(KernelContext& context) {
  const Tensor& output = context.output();
  const Tensor indices = context.input(0).Reshaped(IndexMatrix(context.shape(0)));
  const Entries entries{Converted(indices, DType::kInt64), context.input(2), output.shape().dims()};
  entries.RequireInBounds();
  if (context.attr("validate_indices").as_bool()) entries.RequireOrdered();
  Fill(context.input(3), output);
  const Tensor places = entries.FlatPositions();
  ScatterRows(entries.values, places, nullptr, output.size(), output);
}

Value Total(const Value& x) { return Sum(Reshape(x, Dims{-1}), {0}); }

void ToDenseGrad(GradContext& context) {
  Value indices = context.input(0);
  if (indices.shape().rank() != 2) {
    indices = Reshape(indices, Call("Pack", {Int(-1), SizeOf(context.input(1), 0)}));
  }
  const Value picked = Call("GatherNd", {context.grad(), indices});
  if (context.needs(2) && context.input_shape(2).rank() == 1) {
    context.set(2, picked);
  } else if (context.needs(2)) {
    // One value may stand for all.
    const Value axes = Call("Range", {Int(0), 1 - SizeOf(context.ShapeOfInput(2), 0), Int(1)});
    context.set(2, Call("Sum", {picked, axes}));
  }
  if (context.needs(3)) {
    context.set(3,
                Total(Call("TensorScatterUpdate", {context.grad(), indices, ZerosLike(picked)})));
  }
}

void DenseAddShape(ShapeContext& context) {
  CheckParts(context);
  context.set_output_shape(0, MergeShapes(context.ShapeInput(2, "a_shape"), context.shape(3),
                                          "the shapes of the sparse and the dense tensor"));
}

void DenseAddCpu(KernelContext& context) {
  const Entries entries = ReadEntries(context).RequireInBounds();
  const Tensor& dense = context.input(3);
  context.set_output(0, entries.size() == 0 ? dense
                                            : Compute("TensorScatterAdd",
                                                      {dense, entries.indices, entries.values}));
}

void DenseAddGrad(GradContext& context) {
  if (context.needs(1)) context.set(1, Call("GatherNd", {context.grad(), context.input(0)}));
  if (context.needs(3)) context.set(3, context.grad());
}

RF_OP_FAMILY(SparseToDense) {
  Op("SparseToDense(sparse_indices: Tindices, output_shape: Tindices, sparse_values: T,"
     " default_value: T; validate_indices: bool = true) -> dense: T")
      .Types("Tindices", kIndices)
      .Types("T", kPlainData | DType::kString)
      .Shape(ToDenseShape)
      .Cpu(ToDenseCpu)
      .Grad(ToDenseGrad, kSaveInputs);
  Op("SparseTensorDenseAdd(a_indices: Tindices, a_values: T, a_shape: Tindices, b: T) -> output: T")
      .Types("Tindices", kIndices)
      .Types("T", kNumeric)
      .Shape(DenseAddShape)
      .Cpu(DenseAddCpu)
      .Grad(DenseAddGrad, SaveInput(0));
}

}  // namespace
}  // namespace rillflow::sparse
