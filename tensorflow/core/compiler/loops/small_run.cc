#include "tensorflow/core/compiler/loops/small_run.h"

#include <cstring>

#include "tensorflow/core/compiler/loops/values.h"

namespace rillflow::loops {
namespace {

using Step = SmallProgram::Step;

inline void CopyFew(const char* from, char* to, int64_t bytes) {
  bytes == sizeof(float) ? std::memcpy(to, from, sizeof(float)) : std::memcpy(to, from, bytes);
}

}  // namespace

std::vector<Tensor> InputsOf(const KernelContext& context) {
  std::vector<Tensor> inputs;
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  return inputs;
}

SmallRun::SmallRun(const SmallProgram& program, std::span<const Tensor> inputs)
    : program_(program), memory_(program.bytes) {
  std::memset(memory_.data(), 0, program.bytes);
  for (int i = 0; i < program.cells.size(); ++i) {
    const SmallProgram::Cell& cell = program.cells[i];
    const bool is_given =
        i < program.form.carried || (i >= program.form.varying && i < inputs.size());
    if (!cell.is_outside && (is_given || cell.constant))
      Fill(i, is_given ? inputs[i] : cell.constant);
  }
  for (int parity : {0, 1}) {
    for (const Step& step : program.steps) steps_[parity].push_back(Bind(step, parity, inputs));
  }
}

// The padding repeats the last element, so it never takes slower values, such as subnormal ones.
void SmallRun::Fill(int index, const Tensor& value) {
  const SmallProgram::Cell& cell = program_.cells[index];
  RF_REQUIRE(value.dtype() == cell.dtype && value.shape() == cell.shape, "an input of the loop is ",
             value, ", but tracing found ", TensorType(cell));
  char* const to = Address(index, 0);
  std::memcpy(to, value.data(), cell.bytes);
  const int64_t element = DTypeSize(cell.dtype);
  for (int64_t at = cell.bytes; at < cell.padded_bytes; at += element) {
    CopyFew(to + cell.bytes - element, to + at, element);
  }
}

SmallRun::Bound SmallRun::Bind(const Step& step, int parity, std::span<const Tensor> inputs) const {
  Bound bound{&step};
  auto size_of = [&](int cell) -> int64_t { return DTypeSize(program_.cells[cell].dtype); };
  auto locate = [&](SmallProgram::Place place) {
    return Address(place.cell, parity) + place.element * size_of(place.cell);
  };
  for (const auto& [from, to, count] : step.moves) {
    bound.copies.push_back({locate(from), locate(to), count * size_of(to.cell)});
  }
  for (SmallProgram::Place operand : step.operands) bound.cursors.push_back({locate(operand), 0});
  for (const std::vector<int>* cells : {&step.inputs, &step.outputs}) {
    for (int index : *cells) {
      const SmallProgram::Cell& cell = program_.cells[index];
      if (step.kind != Step::kKernel) {
        bound.addresses.push_back(Address(index, parity));
      } else if (cell.is_outside) {
        bound.tensors.push_back(cell.constant ? cell.constant : inputs[index]);
      } else {
        bound.tensors.emplace_back(cell.dtype, cell.shape, owner_, Address(index, parity));
      }
    }
  }
  if (step.kind != Step::kKernel) return bound;
  for (int i = 0; i < step.node->inputs.size(); ++i) bound.inputs.push_back(&bound.tensors[i]);
  bound.is_settled = IsSettled(*step.node);
  return bound;
}

void SmallRun::RunKernel(Bound& bound) {
  const Node& node = *bound.step->node;
  if (!bound.kernel || !bound.is_settled) {
    bound.kernel = std::make_unique<KernelContext>(*node.op, node.attrs, bound.inputs);
  }
  const std::span<Tensor> results = bound.kernel->results();
  const Tensor* const cells = &bound.tensors[bound.inputs.size()];
  for (int i = 0; i < results.size(); ++i) {
    if (!results[i] && bound.kernel->output_shape(i) == cells[i].shape()) results[i] = cells[i];
  }
  bound.kernel->Run();
  for (int i = 0; i < results.size(); ++i) {
    if (results[i].data() == cells[i].data()) continue;
    RF_REQUIRE(results[i].shape() == cells[i].shape(), "a result has shape ", results[i].shape(),
               ", but tracing found ", cells[i].shape());
    std::memcpy(cells[i].mutable_data(), results[i].data(), cells[i].bytes());
    results[i] = Tensor();
  }
}

bool SmallRun::Turn() {
  for (Bound& bound : steps_[parity_]) {
    const Step& step = *bound.step;
    try {
      if (step.kind == Step::kCode) {
        step.code->Run(bound.cursors.data(), 1, step.count);
      } else if (step.kind == Step::kLoop) {
        step.loop(bound.addresses.data(), bound.addresses.back(), step.count, step.scalars);
      } else if (step.kind == Step::kReduction) {
        void* const results = bound.addresses.back();
        step.reduction.from_elements.rows(bound.addresses[0], results, step.count, step.length);
        if (step.reduction.finish) step.reduction.finish(results, results, step.count, step.length);
      } else if (step.kind == Step::kCheck) {
        if (!*static_cast<const bool*>(bound.addresses[0])) return false;
      } else if (step.kind == Step::kMoves) {
        for (const auto& [from, to, bytes] : bound.copies) CopyFew(from, to, bytes);
      } else {
        RunKernel(bound);
      }
    } catch (Error& error) {
      error.Blame(step.node->op->name);
      AppendOrigin(error, *step.node);
      throw;
    }
  }
  parity_ ^= 1;
  return true;
}

bool SmallRun::Sprint(int64_t rows) {
  const Step& step = program_.sprint;
  return step.code->Run(Bind(step, parity_, {}).cursors.data(), rows, step.count) == 0;
}

void SmallRun::ReadRow(int input, const Tensor& rows, int64_t row) {
  const int64_t bytes = program_.cells[input].bytes;
  CopyFew(rows.data<char>() + row * bytes, Address(input, parity_), bytes);
}

void SmallRun::WriteRow(int output, const Tensor& rows, int64_t row) const {
  const int cell = program_.outputs[output];
  const int64_t bytes = program_.cells[cell].bytes;
  CopyFew(Address(cell, parity_ ^ 1), rows.mutable_data<char>() + row * bytes, bytes);
}

void SmallRun::WriteCarried(int input, const Tensor& to) const {
  std::memcpy(to.mutable_data(), Address(input, parity_), to.bytes());
}

}  // namespace rillflow::loops
