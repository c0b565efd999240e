// Making, reading and assigning variables.
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

TensorType DeclaredType(const OpContext& context) {
  return {context.attr("dtype").as_type(), context.attr("shape").as_shape()};
}

void HandleShape(ShapeContext& context) {
  if (!context.attr("shared_name").as_string().empty()) {
    Throw(Code::kUnimplemented, "variables cannot be shared by name; share the handle instead");
  }
  ScalarOutputs(context);
  context.set_output_contents(0, {DeclaredType(context)});
}

void HandleCpu(KernelContext& context) {
  const std::string& name = context.attr("debug_name").as_string();
  context.set_output(
      0, Tensor::OfObject(DType::kResource, MakeRef<Variable>(name, DeclaredType(context))));
}

// At run time the variable checks its own use, here and in AssignShape.
void ReadShape(ShapeContext& context) {
  if (context.is_tracing())
    context.set_output_shape(0, VariableShape(context, context.output_dtype(0)));
}

void ReadCpu(KernelContext& context) {
  const Variable& variable = Variable::From(context.input(0));
  variable.RequireDType(context.output_dtype(0));
  context.set_output(0, variable.Read());
}

void AssignShape(ShapeContext& context) {
  if (!context.is_tracing()) return;
  MergeShapes(VariableShape(context, context.dtype(1)), context.shape(1),
              "the shapes of the variable and the value");
}

void AssignCpu(KernelContext& context) {
  Variable& variable = Variable::From(context.input(0));
  const Tensor& value = context.input(1);
  // Assign enforces the declared shape, which may be partial.
  if (!context.attrs().empty() && context.attr("validate_shape").as_bool() &&
      variable.is_initialized()) {
    MergeShapes(variable.Read().shape(), value.shape(),
                "with validate_shape, the shapes of the variable and the value");
  }
  variable.Assign(value);
}

// variable = combine(variable, value), in place where nothing else sees the buffer.
Kernel CombineWith(const char* combine) {
  return [combine](KernelContext& context) {
    Variable& variable = Variable::From(context.input(0));
    const Tensor& value = context.input(1);
    variable.RequireDType(value.dtype());
    variable.Rewrite([&](const Tensor& from, const Tensor& to) {
      RF_REQUIRE(from.shape() == value.shape(), "the value has shape ", value.shape(), ", but ",
                 variable.Describe(), " has shape ", from.shape());
      const Attrs none;
      const Tensor* operands[] = {&from, &value};
      KernelContext step(GetOp(combine), none, operands);
      step.results()[0] = to;
      step.Run();
      const Tensor& result = step.results()[0];
      if (result.data() != to.data())
        CopyElements(to.dtype(), result.data(), to.mutable_data(), to.size());
    });
  };
}

void IsInitializedCpu(KernelContext& context) {
  *context.output().mutable_data<bool>() = Variable::From(context.input(0)).is_initialized();
}

void VariableShapeShape(ShapeContext& context) {
  const Contents contents = context.contents(0);
  context.set_output_shape(0, {contents.size() == 1 ? contents[0].shape.rank() : kUnknownDim});
}

void VariableShapeCpu(KernelContext& context) {
  const Tensor value = Variable::From(context.input(0)).Read();
  context.set_output(0, Tensor::Ints(value.shape().dims(), context.output_dtype(0)));
}

OpDef& Reader(std::string_view signature) { return Op(signature).Traits(kStateful | kOnlyReads); }

OpDef& Writer(std::string_view signature) {
  return Op(signature).Traits(kStateful).Shape(AssignShape).NoGrad();
}

RF_OP_FAMILY(Variables) {
  Reader(
      "VarHandleOp(; dtype: type, shape: shape, container: string = '', shared_name: string = '', "
      "debug_name: string = '', allowed_devices: list(string) = []) -> resource: resource")
      .Shape(HandleShape)
      .Cpu(HandleCpu)
      .NoGrad();
  Reader("ReadVariableOp(resource: resource; dtype: type) -> value: dtype")
      .Shape(ReadShape)
      .Cpu(ReadCpu)
      .Grad(ForwardGradients);
  Reader("VarIsInitializedOp(resource: resource) -> is_initialized: bool")
      .Shape(ScalarOutputs)
      .Cpu(IsInitializedCpu)
      .NoGrad();
  Reader("VariableShape(input: resource; out_type: type = int32) -> output: out_type")
      .Types("out_type", kIndices)
      .Shape(VariableShapeShape)
      .Cpu(VariableShapeCpu)
      .NoGrad();
  // Reads here never copy.
  Reader("DisableCopyOnRead(resource: resource)")
      .Shape(ScalarOutputs)
      .Cpu([](KernelContext& context) { Variable::From(context.input(0)); })
      .NoGrad();
  Writer("AssignVariableOp(resource: resource, value: dtype; validate_shape: bool = false)")
      .Cpu(AssignCpu);
  Writer("AssignAddVariableOp(resource: resource, value: dtype)")
      .Types("dtype", kNumeric)
      .Cpu(CombineWith("AddV2"));
  Writer("AssignSubVariableOp(resource: resource, value: dtype)")
      .Types("dtype", kNumeric)
      .Cpu(CombineWith("Sub"));
}

}  // namespace
}  // namespace rillflow
