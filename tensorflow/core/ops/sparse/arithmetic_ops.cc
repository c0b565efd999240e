// Elementwise arithmetic on two sparse tensors, or on a sparse and a dense one.
#include <cmath>

#include "tensorflow/core/kernels/cpu/reduction/segment.h"
#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

constexpr std::string_view kPair =
    "(a_indices: int64, a_values: T, a_shape: int64, b_indices: int64, b_values: T, b_shape: int64";

int64_t CheckPair(const ShapeContext& context) {
  return MergeDims(CheckParts(context).rank, CheckParts(context, {3}).rank, "the ranks");
}

// The same tensor with its entries in order, and those at one place added up.
Entries Canonical(const Entries& entries) {
  if (FirstOutOfOrder(entries.indices) == entries.size()) return entries;
  const Groups groups(entries.indices, FirstColumns(entries.rank()));
  Tensor sums(entries.values.dtype(), {groups.size()});
  ReduceSegments(Reducer::kSum, entries.values, groups.Ids(), EmptySegment::kZero, sums);
  return {TakeRows(entries.indices, groups.Leaders()), sums, entries.shape};
}

// Applies an elementwise op wherever either operand has an entry.
struct Union {
  Union(const KernelContext& context, std::string_view op)
      : a(Canonical(ReadEntries(context))),
        b(Canonical(ReadEntries(context, {3}))),
        merged(a.indices, b.indices) {
    RF_REQUIRE(a.shape == b.shape, "the shapes must be equal, but are ", Bracketed(a.shape),
               " and ", Bracketed(b.shape));
    values =
        Compute(op, {TakeRows(a.values, merged.sources[0]), TakeRows(b.values, merged.sources[1])});
  }

  const Entries a, b;
  const Merged merged;
  Tensor values;
};

void AddShape(ShapeContext& context) {
  WithRank(context.shape(6), 0, "thresh");
  SetPartShapes(context, {.rank = CheckPair(context)});
}

void AddCpu(KernelContext& context) {
  const Union both(context, "AddV2");
  Entries sum{both.merged.coordinates, both.values, both.a.shape};
  if (const double threshold = context.input(6).DoubleAt(0); threshold > 0) {
    const Tensor wide = Converted(sum.values, DType::kComplex128);
    const double* parts = wide.data<double>();
    Positions kept;
    for (int64_t i = 0; i < sum.size(); ++i) {
      // Only what was added up can cancel.
      const bool is_small = std::hypot(parts[2 * i], parts[2 * i + 1]) < threshold;
      if (!is_small || both.merged.sources[0][i] < 0 || both.merged.sources[1][i] < 0)
        kept.push_back(i);
    }
    sum = sum.Take(kept);
  }
  WriteEntries(context, sum);
}

// What `values`, one for each of the output's entries, has at the entries of each input.
Values AtInputs(const GradContext& context, const Value& values) {
  return Apply("SparseAddGrad", {values, context.input(0), context.input(3), context.output(0)});
}

void AddGrad(GradContext& context) {
  const Values gradients = AtInputs(context, context.grad(1));
  context.set(1, gradients[0]);
  context.set(4, gradients[1]);
}

void AddGradShape(ShapeContext& context) {
  const Shape sum = WithRank(context.shape(3), 2, "sum_indices");
  MergeShapes(context.shape(0), {sum[0]}, "the numbers of gradients and of sum_indices");
  for (int i : {0, 1}) {
    const Shape indices = WithRank(context.shape(1 + i), 2, "the indices");
    MergeDims(indices[1], sum[1], "the ranks");
    context.set_output_shape(i, {indices[0]});
  }
}

void AddGradCpu(KernelContext& context) {
  for (int i : {0, 1}) {
    context.set_output(
        i, TakeRows(context.input(0), FindRows(context.input(1 + i), context.input(3))));
  }
}

void AddGradGrad(GradContext& context) {
  const Value& sum = context.input(3);
  const Values sources =
      Apply("SparseAddGrad", {NumberRows(sum) + 1, context.input(1), context.input(2), sum});
  context.set(0, PutRows(context.grad(0), sources[0] - 1, sum) +
                     PutRows(context.grad(1), sources[1] - 1, sum));
}

// A tie goes to the first operand, as in Maximum and Minimum.
void ExtremeGrad(GradContext& context) {
  const Value &indices = context.output(0), zero = Scalar(context.input_dtype(1), 0);
  const Value first = PutRows(context.input(1), AtInputs(context, NumberRows(indices))[0], indices);
  const Value wins = Call("Equal", {first, context.output(1)});
  context.set(1, AtInputs(context, Call("SelectV2", {wins, context.grad(1), zero}))[0]);
  context.set(4, AtInputs(context, Call("SelectV2", {wins, zero, context.grad(1)}))[1]);
}

void Extreme(std::string_view op) {
  Op(StrCat("SparseSparse", op, kPair, ") -> output_indices: int64, output_values: T"))
      .Types("T", kReal)
      .Shape([](ShapeContext& context) {
        context.set_output_shape(0, {kUnknownDim, CheckPair(context)});
        context.set_output_shape(1, {kUnknownDim});
      })
      .Cpu([op](KernelContext& context) {
        const Union both(context, op);
        context.set_output(0, both.merged.coordinates);
        context.set_output(1, both.values);
      })
      .Grad(ExtremeGrad, kSaveInputs | kSaveOutputs);
}

// The dense operand's element at each entry. Only that operand broadcasts.
Tensor DenseAtEntries(const KernelContext& context) {
  const Entries entries = ReadEntries(context).RequireInBounds();
  const Tensor& dense = context.input(3);
  const int added = entries.rank() - dense.rank();
  Dims strides = Strides(dense.shape().dims());
  for (int axis = 0; axis < dense.rank(); ++axis) {
    RF_REQUIRE(
        added >= 0 && (dense.dim(axis) == 1 || dense.dim(axis) == entries.shape[added + axis]),
        "the dense operand, of shape ", dense.shape(),
        ", must broadcast to the sparse one's shape ", Bracketed(entries.shape));
    if (dense.dim(axis) == 1) strides[axis] = 0;
  }
  if (dense.size() == 1) return dense.Reshaped({});
  Positions positions(entries.size());
  for (int64_t i = 0; i < entries.size(); ++i) {
    positions[i] = FlatPosition(entries[i].subspan(added), strides);
  }
  return TakeRows(dense.Reshaped({dense.size()}), positions);
}

// Sums a gradient for each entry into the dense operand's shape.
Value ToDenseOperand(const GradContext& context, const Value& gradient) {
  const Value shape = context.ShapeOfInput(3, DType::kInt64);
  const Value added = SizeOf(context.input(2), 0) - SizeOf(shape, 0);
  const Value padded =
      Concat({Call("Fill", {Reshape(added, Dims{1}), Int(1, DType::kInt64)}), shape});
  const Value places = Call("Minimum", {context.input(0), padded - 1});
  return Reshape(Call("ScatterNd", {places, gradient, padded}), shape);
}

Value WithDense(const GradContext& context, std::string_view op, const Value& values) {
  return Call(op, {context.input(0), values, context.input(2), Conj(context.input(3))});
}

OpDef& Mixed(std::string_view name, std::string_view op) {
  return Op(StrCat("SparseDenseCwise", name,
                   "(sp_indices: int64, sp_values: T, sp_shape: int64, dense: T) -> output: T"))
      .Types("T", kNumeric)
      .Shape(
          [](ShapeContext& context) { context.set_output_shape(0, {CheckParts(context).entries}); })
      .Cpu([op](KernelContext& context) {
        context.set_output(0, Compute(op, {context.input(1), DenseAtEntries(context)}));
      });
}

void MixedAddGrad(GradContext& context) {
  context.set(1, context.grad());
  if (context.needs(3)) context.set(3, ToDenseOperand(context, context.grad()));
}

void MixedMulGrad(GradContext& context) {
  if (context.needs(1)) context.set(1, WithDense(context, "SparseDenseCwiseMul", context.grad()));
  if (context.needs(3)) {
    context.set(3, ToDenseOperand(context, context.grad() * Conj(context.input(1))));
  }
}

void MixedDivGrad(GradContext& context) {
  const Value quotient = WithDense(context, "SparseDenseCwiseDiv", context.grad());
  context.set(1, quotient);
  if (context.needs(3)) context.set(3, ToDenseOperand(context, -quotient * Conj(context.output())));
}

RF_OP_FAMILY(SparseArithmetic) {
  Op(StrCat("SparseAdd", kPair,
            ", thresh: Treal) -> sum_indices: int64, sum_values: T, sum_shape: int64"))
      .Types("T", kNumeric)
      .Types("Treal", kReal)
      .Shape(AddShape)
      .Cpu(AddCpu)
      .Grad(AddGrad, SaveInput(0) | SaveInput(3) | SaveOutput(0));
  Op("SparseAddGrad(backprop_val_grad: T, a_indices: int64, b_indices: int64, sum_indices: int64)"
     " -> a_val_grad: T, b_val_grad: T")
      .Types("T", kNumeric)
      .Shape(AddGradShape)
      .Cpu(AddGradCpu)
      .Grad(AddGradGrad, kSaveInputs);
  Extreme("Maximum");
  Extreme("Minimum");
  Mixed("Add", "AddV2").Grad(MixedAddGrad, kSaveInputs);
  Mixed("Mul", "Mul").Grad(MixedMulGrad, kSaveInputs);
  Mixed("Div", "Div").Grad(MixedDivGrad, kSaveInputs | kSaveOutputs);
}

}  // namespace
}  // namespace rillflow::sparse
