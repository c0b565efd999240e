// Elementwise ops, and those that write a pattern. Each is one program.
#include "tensorflow/core/cuda/ops/elementwise.h"

#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/programs/launch.h"
#include "tensorflow/core/cuda/programs/program.h"
#include "tensorflow/core/ops/window/window.h"

namespace rillflow::cuda {
namespace {

void RunElementwise(const Elementwise& op, SmallVector<Tensor, 4> tensors, const Tensor& output) {
  if (op.parameter) tensors.push_back(op.parameter);
  Program program;
  SmallVector<int, 3> operands;
  for (const Tensor& tensor : tensors) operands.push_back(program.Input(tensor.dtype()));
  program.Output(op.AddTo(program, operands));
  tensors.push_back(output);
  program.Run(tensors);
}

// The tensor with axes of size one after its own, up to `rank`.
Tensor Leading(const Tensor& tensor, int rank) {
  Dims dims = tensor.shape().dims();
  dims.resize(rank, 1);
  return tensor.Reshaped(dims);
}

bool CastGpu(KernelContext& context) {
  if (context.dtype(0) != context.output_dtype(0)) return ElementwiseGpu(context);
  context.set_output(0, context.input(0));
  return true;
}

bool BiasAddGpu(KernelContext& context) {
  const Tensor& value = context.input(0);
  if (!kReal.contains(value.dtype())) return false;
  const Tensor bias = Leading(context.input(1), IsChannelsFirst(context) ? value.rank() - 1 : 1);
  RunElementwise({Formula::kAdd, value.dtype()}, {value, bias}, context.output());
  return true;
}

bool SelectGpu(KernelContext& context) {
  if (!kComputed.contains(context.dtype(1))) return false;
  const Tensor condition = Leading(context.input(0), context.input(1).rank());
  RunElementwise({Formula::kSelect, context.dtype(1)},
                 {condition, context.input(1), context.input(2)}, context.output());
  return true;
}

// From left to right, and halves in float32, as on the CPU.
bool AddNGpu(KernelContext& context) {
  const DType dtype = context.dtype(0), wide = kHalves.contains(dtype) ? DType::kFloat32 : dtype;
  if (!kReal.contains(dtype)) return false;
  Tensor sum = context.input(0);
  for (int next = 1; next < context.num_inputs();) {
    Program program;
    std::vector<Tensor> tensors = {sum};
    int value = program.Cast(program.Input(sum.dtype()), wide);
    for (; next < context.num_inputs() && tensors.size() < Program::kMostOperands - 1; ++next) {
      tensors.push_back(context.input(next));
      value = program.Apply(Formula::kAdd, wide, {value, program.Cast(program.Input(dtype), wide)});
    }
    sum = NewTensor(next < context.num_inputs() ? wide : dtype, sum.shape());
    program.Output(program.Cast(value, sum.dtype()));
    tensors.push_back(sum);
    program.Run(tensors);
  }
  context.set_output(0, sum);
  return true;
}

bool RangeGpu(KernelContext& context) {
  const Tensor& output = context.output();
  const DType dtype = output.dtype(), wide = kHalves.contains(dtype) ? DType::kFloat32 : dtype;
  Program program;
  const int start = program.Cast(program.Input(dtype), wide);
  const int delta = program.Cast(program.Input(dtype), wide);
  const int position = program.Cast(program.Input(DType::kInt64), wide);
  const int distance = program.Apply(Formula::kMul, wide, {position, delta});
  program.Output(program.Cast(program.Apply(Formula::kAdd, wide, {start, distance}), dtype));
  program.Run(output.shape().dims(), {Operand::Whole(context.input(0), 1),
                                      Operand::Whole(context.input(2), 1),
                                      {Tensor(), {0, {1}}},
                                      Operand::Whole(output, 1)});
  return true;
}

bool OneHotGpu(KernelContext& context) {
  if (!kComputed.contains(context.dtype(2))) return false;
  const Tensor &indices = context.input(0), &output = context.output();
  const int given = context.attr("axis").as_int(), rank = output.rank();
  const int axis = given < 0 ? indices.rank() : given;
  Dims spread = indices.shape().dims();
  spread.insert(axis, 1);
  Layout position{0, Dims(rank, 0)};
  position.strides[axis] = 1;
  Program program;
  const int index = program.Cast(program.Input(indices.dtype()), DType::kInt64);
  const int is_on =
      program.Apply(Formula::kEqual, DType::kBool, {index, program.Input(DType::kInt64)});
  const int on = program.Input(output.dtype()), off = program.Input(output.dtype());
  program.Output(program.Apply(Formula::kSelect, output.dtype(), {is_on, on, off}));
  program.Run(output.shape().dims(), {Operand::Whole(indices.Reshaped(spread), rank),
                                      {Tensor(), position},
                                      Operand::Whole(context.input(2), rank),
                                      Operand::Whole(context.input(3), rank),
                                      Operand::Whole(output, rank)});
  return true;
}

RF_GPU_OPS(Elementwise) {
  GpuOp("Cast", CastGpu);
  GpuOp("BiasAdd", BiasAddGpu);
  GpuOp("Select", SelectGpu);
  GpuOp("AddN", AddNGpu);
  GpuOp("Range", RangeGpu).HostInputs({0, 1, 2});
  GpuOp("OneHot", OneHotGpu).HostInputs({1});
}

}  // namespace

bool ElementwiseGpu(KernelContext& context) {
  const std::optional<Elementwise> op = Elementwise::Of(context);
  if (!op) return false;
  SmallVector<Tensor, 4> inputs;
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  RunElementwise(*op, std::move(inputs), context.output());
  return true;
}

}  // namespace rillflow::cuda
