#include "tensorflow/core/compiler/loops/small_steps.h"

#include <algorithm>

#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {
namespace {

using Step = SmallProgram::Step;

bool UseLoop(SmallProgram& program, Step& step, int result) {
  const LoopStep loop = ElementwiseLoop(*step.node);
  step.count = program.cells[result].size();
  if (!loop.loop || !std::ranges::all_of(step.inputs, [&](int cell) {
        return program.cells[cell].size() == 1 || program.cells[cell].size() == step.count;
      })) {
    return false;
  }
  if (loop.parameter) step.inputs.push_back(program.AddConstant(loop.parameter));
  step.kind = Step::kLoop;
  step.loop = loop.loop;
  // Whole vectors are faster. Integers could fail on the padding.
  const DType dtype = program.cells[step.inputs.back()].dtype;
  if (kFullFloats.contains(dtype)) step.count = WholeVectors(step.count, dtype);
  for (int i = 0; i < step.inputs.size(); ++i) {
    step.scalars |= (program.cells[step.inputs[i]].size() == 1) << i;
  }
  return true;
}

bool UseReduction(const SmallProgram& program, Step& step, int result) {
  static constexpr std::pair<std::string_view, Reducer> kReducers[] = {
      {"Sum", Reducer::kSum}, {"Mean", Reducer::kMean}, {"Max", Reducer::kMax},
      {"Any", Reducer::kMax}, {"Min", Reducer::kMin},   {"All", Reducer::kMin}};
  const auto entry = std::ranges::find(kReducers, step.node->op->name,
                                       &std::pair<std::string_view, Reducer>::first);
  if (entry == std::end(kReducers)) return false;
  const SmallProgram::Cell& input = program.cells[step.inputs[0]];
  const Tensor& axes = program.cells[step.inputs[1]].constant;
  if (!axes || input.is_outside || !(kFullFloats | kIndices | DType::kBool).contains(input.dtype)) {
    return false;
  }
  step.count = program.cells[result].size();
  step.length = input.size() / step.count;
  // Only rows are reduced, so the axes must be the last.
  for (int64_t axis : axes.ToInts()) {
    const Shape from_here = input.shape.Slice(CanonicalAxis(axis, input.shape.rank()));
    if (from_here.num_elements() > step.length) return false;
  }
  step.reduction = FindReductionKernel(entry->second, input.dtype);
  if (step.length == 1 || step.reduction.partial_size != DTypeSize(input.dtype)) return false;
  step.kind = Step::kReduction;
  step.reducer = entry->second;
  return true;
}

// Each sum is in the order of its terms, which a product of this size need not keep in eager mode.
bool UseProduct(const SmallProgram& program, Step& step, int result) {
  const SmallProgram::Cell &a = program.cells[step.inputs[0]], &c = program.cells[result];
  if (!IsOp(step.node, "MatMul") || c.dtype != DType::kFloat32 || a.is_outside ||
      program.cells[step.inputs[1]].is_outside || !machine_code::IsAvailable()) {
    return false;
  }
  step.length = a.size() / c.shape[0];
  if (c.size() * step.length > kMostSmallMultiplications) return false;
  step.kind = Step::kProduct;
  return true;
}

// An op that only moves elements shows where they go when it is run on their numbers. Returns none
// if it fails, as its kernel will if the loop gets there.
std::vector<Dims> MoveNumbers(const SmallProgram& program, const Step& step) {
  const OpDef& op = *step.node->op;
  const int type_attr = op.outputs[0].type_attr;
  if (!(op.has(kRearranges) || op.has(kView)) || type_attr < 0) return {};
  const Dims counts = op.InputCounts(step.node->attrs, step.inputs.size());
  std::vector<Tensor> inputs;
  for (int argument = 0; argument < counts.size(); ++argument) {
    const bool is_data = op.inputs[argument].type_attr == type_attr;
    for (int i = 0; i < counts[argument]; ++i) {
      const int index = step.inputs[inputs.size()];
      const SmallProgram::Cell& cell = program.cells[index];
      if (is_data ? cell.is_outside : !cell.constant) return {};
      Dims numbers;
      for (int k = 0; is_data && k < cell.size(); ++k) {
        numbers.push_back(1 + index * kMostSmallElements + k);
      }
      inputs.push_back(is_data ? Tensor::Ints(numbers, DType::kInt64).Reshaped(cell.shape)
                               : cell.constant);
    }
  }
  std::vector<const Tensor*> pointers;
  for (const Tensor& input : inputs) pointers.push_back(&input);
  const Attrs attrs = Attrs(step.node->attrs).Remove(op.attrs[type_attr].name);
  std::vector<Dims> results;
  try {
    KernelContext kernel(op, attrs, pointers);
    kernel.Run();
    for (const Tensor& output : kernel.results()) results.push_back(output.ToInts());
  } catch (const Error&) {
    return {};
  }
  return results;
}

void UseMoves(const SmallProgram& program, Step& step) {
  if (step.node->op->has(kView) &&
      program.cells[step.inputs[0]].dtype != step.node->outputs[0].dtype) {
    return;
  }
  const std::vector<Dims> numbers = MoveNumbers(program, step);
  auto has_filling = [](const Dims& each) { return std::ranges::count(each, 0) > 0; };
  if (numbers.empty() || std::ranges::any_of(numbers, has_filling)) return;
  step.kind = Step::kMoves;
  for (int i = 0; i < numbers.size(); ++i) {
    for (int k = 0; k < numbers[i].size(); ++k) {
      const int cell = (numbers[i][k] - 1) / kMostSmallElements;
      const int element = (numbers[i][k] - 1) % kMostSmallElements;
      if (k > 0 && element > 0 && numbers[i][k] == numbers[i][k - 1] + 1) {
        ++step.moves.back().count;
      } else {
        step.moves.push_back({{cell, element}, {step.outputs[i], k}, 1});
      }
    }
  }
}

}  // namespace

Step DescribeStep(SmallProgram& program, const Node& node, std::vector<int> inputs,
                  std::span<const int> outputs) {
  Step step{Step::kKernel, &node, std::move(inputs), {outputs.begin(), outputs.end()}};
  if (!UseLoop(program, step, outputs[0]) && !UseReduction(program, step, outputs[0]) &&
      !UseProduct(program, step, outputs[0])) {
    UseMoves(program, step);
  }
  return step;
}

}  // namespace rillflow::loops
