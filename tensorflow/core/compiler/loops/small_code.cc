#include "tensorflow/core/compiler/loops/small_code.h"

#include <algorithm>
#include <array>
#include <map>

#include "tensorflow/core/compiler/rewriting.h"

namespace rillflow::loops {
namespace {

using machine_code::kLanes;
using machine_code::Operation;
using machine_code::Pace;
using Place = SmallProgram::Place;
using Step = SmallProgram::Step;

std::optional<Operation> OperationOf(const Step& step, bool may_stop) {
  if (step.kind != Step::kLoop || !machine_code::IsAvailable()) return std::nullopt;
  return machine_code::FindOperation(*step.node, step.loop, may_stop);
}

// A register holds a cell's elements side by side. Or, with `is_apart`, each element fills a
// register of its own, so that moving and reducing elements needs no shuffles.
class CodeWriter {
 public:
  CodeWriter(SmallProgram& program, bool is_apart) : program_(program), is_apart_(is_apart) {}

  int RegistersOf(int cell) const { return is_apart_ ? program_.cells[cell].size() : 1; }

  int ValueOf(Place place) {
    if (!values.contains(place)) {
      const bool is_uniform = is_apart_ || program_.cells[place.cell].size() == 1;
      const bool varies = place.cell < program_.form.varying;
      const Pace pace = !is_uniform ? Pace::kPerElement : varies ? Pace::kPerRow : Pace::kFixed;
      values[place] = builder.Load(OperandOf(place), program_.cells[place.cell].dtype, pace);
    }
    return values[place];
  }

  void Write(const Step& step) {
    for (const auto& [from, to, count] : step.moves) {
      for (int k = 0; k < count; ++k) {
        values[{to.cell, to.element + k}] = ValueOf({from.cell, from.element + k});
      }
    }
    for (int k = 0; step.kind != Step::kMoves && k < RegistersOf(step.outputs[0]); ++k) {
      values[{step.outputs[0], k}] = step.kind == Step::kLoop        ? Apply(step, k)
                                     : step.kind == Step::kReduction ? Reduce(step, k)
                                                                     : Multiply(step, k);
    }
  }

  // Each store covers a vector, whose excess the next element's store overwrites.
  void Store(int cell) {
    for (int k = 0; k < RegistersOf(cell); ++k) {
      builder.Store(OperandOf({cell, k}), program_.cells[cell].dtype, values.at({cell, k}));
    }
  }

  Step Finish() {
    step_.code = builder.Build();
    return std::move(step_);
  }

  machine_code::KernelBuilder builder;
  std::map<Place, int> values;

 private:
  int OperandOf(Place place) {
    const int operand = std::ranges::find(step_.operands, place) - step_.operands.begin();
    if (operand == step_.operands.size()) step_.operands.push_back(place);
    const int64_t lanes = is_apart_ ? 1 : program_.cells[place.cell].size();
    step_.count = std::max(step_.count, WholeVectors(lanes, DType::kFloat32));
    return operand;
  }

  int Number(DType dtype, double value) {
    const auto [entry, is_new] = numbers_.try_emplace({dtype, value});
    if (is_new) entry->second = program_.AddConstant(Tensor::Scalar(dtype, value));
    return ValueOf({entry->second});
  }

  int Multiply(const Step& step, int element) {
    const bool flips_a = AttrOf(*step.node, "transpose_a").as_bool();
    const bool flips_b = AttrOf(*step.node, "transpose_b").as_bool();
    const int rows = step.node->outputs[0].shape[0], columns = step.node->outputs[0].shape[1];
    const int depth = step.length, i = element / columns, j = element % columns;
    int sum = Number(DType::kFloat32, 0);
    for (int k = 0; k < depth; ++k) {
      const int a = ValueOf({step.inputs[0], flips_a ? k * rows + i : i * depth + k});
      const int b = ValueOf({step.inputs[1], flips_b ? j * depth + k : k * columns + j});
      sum = builder.MultiplyAdd(a, b, sum);
    }
    return sum;
  }

  int Apply(const Step& step, int element) {
    std::vector<int> inputs;
    for (int cell : step.inputs) inputs.push_back(ValueOf({cell, element % RegistersOf(cell)}));
    return builder.Apply(*OperationOf(step, /*may_stop=*/true), inputs);
  }

  // In the order in which the reduction's own loop combines the lanes of a vector.
  int Reduce(const Step& step, int row) {
    using enum Formula;
    const DType dtype = program_.cells[step.inputs[0]].dtype;
    const bool is_bool = dtype == DType::kBool;
    const Formula formula = step.reducer == Reducer::kMax   ? (is_bool ? kLogicalOr : kMaximum)
                            : step.reducer == Reducer::kMin ? (is_bool ? kLogicalAnd : kMinimum)
                                                            : kAdd;
    constexpr int kAbsent = -1;
    auto lane = [&](int k) {
      return k < step.length ? ValueOf({step.inputs[0], int(row * step.length + k)}) : kAbsent;
    };
    auto combine = [&](int a, int b) {
      return a == kAbsent || b == kAbsent ? std::max(a, b)
                                          : builder.Apply({formula, dtype}, std::array{a, b});
    };
    auto pair = [&](int k) { return combine(lane(k), lane(k + kLanes / 2)); };
    int result = combine(combine(pair(0), pair(3)), combine(pair(1), pair(2)));
    // A sum starts from zero, and so is never -0.
    if (formula == kAdd) result = combine(result, Number(dtype, 0));
    if (step.reducer != Reducer::kMean) return result;
    return builder.Apply({kDiv, dtype}, std::array{result, Number(dtype, step.length)});
  }

  SmallProgram& program_;
  const bool is_apart_;
  Step step_{Step::kCode};
  // The cells of constants.
  std::map<std::pair<DType, double>, int> numbers_;
};

bool NeedsElementsApart(std::span<const Step> steps) {
  return std::ranges::count(steps, Step::kLoop, &Step::kind) < steps.size();
}

bool CanSprint(const SmallProgram& program, const Step& step) {
  const DType dtype = program.cells[step.outputs[0]].dtype;
  if (step.kind == Step::kReduction) {
    return step.length <= kLanes && (step.reducer != Reducer::kMean || dtype == DType::kFloat32);
  }
  return step.kind == Step::kMoves || step.kind == Step::kProduct ||
         OperationOf(step, /*may_stop=*/true);
}

}  // namespace

bool HasCode(const Step& step) { return OperationOf(step, /*may_stop=*/false).has_value(); }

Step JoinSteps(SmallProgram& program, std::span<const Step> steps, std::span<const int> stored) {
  CodeWriter writer(program, NeedsElementsApart(steps));
  for (const Step& step : steps) writer.Write(step);
  for (int cell : stored) writer.Store(cell);
  return writer.Finish();
}

void AddSprint(SmallProgram& program, std::span<const Step> steps) {
  // Several turns share a row, since a trip through memory would be a tenth of a short one.
  constexpr int kOpsPerRow = 64, kMostTurns = 8, kMostOps = 400;
  const int carried = program.form.carried;
  const bool is_apart = NeedsElementsApart(steps);
  auto fits = [&](int cell) {
    return (DType::kFloat32 | DType::kInt32 | DType::kBool).contains(program.cells[cell].dtype) &&
           (is_apart || program.cells[cell].size() <= kLanes);
  };
  if (!machine_code::IsAvailable() || !std::ranges::all_of(program.outputs, fits)) return;
  CodeWriter writer(program, is_apart);
  int ops = 1;
  for (int i = 0; i < carried; ++i) ops += writer.RegistersOf(i);
  for (const Step& step : steps) {
    if (!CanSprint(program, step) || !std::ranges::all_of(step.outputs, fits)) return;
    // In a vector, this would take one instruction for many elements.
    if (step.kind == Step::kLoop && program.cells[step.outputs[0]].size() > kLanes) return;
    ops += writer.RegistersOf(step.outputs[0]);
  }
  if (ops > kMostOps) return;
  for (int turn = std::clamp(kOpsPerRow / ops, 1, kMostTurns); turn > 0; --turn) {
    for (const Step& step : steps) writer.Write(step);
    writer.builder.StopUnless(writer.ValueOf({program.outputs.back()}));
    std::map<Place, int> next;
    for (int i = 0; i < carried; ++i) {
      for (int k = 0; k < writer.RegistersOf(i); ++k) {
        next[{i, k}] = writer.ValueOf({program.outputs[i], k});
      }
    }
    for (const auto& [place, value] : next) writer.values[place] = value;
  }
  for (int i = 0; i < carried; ++i) writer.Store(i);
  program.sprint = writer.Finish();
}

}  // namespace rillflow::loops
