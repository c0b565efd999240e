#include "tensorflow/core/compiler/loops/small_program.h"

#include <algorithm>

#include "tensorflow/core/compiler/loops/small_code.h"
#include "tensorflow/core/compiler/loops/small_steps.h"
#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {
namespace {

using Step = SmallProgram::Step;

bool IsSmall(const TensorType& type) {
  return IsStatic(type.dtype, type.shape) && type.shape.num_elements() > 0 &&
         type.shape.num_elements() <= kMostSmallElements;
}

// Gives every value a cell, and returns a step for each node.
std::vector<Step> DescribeSteps(SmallProgram& program) {
  std::unordered_map<ValueId, int> cells;
  for (Output input : program.function->inputs()) cells[input.id()] = program.AddCell(input.info());
  std::vector<Step> steps;
  for (const Node* node : program.function->nodes()) {
    if (node->inputs.empty()) {
      cells[node->first_id] = program.AddConstant(*node->outputs[0].constant());
      continue;
    }
    std::vector<int> inputs, outputs;
    for (Output input : node->inputs) inputs.push_back(cells.at(input.id()));
    for (int i = 0; i < node->outputs.size(); ++i) {
      outputs.push_back(cells[node->first_id + i] = program.AddCell(node->outputs[i]));
    }
    steps.push_back(DescribeStep(program, *node, std::move(inputs), outputs));
  }
  for (Output output : program.function->outputs())
    program.outputs.push_back(cells.at(output.id()));
  return steps;
}

// Joins the steps that have machine code, for as long as no other needs one of their results, and
// puts in the check of the condition.
class Sequencer {
 public:
  Sequencer(SmallProgram& program, std::span<const Step> steps)
      : program_(program),
        uses_(program.cells.size()),
        is_open_(uses_.size()),
        is_unmade_(uses_.size()),
        needs_check_(program.form.has_condition) {
    for (int cell : program.outputs) ++uses_[cell];
    for (const Step& step : steps) {
      for (int cell : step.inputs) ++uses_[cell];
      for (int cell : step.outputs) is_unmade_[cell] = true;
    }
  }

  void Add(const Step& step) {
    if (HasCode(step)) {
      open_.push_back(step);
      is_open_[step.outputs[0]] = true;
    } else {
      if (std::ranges::any_of(step.inputs, [&](int cell) { return is_open_[cell]; })) Close();
      // A turn may be begun before its condition is looked at, but must not raise an error then.
      const bool may_fail =
          step.kind == Step::kKernel ||
          (step.kind == Step::kLoop && kIntegers.contains(program_.cells[step.inputs[0]].dtype));
      if (may_fail && !is_unmade_[program_.outputs.back()]) Check();
      program_.steps.push_back(
          step.kind == Step::kProduct ? JoinSteps(program_, {&step, 1}, step.outputs) : step);
    }
    for (int cell : step.outputs) is_unmade_[cell] = false;
  }

  void Finish() {
    Close();
    Check();
  }

 private:
  void Check() {
    if (!std::exchange(needs_check_, false)) return;
    if (is_open_[program_.outputs.back()]) Close();
    program_.steps.push_back({Step::kCheck, nullptr, {program_.outputs.back()}});
  }

  void Close() {
    if (open_.empty()) return;
    for (const Step& step : open_) {
      for (int cell : step.inputs) --uses_[cell];
    }
    std::vector<int> stored;
    for (const Step& step : open_) {
      if (uses_[step.outputs[0]] > 0) stored.push_back(step.outputs[0]);
      is_open_[step.outputs[0]] = false;
    }
    program_.steps.push_back(JoinSteps(program_, std::exchange(open_, {}), stored));
  }

  SmallProgram& program_;
  // By cell. The uses are those that may lie outside the cell's own machine code.
  std::vector<int> uses_;
  std::vector<bool> is_open_, is_unmade_;
  std::vector<Step> open_;
  bool needs_check_;
};

void PlaceCells(SmallProgram& program) {
  std::vector<SmallProgram::Cell>& cells = program.cells;
  std::vector<int> next;
  for (int i = 0; i < program.form.carried; ++i) {
    const int cell = program.outputs[i];
    const bool is_free = cell >= program.function->inputs().size() && !cells[cell].constant &&
                         !std::ranges::count(next, cell);
    next.push_back(is_free ? cell : program.AddCell(TensorType(cells[i])));
    if (is_free) continue;
    program.steps.emplace_back(Step::kMoves).moves = {{{cell}, {next[i]}, cells[i].size()}};
  }
  int64_t width = 0;
  for (const Step& step : program.steps) width = std::max(width, step.count);
  for (SmallProgram::Cell& cell : cells) {
    if (cell.is_outside) continue;
    const int64_t room = std::max(cell.size() + machine_code::kLanes - 1, width);
    cell.bytes = cell.size() * DTypeSize(cell.dtype);
    cell.padded_bytes = WholeVectors(room, cell.dtype) * DTypeSize(cell.dtype);
    cell.offsets[0] = cell.offsets[1] = program.bytes;
    program.bytes += cell.padded_bytes;
  }
  for (int i = 0; i < next.size(); ++i) std::swap(cells[i].offsets[1], cells[next[i]].offsets[1]);
}

}  // namespace

int64_t WholeVectors(int64_t count, DType dtype) {
  const int64_t lanes = 32 / DTypeSize(dtype);
  return (count + lanes - 1) / lanes * lanes;
}

int SmallProgram::AddCell(const TensorType& type) {
  cells.push_back({type, Tensor(), !IsSmall(type)});
  return cells.size() - 1;
}

int SmallProgram::AddConstant(const Tensor& value) {
  const int cell = AddCell({value.dtype(), value.shape()});
  cells[cell].constant = value;
  return cell;
}

Ref<SmallProgram> CompileSmall(Ref<Function> function, SmallProgram::Form form) {
  constexpr int kMostNodes = 1024;
  auto is_small = [](Output value) { return IsSmall(value.info()); };
  auto fits = [](const Node* node) {
    return IsOp(node, "Const") ||
           (!HasSideEffects(*node) && !node->inputs.empty() && !node->outputs.empty() &&
            std::ranges::all_of(node->outputs, IsSmall));
  };
  if (function->nodes().size() > kMostNodes || !std::ranges::all_of(function->nodes(), fits) ||
      !std::ranges::all_of(function->outputs(), is_small) ||
      !std::ranges::all_of(std::span(function->inputs()).first(form.varying), is_small)) {
    return nullptr;
  }
  const auto program = MakeRef<SmallProgram>();
  program->function = std::move(function);
  program->form = form;
  const std::vector<Step> steps = DescribeSteps(*program);
  if (form.has_condition) AddSprint(*program, steps);
  Sequencer sequencer(*program, steps);
  for (const Step& step : steps) sequencer.Add(step);
  sequencer.Finish();
  PlaceCells(*program);
  return program;
}

}  // namespace rillflow::loops
