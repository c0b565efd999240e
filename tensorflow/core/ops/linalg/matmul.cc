// Matrix products. MatMul transposes its operands, while the batched ops take their adjoints.
#include "tensorflow/core/kernels/cpu/gemm/matmul.h"

#include "tensorflow/core/ops/linalg/batches.h"
#include "tensorflow/core/ops/linalg/batching.h"
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

// Whether each operand is transposed.
struct Flips {
  bool a, b;
};

Flips Transposes(const OpContext& context) {
  return {context.attr("transpose_a").as_bool(), context.attr("transpose_b").as_bool()};
}

Flips Adjoints(const OpContext& context) {
  return {context.attr("adj_x").as_bool(), context.attr("adj_y").as_bool()};
}

// The shape of one matrix of the product.
Shape ProductShape(const ShapeContext& context, Flips flips) {
  const Shape &a = context.shape(0), &b = context.shape(1);
  const int64_t columns = a.dim(flips.a ? -2 : -1), rows = b.dim(flips.b ? -1 : -2);
  RF_REQUIRE(Compatible(columns, rows), "Matrix size-incompatible: In[0]: ", a, ", In[1]: ", b,
             ". The first operand", flips.a ? ", transposed," : "", " has ", columns,
             " columns but the second", flips.b ? ", transposed," : "", " has ", rows, " rows");
  return {a.dim(flips.a ? -1 : -2), b.dim(flips.b ? -2 : -1)};
}

void MatMulShape(ShapeContext& context) {
  for (int i : {0, 1}) {
    if (context.shape(i).rank() != 2) WithRank(context.shape(i), 2, i == 0 ? "a" : "b");
  }
  context.set_output_shape(0, ProductShape(context, Transposes(context)));
}

template <bool kBroadcasts>
void BatchMatMulShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 2, "x");
  RequireMinRank(context.shape(1), 2, "y");
  const Shape x = context.shape(0).Slice(0, -2), y = context.shape(1).Slice(0, -2);
  const Shape batch = kBroadcasts ? BroadcastShapes(x, y) : MergeShapes(x, y, "the batch shapes");
  context.set_output_shape(0, Concatenate(batch, ProductShape(context, Adjoints(context))));
}

void Multiply(KernelContext& context, Flips flips, bool conjugates) {
  const auto multiply = [&](const Tensor& a, const Tensor& b, const Tensor& product) {
    MatMul({a, flips.a, flips.a && conjugates}, {b, flips.b, flips.b && conjugates}, product);
  };
  const Tensor &a = context.input(0), &b = context.input(1);
  const DType dtype = ComputeDType(context.output_dtype(0));
  const DType given = context.output_dtype(0);
  if (a.dtype() == given && b.dtype() == given && (given == dtype || given == DType::kInt32)) {
    return multiply(a, b, context.output());
  }
  const StagedOutput output(context, 0);
  // An operand of BatchMatMulV3 may differ in dtype from the product.
  multiply(nested::Converted(a, dtype), nested::Converted(b, dtype), output.tensor());
  output.Finish();
}

void MatMulCpu(KernelContext& context) { Multiply(context, Transposes(context), false); }
void BatchMatMulCpu(KernelContext& context) { Multiply(context, Adjoints(context), true); }

// The gradient for operand i, before any unbroadcasting. `other` is the other operand.
using ProductOp = Value (*)(const Value&, const Value&, Flips);
Value OperandGradient(ProductOp product, int i, const Value& other, const Value& grad,
                      Flips flips) {
  if (i == 0) {
    return flips.a ? product(other, grad, {flips.b, true})
                   : product(grad, other, {false, !flips.b});
  }
  return flips.b ? product(grad, other, {true, flips.a}) : product(other, grad, {!flips.a, false});
}

Value TransposedProduct(const Value& a, const Value& b, Flips flips) {
  static const OpDef& op = GetOp("MatMul");
  return Apply(op, {a, b}, {{"transpose_a", flips.a}, {"transpose_b", flips.b}})[0];
}

Value AdjointProduct(const Value& x, const Value& y, Flips flips) {
  static const OpDef& op = GetOp("BatchMatMulV2");
  return Apply(op, {x, y}, {{"adj_x", flips.a}, {"adj_y", flips.b}})[0];
}

void MatMulGrad(GradContext& context) {
  const Flips flips = Transposes(context);
  for (int i : {0, 1}) {
    if (!context.needs(i)) continue;
    context.set(i, OperandGradient(TransposedProduct, i, Conj(context.input(1 - i)), context.grad(),
                                   flips));
  }
}

// Stacks a batch's matrices into one, if its width is known. Otherwise the result is absent.
Value StackRows(const Value& x) {
  const int64_t width = x.shape().dim(-1);
  return width > 0 ? Reshape(x, Ints({-1, width}, DType::kInt64)) : Value();
}

void BatchMatMulGrad(GradContext& context) {
  const Flips flips = Adjoints(context);
  for (int i : {0, 1}) {
    if (!context.needs(i)) continue;
    const Shape &shape = context.input_shape(i), &other_shape = context.input_shape(1 - i);
    Value grad = context.grad(), other = Cast(context.input(1 - i), grad.dtype());
    bool may_be_broadcast = other_shape.rank() != 2 &&
                            !AreKnownEqual(shape.Slice(0, -2), context.output_shape().Slice(0, -2));
    if (i == 1 && may_be_broadcast && shape.rank() == 2 && !flips.a) {
      // Shared weights: one deep product sums over the batch as well.
      if (const Value inputs = StackRows(other), grads = StackRows(grad); inputs && grads) {
        other = inputs, grad = grads;
        may_be_broadcast = false;
      }
    }
    Value gradient = OperandGradient(AdjointProduct, i, other, grad, flips);
    if (may_be_broadcast) gradient = SumToShape(gradient, context.ShapeOfInput(i));
    context.set(i, Cast(gradient, context.input_dtype(i)));
  }
}

// grad_a and the like only mark the products of a backward pass, for accelerators that lower their
// precision. They cannot change a result here.
OpDef& BatchMatMulOp(std::string_view head, std::string_view output_type) {
  return Op(StrCat(head,
                   "adj_x: bool = false, adj_y: bool = false, grad_x: bool = false, "
                   "grad_y: bool = false) -> output: ",
                   output_type))
      .Types(output_type, kNumeric)
      .Cpu(BatchMatMulCpu)
      .Grad(BatchMatMulGrad, kSaveInputs)
      .Batch(BatchMatrixBatches);
}

RF_OP_FAMILY(MatrixProducts) {
  Op("MatMul(a: T, b: T; transpose_a: bool = false, transpose_b: bool = false, "
     "grad_a: bool = false, grad_b: bool = false) -> product: T")
      .Types("T", kNumeric)
      .Shape(MatMulShape)
      .Cpu(MatMulCpu)
      .Grad(MatMulGrad, kSaveInputs)
      .Batch(BatchMatMul);
  BatchMatMulOp("BatchMatMul(x: T, y: T; ", "T").Shape(BatchMatMulShape<false>);
  BatchMatMulOp("BatchMatMulV2(x: T, y: T; ", "T").Shape(BatchMatMulShape<true>);
  BatchMatMulOp("BatchMatMulV3(x: Ta, y: Tb; Tout: type, ", "Tout")
      .Types("Ta", kNumeric)
      .Types("Tb", kNumeric)
      .Shape(BatchMatMulShape<true>);
}

}  // namespace
}  // namespace rillflow
