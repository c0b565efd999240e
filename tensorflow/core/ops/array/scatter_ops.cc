// Ops that write into a tensor or a variable at given indices.
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/kernels/cpu/movement/positions.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/ops/nested/run_kernel.h"

namespace rillflow {
namespace {

// How an update meets the value in its place.
struct Combiner {
  Loop LoopFor(DType dtype) const {
    if (!formula) return nullptr;
    const Loop loop = FormulaLoop(dtype == DType::kBool ? Formula::kLogicalOr : *formula, dtype);
    if (!loop) Throw(Code::kUnimplemented, "the dtype ", dtype, " is not supported");
    return loop;
  }

  // The end of the scatter ops' names.
  std::string_view name;
  // None to overwrite.
  std::optional<Formula> formula;
  DTypeSet dtypes;
};
constexpr Combiner kUpdate{"Update", std::nullopt, kAllDTypes};
constexpr Combiner kAdd{"Add", Formula::kAdd, kNumeric | DType::kBool};
constexpr Combiner kSub{"Sub", Formula::kSub, kNumeric};
constexpr Combiner kMul{"Mul", Formula::kMul, kNumeric};
constexpr Combiner kDiv{"Div", Formula::kDiv, kNumeric};
constexpr Combiner kMin{"Min", Formula::kMinimum, kReal};
constexpr Combiner kMax{"Max", Formula::kMaximum, kReal};

void CheckUpdates(const Shape& target, const Shape& indices, const Shape& updates,
                  const Shape& expected) {
  RF_REQUIRE(
      Compatible(updates, expected) || (indices.num_elements() == 0 && updates.num_elements() == 0),
      "updates must have shape ", expected, " for indices of shape ", indices, " into the shape ",
      target, ", but has shape ", updates);
}

void CheckAtCoordinates(const ShapeContext& context, const Shape& target, const Shape& indices,
                        const Shape& updates) {
  BadIndicesPolicy(context);
  CheckUpdates(target, indices, updates, ShapeAtCoordinates(target, indices));
}

void ScatterAtCoordinates(const KernelContext& context, const Combiner& combiner,
                          const Tensor& indices, const Tensor& updates, const Tensor& target) {
  if (updates.size() == 0) return;
  const Shape& shape = target.shape();
  ScatterRows(updates, RowNumbersOfCoordinates(indices, shape, BadIndicesPolicy(context)),
              combiner.LoopFor(target.dtype()), shape.Slice(0, indices.dim(-1)).num_elements(),
              target);
}

// Applies an op that takes coordinates, under the policy of the one being differentiated.
Value WithPolicy(const GradContext& context, std::string_view op, ValueSpan inputs) {
  return Call(op, inputs, CopyAttrs(context, {"bad_indices_policy"}));
}

// Of updates to one place, only the last reaches the output. Scattering their numbers finds it.
void UpdateGrad(GradContext& context) {
  const Value grad = context.grad(), indices = WidenIndices(context.input(1));
  const Value updates_shape = context.ShapeOfInput(2, kSizeType);
  if (context.needs(0)) {
    context.set(0, WithPolicy(context, "TensorScatterUpdate",
                              {grad, indices, Zeros(grad.dtype(), updates_shape)}));
  }
  if (!context.needs(2)) return;
  const Value places = Head(context.ShapeOfInput(0, kSizeType), SizeOf(indices, -1));
  const Value numbers = Numbered(Head(ShapeOf(indices, kSizeType), Int(-1)));
  const Value writers = WithPolicy(context, "TensorScatterUpdate",
                                   {Call("Fill", {places, Int(-1, kSizeType)}), indices, numbers});
  context.set(
      2, Reshape(Call("UnsortedSegmentSum", {grad, writers, CountOf(numbers)}), updates_shape));
}

GradFunction SumGrad(bool subtracts) {
  return [subtracts](GradContext& context) {
    context.set(0, context.raw_grad());
    if (!context.needs(2)) return;
    const Value gathered = WithPolicy(context, "GatherNd", {context.grad(), context.input(1)});
    context.set(2, subtracts ? -gathered : gathered);
  };
}

// The values that tie for an extreme share its gradient equally.
void ExtremeGrad(GradContext& context) {
  const Value &output = context.output(), &indices = context.input(1);
  auto gather = [&](const Value& x) { return WithPolicy(context, "GatherNd", {x, indices}); };
  auto ties = [](const Value& x, const Value& y) { return Cast(Call("Equal", {x, y}), x.dtype()); };
  const Value in_tensor = ties(context.input(0), output);
  const Value in_updates = ties(context.input(2), gather(output));
  const Value count = WithPolicy(context, "TensorScatterAdd", {in_tensor, indices, in_updates});
  const Value share = Call("DivNoNan", {context.grad(), count});
  if (context.needs(0)) context.set(0, share * in_tensor);
  if (context.needs(2)) context.set(2, gather(share) * in_updates);
}

OpDef& TensorScatterOp(const Combiner& combiner) {
  return Op(StrCat("TensorScatter", combiner.name,
                   "(tensor: T, indices: Tindices, updates: T; bad_indices_policy: string = '')"
                   " -> output: T"))
      .Types("T", combiner.dtypes)
      .Types("Tindices", kIndices)
      .Shape([](ShapeContext& context) {
        CheckAtCoordinates(context, context.shape(0), context.shape(1), context.shape(2));
        SameShapeAsInput(context);
      })
      .Cpu([&combiner](KernelContext& context) {
        const Tensor &input = context.input(0), &output = context.output();
        CopyElements(input.dtype(), input.data(), output.mutable_data(), input.size());
        ScatterAtCoordinates(context, combiner, context.input(1), context.input(2), output);
      });
}

// `check` runs on the declared shape, and again on that of the variable's value.
OpDef& VariableUpdateOp(std::string_view signature,
                        void (*check)(const ShapeContext&, const Shape& target),
                        void (*write)(const KernelContext&, const Combiner&, const Tensor& target),
                        const Combiner& combiner) {
  return Op(signature)
      .Types("Tindices", kIndices)
      .Traits(kStateful)
      .Shape([check](ShapeContext& context) {
        check(context, VariableShape(context, context.dtype(2)));
      })
      .Cpu([check, write, &combiner](KernelContext& context) {
        Variable::From(context.input(0)).Update([&](const Tensor& target) {
          check(context, target.shape());
          write(context, combiner, target);
        });
      })
      .NoGrad();
}

void CheckVariableRows(const ShapeContext& context, const Shape& target) {
  RequireMinRank(target, 1, "the variable");
  if (context.shape(2).is_scalar()) return;
  CheckUpdates(target, context.shape(1), context.shape(2),
               Concatenate(context.shape(1), target.Slice(1)));
}

void WriteVariableRows(const KernelContext& context, const Combiner& combiner,
                       const Tensor& target) {
  const Tensor& updates = context.input(2);
  RF_REQUIRE(&combiner != &kDiv || !kIntegers.contains(updates.dtype()) ||
                 NonzeroCoordinates(updates).dim(0) == updates.size(),
             "Integer division by zero");
  ScatterRows(updates, RowNumbers(context.input(1), target.dim(0)),
              combiner.LoopFor(target.dtype()), target.dim(0), target);
}

// For a variable, a vector of indices lists rows rather than the coordinates of one place.
Shape AsCoordinates(const Shape& indices) {
  return indices.rank() == 1 ? Shape{indices[0], 1} : indices;
}

void CheckVariableCoordinates(const ShapeContext& context, const Shape& target) {
  CheckAtCoordinates(context, target, AsCoordinates(context.shape(1)), context.shape(2));
}

void WriteVariableCoordinates(const KernelContext& context, const Combiner& combiner,
                              const Tensor& target) {
  ScatterAtCoordinates(context, combiner,
                       context.input(1).Reshaped(AsCoordinates(context.shape(1))), context.input(2),
                       target);
}

}  // namespace

RF_OP_FAMILY(ScatterOps) {
  Op("ScatterNd(indices: Tindices, updates: T, shape: Tindices; bad_indices_policy: string = '')"
     " -> output: T")
      .Types("T", kAdd.dtypes)
      .Types("Tindices", kIndices | DType::kInt16)
      .Shape([](ShapeContext& context) {
        context.set_output_shape(0, context.ShapeInput(2));
        CheckAtCoordinates(context, context.output_shape(0), context.shape(0), context.shape(1));
      })
      .Cpu([](KernelContext& context) {
        // A place may get many updates, whose sum would stall in half precision.
        const Tensor& output = context.output();
        const Tensor sums = nested::StandIn(
            output, kHalves.contains(output.dtype()) ? DType::kFloat32 : output.dtype());
        FillZeros(sums);
        ScatterAtCoordinates(context, kAdd, context.input(0),
                             nested::Converted(context.input(1), sums.dtype()), sums);
        nested::ConvertInto(sums, output);
      })
      .Grad(
          [](GradContext& context) {
            context.set(1, WithPolicy(context, "GatherNd", {context.grad(), context.input(0)}));
          },
          SaveInput(0))
      .Batch(BatchScatterNd);

  TensorScatterOp(kUpdate)
      .Types("Tindices", kIndices | DType::kInt16 | DType::kUInt16)
      .Grad(UpdateGrad, SaveInput(1));
  TensorScatterOp(kAdd).Grad(SumGrad(/*subtracts=*/false), SaveInput(1));
  TensorScatterOp(kSub).Grad(SumGrad(/*subtracts=*/true), SaveInput(1));
  TensorScatterOp(kMin).Grad(ExtremeGrad, kSaveInputs | kSaveOutputs);
  TensorScatterOp(kMax).Grad(ExtremeGrad, kSaveInputs | kSaveOutputs);

  for (const Combiner* combiner : {&kUpdate, &kAdd, &kSub, &kMul, &kDiv, &kMin, &kMax}) {
    VariableUpdateOp(StrCat("ResourceScatter", combiner->name,
                            "(resource: resource, indices: Tindices, updates: dtype)"),
                     CheckVariableRows, WriteVariableRows, *combiner)
        .Types("dtype", combiner->dtypes);
  }
  // An update always holds the variable's lock, whatever use_locking says.
  for (const Combiner* combiner : {&kUpdate, &kAdd, &kSub, &kMin, &kMax}) {
    VariableUpdateOp(StrCat("ResourceScatterNd", combiner->name,
                            "(ref: resource, indices: Tindices, updates: T;"
                            " use_locking: bool = true, bad_indices_policy: string = '')"),
                     CheckVariableCoordinates, WriteVariableCoordinates, *combiner)
        .Types("T", combiner->dtypes);
  }
}

}  // namespace rillflow
