#include "tensorflow/core/ops/math/formula_op.h"

#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"

namespace rillflow {

OpDef& FormulaOp(std::string_view signature, Formula formula, DTypeSet types,
                 std::string_view parameter) {
  const auto find_loop = [formula, parameter](const ShapeContext& context) {
    const DType dtype = context.dtype(context.num_inputs() - 1);
    LoopStep step{FormulaLoop(formula, dtype)};
    if (!parameter.empty()) {
      step.parameter = Tensor::Scalar(dtype, context.attr(parameter).as_float());
    }
    return step;
  };
  const auto kernel = [formula, parameter](KernelContext& context) {
    const int count = context.num_inputs();
    const DType dtype = context.dtype(count - 1);
    const Loop loop = FormulaLoop(formula, dtype);
    const Tensor* inputs[3];
    for (int i = 0; i < count; ++i) inputs[i] = &context.input(i);
    if (parameter.empty()) {
      return RunLoop(loop, std::span(inputs, count), context.output(), Cost(formula));
    }
    const Tensor number = Tensor::Scalar(dtype, context.attr(parameter).as_float());
    inputs[count] = &number;
    RunLoop(loop, std::span(inputs, count + 1), context.output(), Cost(formula));
  };
  OpDef& op = Op(signature).Shape(BroadcastInputs).Cpu(kernel).Fusible(find_loop);
  return op.FindAttr("T") < 0 ? op : op.Types("T", types);
}

OpDef& UnaryOp(std::string_view name, Formula formula, DTypeSet types) {
  return FormulaOp(Intern(StrCat(name, "(x: T) -> y: T")), formula, types);
}

OpDef& BinaryOp(std::string_view name, Formula formula, DTypeSet types) {
  return FormulaOp(Intern(StrCat(name, "(x: T, y: T) -> z: T")), formula, types);
}

void GradFromInput(OpDef& op, UnaryRule rule) {
  op.Grad([rule](GradContext& context) { context.set(0, rule(context.grad(), context.input(0))); },
          SaveInput(0));
}

void GradFromOutput(OpDef& op, UnaryRule rule) {
  op.Grad([rule](GradContext& context) { context.set(0, rule(context.grad(), context.output())); },
          SaveOutput(0));
}

void SetBroadcastGrad(GradContext& context, int i, FunctionRef<Value()> make) {
  if (context.needs(i)) context.set(i, context.Unbroadcast(i, make()));
}

Value Compare(std::string_view op, const Value& x, double y) {
  return Call(op, {x, Scalar(x.dtype(), y)});
}

Value Where(const Value& condition, const Value& x, double otherwise) {
  return Call("SelectV2", {condition, x, Scalar(x.dtype(), otherwise)});
}

Value Where(const Value& condition, double x, const Value& otherwise) {
  return Call("SelectV2", {condition, Scalar(otherwise.dtype(), x), otherwise});
}

}  // namespace rillflow
