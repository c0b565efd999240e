#include "tensorflow/core/cuda/programs/program.h"

#include <algorithm>

#include "tensorflow/core/cuda/programs/launch.h"
#include "tensorflow/core/cuda/programs/program_launch.h"
#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula_of_loop.h"

namespace rillflow::cuda {
namespace {

// Integer division raises an error for a divisor of zero, and a power for a negative exponent.
bool MayFail(Formula formula, const ShapeContext& context) {
  if (formula < Formula::kFloorDiv || formula > Formula::kPow) return false;
  if (!kIntegers.contains(context.dtype(0))) return false;
  const Tensor* divisor = context.constant(1);
  return formula == Formula::kPow || !divisor || HomeOf(*divisor) || divisor->size() != 1 ||
         divisor->IntAt(0) == 0;
}

}  // namespace

int Program::Input(DType dtype) {
  inputs_.push_back(dtypes_.size());
  return Define(dtype, StrCat("operand", inputs_.size() - 1, ".lanes[lane]"));
}

int Program::Define(DType dtype, const std::string& expression) {
  statements_ +=
      StrCat("      const ", TypeName(dtype), " v", dtypes_.size(), " = ", expression, ";\n");
  dtypes_.push_back(dtype);
  return dtypes_.size() - 1;
}

int Program::Apply(Formula formula, DType result, std::span<const int> operands) {
  return Define(result, StrCat("Evaluate<Formula{", static_cast<int>(formula), "}, ",
                               TypeName(result), ">(v", StrJoin(operands, ", v"), ")"));
}

int Program::Cast(int value, DType dtype) {
  if (dtypes_[value] == dtype) return value;
  return Define(dtype, StrCat("Convert<", TypeName(dtype), ">(v", value, ")"));
}

void Program::Run(IntSpan box, std::vector<Operand> operands) const {
  if (std::ranges::count(box, 0) == 0) ProgramLaunch(*this, box, std::move(operands)).Queue();
}

void Program::Run(std::span<const Tensor> tensors) const {
  const Dims& box = tensors.back().shape().dims();
  std::vector<Operand> operands;
  operands.reserve(tensors.size());
  for (const Tensor& tensor : tensors) operands.push_back(Operand::Whole(tensor, box.size()));
  Run(box, std::move(operands));
}

std::optional<Elementwise> Elementwise::Of(const ShapeContext& context) {
  if (!context.op().find_loop || context.num_inputs() == 0) return std::nullopt;
  const DType dtype = context.dtype(context.num_inputs() - 1), result = context.output_dtype(0);
  if (!kComputed.contains(dtype) || !kComputed.contains(result)) return std::nullopt;
  LoopStep step = context.op().find_loop(context);
  if (!step.loop) return std::nullopt;
  if (context.op().name == "Cast") return Elementwise{.result = result};
  const std::optional<Formula> formula = FormulaOfLoop(step.loop, dtype);
  if (!formula || MayFail(*formula, context)) return std::nullopt;
  return Elementwise{formula, result, std::move(step.parameter)};
}

int Elementwise::AddTo(Program& program, std::span<const int> operands) const {
  return formula ? program.Apply(*formula, result, operands) : program.Cast(operands[0], result);
}

}  // namespace rillflow::cuda
