#include "tensorflow/core/compiler/loops/small_program.h"

#include <algorithm>

#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {
namespace {

using machine_code::kLanes;
using machine_code::Pace;
using Step = SmallProgram::Step;

constexpr int64_t kVectorBytes = 32;

int64_t RoundUp(int64_t count, int64_t unit) { return (count + unit - 1) / unit * unit; }

bool IsSmall(const TensorType& type) {
  return IsStatic(type.dtype, type.shape) && type.shape.num_elements() > 0 &&
         type.shape.num_elements() <= kMostSmallElements;
}

// An elementwise op for which there is machine code.
struct Coded {
  machine_code::Operation operation;
  std::vector<int> inputs;
  int output;
};

class Compiler {
 public:
  explicit Compiler(SmallProgram& program)
      : program_(program), function_(*program.function), cells_(program.cells) {}

  void Run() {
    for (Output input : function_.inputs()) AddCell(input);
    for (const Node* node : function_.nodes()) AddCells(*node);
    for (Output output : function_.outputs())
      ++uses_[program_.outputs.emplace_back(CellOf(output))];
    needs_check_ = program_.form.has_condition;
    for (const Node* node : function_.nodes()) {
      if (!IsAlias(*node) && !node->inputs.empty()) AddStep(*node);
    }
    if (program_.steps.empty() && needs_check_) AddSprint();
    CloseCode();
    Check();
    PlaceCells();
  }

 private:
  int CellOf(Output value) const { return numbers_.at(value.id()); }
  int64_t SizeOf(int cell) const { return cells_[cell].shape.num_elements(); }

  int AddCell(const TensorType& type, const Tensor* constant) {
    cells_.push_back({type});
    if (constant) cells_.back().constant = *constant;
    cells_.back().is_outside = !IsSmall(type);
    uses_.push_back(0);
    is_made_.push_back(true);
    return cells_.size() - 1;
  }
  void AddCell(Output value) {
    numbers_[value.id()] = AddCell(value.info(), value.info().constant());
  }

  static bool IsAlias(const Node& node) {
    return node.op->has(kView) && node.outputs.size() == 1 &&
           node.outputs[0].dtype == node.inputs[0].info().dtype &&
           node.outputs[0].shape == node.inputs[0].info().shape;
  }
  static bool IsReshape(const Node& node) {
    return node.op->has(kView) && node.outputs.size() == 1 && IsSettled(node) &&
           node.outputs[0].dtype == node.inputs[0].info().dtype && IsSmall(node.inputs[0].info());
  }

  void AddCells(const Node& node) {
    if (IsAlias(node)) {
      numbers_[node.first_id] = CellOf(node.inputs[0]);
      return;
    }
    for (Output input : node.inputs) ++uses_[CellOf(input)];
    for (int i = 0; i < node.outputs.size(); ++i) {
      AddCell({ResultOf(node).node, i});
      is_made_.back() = node.inputs.empty();
    }
  }

  void AddStep(const Node& node) {
    Step step{Step::kKernel, &node};
    for (Output input : node.inputs) step.cells.push_back(CellOf(input));
    const int result = CellOf(ResultOf(node));
    const LoopStep loop = ElementwiseLoop(node);
    const bool is_aligned = loop.loop && std::ranges::all_of(step.cells, [&](int cell) {
                              return SizeOf(cell) == 1 || SizeOf(cell) == SizeOf(result);
                            });
    if (is_aligned) {
      if (loop.parameter)
        step.cells.push_back(AddCell({loop.parameter.dtype(), {}}, &loop.parameter));
      const auto operation =
          machine_code::IsAvailable() ? machine_code::FindOperation(node, loop.loop) : std::nullopt;
      if (operation) return open_.push_back({*operation, step.cells, result});
      UseLoop(step, loop.loop, result);
    } else {
      FindMoves(step);
    }
    if (!std::ranges::all_of(step.cells, [&](int cell) { return is_made_[cell]; })) CloseCode();
    // A turn may be begun before its condition is looked at, but must not raise an error then.
    if (needs_check_ && step.kind != Step::kMoves && IsComputed(program_.outputs.back()) &&
        (step.kind == Step::kKernel || kIntegers.contains(cells_[step.cells[0]].dtype))) {
      Check();
    }
    for (int i = 0; i < node.outputs.size(); ++i) {
      step.cells.push_back(result + i);
      is_made_[result + i] = true;
    }
    program_.steps.push_back(std::move(step));
  }

  // Floats are computed in whole vectors, which is faster. Integers could fail on the padding.
  void UseLoop(Step& step, Loop loop, int result) const {
    step.kind = Step::kLoop;
    step.loop = loop;
    step.count = SizeOf(result);
    const DType dtype = cells_[step.cells.back()].dtype;
    if (kFullFloats.contains(dtype))
      step.count = RoundUp(step.count, kVectorBytes / DTypeSize(dtype));
    for (int i = 0; i < step.cells.size(); ++i) step.scalars |= (SizeOf(step.cells[i]) == 1) << i;
  }

  // An op that only moves elements shows where they go when it is run on their numbers.
  void FindMoves(Step& step) const {
    const Node& node = *step.node;
    const OpDef& op = *node.op;
    const int result = CellOf(ResultOf(node));
    if (IsReshape(node)) return UseCopy(step, step.cells[0], result);
    if (!op.has(kRearranges) || op.outputs[0].type_attr < 0) return;
    const Dims counts = op.InputCounts(node.attrs, node.inputs.size());
    std::vector<Tensor> inputs;
    for (int argument = 0; argument < counts.size(); ++argument) {
      const bool is_data = op.inputs[argument].type_attr == op.outputs[0].type_attr;
      for (int i = 0; i < counts[argument]; ++i) {
        const int cell = step.cells[inputs.size()];
        if (is_data ? cells_[cell].is_outside : !cells_[cell].constant) return;
        Dims numbers;
        for (int k = 0; is_data && k < SizeOf(cell); ++k) {
          numbers.push_back(1 + cell * kMostSmallElements + k);
        }
        inputs.push_back(is_data ? Tensor::Ints(numbers, DType::kInt64).Reshaped(cells_[cell].shape)
                                 : cells_[cell].constant);
      }
    }
    std::vector<const Tensor*> pointers;
    for (const Tensor& input : inputs) pointers.push_back(&input);
    const Attrs attrs = Attrs(node.attrs).Remove(op.attrs[op.outputs[0].type_attr].name);
    std::vector<Dims> origins;
    try {
      KernelContext kernel(op, attrs, pointers);
      kernel.Run();
      for (const Tensor& output : kernel.results()) origins.push_back(output.ToInts());
    } catch (const Error&) {
      return;  // The kernel raises it, if the loop gets there.
    }
    const int64_t bytes = DTypeSize(cells_[result].dtype);
    for (int i = 0; i < origins.size(); ++i) {
      if (std::ranges::count(origins[i], 0)) return;
      for (int k = 0; k < origins[i].size(); ++k) {
        const int64_t origin = origins[i][k] - 1;
        if (k > 0 && origins[i][k - 1] == origin && origin % kMostSmallElements > 0) {
          step.moves.back().bytes += bytes;
        } else {
          step.moves.push_back({static_cast<int>(origin / kMostSmallElements), result + i,
                                origin % kMostSmallElements * bytes, k * bytes, bytes});
        }
      }
    }
    step.kind = Step::kMoves;
  }

  void UseCopy(Step& step, int from, int to) const {
    step.kind = Step::kMoves;
    const int64_t bytes = SizeOf(to) * DTypeSize(cells_[to].dtype);
    step.moves = {{from, to, 0, 0, bytes}};
  }

  bool IsComputed(int cell) const {
    return is_made_[cell] || std::ranges::count(open_, cell, &Coded::output);
  }

  void Check() {
    if (!std::exchange(needs_check_, false)) return;
    if (!is_made_[program_.outputs.back()]) CloseCode();
    program_.steps.push_back({Step::kCheck, nullptr, {program_.outputs.back()}});
  }

  // Writes the open ops as one kernel's statements.
  class CodeWriter {
   public:
    CodeWriter(const Compiler& compiler, Step& step) : compiler_(compiler), step_(step) {}

    int ValueOf(int cell) {
      if (!values.contains(cell)) {
        const bool varies = cell < compiler_.program_.form.varying;
        const Pace pace = compiler_.SizeOf(cell) > 1 ? Pace::kPerElement
                          : varies                   ? Pace::kPerRow
                                                     : Pace::kFixed;
        values[cell] = builder.Load(OperandOf(cell), compiler_.cells_[cell].dtype, pace);
      }
      return values[cell];
    }

    void ApplyAll() {
      for (const Coded& op : compiler_.open_) {
        std::vector<int> inputs;
        for (int cell : op.inputs) inputs.push_back(ValueOf(cell));
        values[op.output] = builder.Apply(op.operation, inputs);
      }
    }

    void Store(int cell, int value) {
      builder.Store(OperandOf(cell), compiler_.cells_[cell].dtype, value);
    }

    machine_code::KernelBuilder builder;
    std::unordered_map<int, int> values;

   private:
    int OperandOf(int cell) {
      const int operand = std::ranges::find(step_.cells, cell) - step_.cells.begin();
      if (operand == step_.cells.size()) step_.cells.push_back(cell);
      step_.count = std::max(step_.count, RoundUp(compiler_.SizeOf(cell), kLanes));
      return operand;
    }

    const Compiler& compiler_;
    Step& step_;
  };

  void CloseCode() {
    if (open_.empty()) return;
    Step step{Step::kCode};
    CodeWriter writer(*this, step);
    writer.ApplyAll();
    for (const Coded& op : open_) {
      for (int cell : op.inputs) --uses_[cell];
    }
    for (const Coded& op : std::exchange(open_, {})) {
      if (uses_[op.output] > 0) writer.Store(op.output, writer.values[op.output]);
      is_made_[op.output] = true;
    }
    step.code = writer.builder.Build();
    program_.steps.push_back(std::move(step));
  }

  // A trip through memory would be a tenth of a short turn.
  void AddSprint() {
    constexpr int kMostOps = 64, kMostTurns = 8;
    const int carried = program_.form.carried;
    Step step{Step::kCode};
    CodeWriter writer(*this, step);
    for (int turn = std::clamp<int>(kMostOps / (open_.size() + 1), 1, kMostTurns); turn > 0;
         --turn) {
      writer.ApplyAll();
      writer.builder.StopUnless(writer.ValueOf(program_.outputs.back()));
      std::vector<int> next;
      for (int i = 0; i < carried; ++i) next.push_back(writer.ValueOf(program_.outputs[i]));
      for (int i = 0; i < carried; ++i) writer.values[i] = next[i];
    }
    for (int i = 0; i < carried; ++i) writer.Store(i, writer.values[i]);
    if (step.count > kLanes) return;
    step.code = writer.builder.Build();
    program_.sprint = std::move(step);
  }

  void PlaceCells() {
    const int carried = program_.form.carried;
    std::vector<int> next;
    for (int i = 0; i < carried; ++i) {
      const int cell = program_.outputs[i];
      const bool is_free = cell >= function_.inputs().size() && !cells_[cell].constant &&
                           !std::ranges::count(next, cell);
      next.push_back(is_free ? cell : AddCell(TensorType(cells_[i]), nullptr));
      if (!is_free) UseCopy(program_.steps.emplace_back(), cell, next[i]);
    }
    int64_t width = kLanes;
    for (const Step& step : program_.steps) width = std::max(width, step.count);
    for (SmallProgram::Cell& cell : cells_) {
      if (cell.is_outside) continue;
      const int64_t size = cell.shape.num_elements(), element = DTypeSize(cell.dtype);
      cell.bytes = size * element;
      cell.padded_bytes = RoundUp(std::max(size, width) * element, kVectorBytes);
      cell.offsets[0] = cell.offsets[1] = program_.bytes;
      program_.bytes += cell.padded_bytes;
    }
    for (int i = 0; i < carried; ++i) std::swap(cells_[i].offsets[1], cells_[next[i]].offsets[1]);
  }

  SmallProgram& program_;
  const Function& function_;
  std::vector<SmallProgram::Cell>& cells_;
  std::unordered_map<ValueId, int> numbers_;
  // By cell: the readers that may not be in its own machine code, and whether a step has made it.
  std::vector<int> uses_;
  std::vector<bool> is_made_;
  // The ops that are to become one piece of machine code, once something else needs a result.
  std::vector<Coded> open_;
  bool needs_check_ = false;
};

}  // namespace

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
  Compiler(*program).Run();
  return program;
}

}  // namespace rillflow::loops
