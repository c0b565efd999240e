#include "tensorflow/core/compiler/frame.h"

#include <algorithm>

#include "tensorflow/core/compiler/variable_updates.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/op_log.h"

namespace rillflow {
namespace {

// A larger arena goes back to the allocator between runs, so that idle functions hold little.
constexpr int64_t kLargestKeptArena = 64 << 10;

[[gnu::noinline]] void RunLogged(const Step& step, std::span<const Tensor> slots,
                                 FunctionRef<void()> run) {
  LoggedOp logged(OpStage::kRan, step.node ? std::string_view(step.node->op->name) : "Fused",
                  step.node ? std::string(step.node->name) : step.program->Describe());
  run();
  for (int slot : step.outputs) logged.AddBytes(slots[slot].bytes());
}

}  // namespace

Frame::Frame(const Plan& plan)
    : plan_(plan), slots_(plan.slots.size()), kernels_(plan.steps.size()) {
  for (int i = 0; i < slots_.size(); ++i) slots_[i] = plan.slots[i].constant;
  for (int i = 0; i < kernels_.size(); ++i) {
    const Step& step = plan.steps[i];
    addresses_.resize(std::max(addresses_.size(),
                               step.inputs.size() + step.outputs.size() + step.updates.size()));
    if (!step.node) continue;
    for (int slot : step.inputs) kernels_[i].inputs.push_back(&slots_[slot]);
  }
}

void Frame::BindArena() {
  char* const memory = arena_.emplace(plan_.arena_bytes).data();
  if (std::exchange(bound_to_, memory) == memory) return;
  for (int i = 0; i < slots_.size(); ++i) {
    const Slot& slot = plan_.slots[i];
    if (slot.in_arena())
      slots_[i] = Tensor(slot.dtype, slot.shape, arena_mark_, memory + slot.offset);
  }
}

void Frame::RunProgram(const Step& step) {
  void** next = addresses_.data();
  for (int slot : step.inputs) *next++ = slots_[slot].mutable_data();
  for (int index : step.outputs) {
    const Slot& slot = plan_.slots[index];
    if (!slots_[index]) slots_[index] = Tensor(slot.dtype, slot.shape);
    *next++ = slots_[index].mutable_data();
  }
  step.updates.empty() ? step.program->Run(addresses_.data())
                       : RunUpdates(step, slots_, addresses_.data());
}

// A kernel may ignore the memory that it was given and return a view of an input, which must not
// be left pointing into the arena. And later steps count on the shapes that were inferred.
void Frame::Collect(const Step& step, int index, Tensor& result) {
  const Slot& slot = plan_.slots[index];
  Tensor& place = slots_[index];
  if (slot.in_arena() && result.data() == place.data() && result.shape() == slot.shape) return;
  RF_REQUIRE(result.shape() == slot.shape || Compatible(result.shape(), slot.shape),
             "a result has shape ", result.shape(), ", but tracing found ", slot.shape);
  if (slot.in_arena()) {
    CopyElements(slot.dtype, result.data(), place.mutable_data(), place.size());
  } else if (result.buffer() == arena_mark_ && !step.node->op->has(kView)) {
    place = result.Clone();
  } else {
    place = std::move(result);
  }
  result = Tensor();
}

void Frame::RunKernel(const Step& step, KernelState& state) {
  const Node& node = *step.node;
  try {
    if (!step.is_settled || !state.context)
      state.context.emplace(*node.op, node.attrs, state.inputs);
    const std::span<Tensor> results = state.context->results();
    for (int i = 0; i < results.size(); ++i) {
      const int index = step.outputs[i];
      if (!slots_[index] || results[i].data() == slots_[index].data()) continue;
      if (state.context->output_shape(i) == slots_[index].shape()) results[i] = slots_[index];
    }
    state.context->Run();
    for (int i = 0; i < results.size(); ++i) Collect(step, step.outputs[i], results[i]);
  } catch (Error& error) {
    error.Blame(node.op->name);
    AppendOrigin(error, node);
    throw;
  }
}

void Frame::Run(TensorPointers inputs, std::span<Tensor> outputs) {
  VariablesFit(plan_, inputs) ? RunSteps(inputs, outputs)
                              : InterpretFunction(*plan_.function, inputs, outputs);
}

void Frame::RunInto(TensorPointers inputs, std::span<Tensor> outputs) {
  if (!VariablesFit(plan_, inputs)) return InterpretFunction(*plan_.function, inputs, outputs);
  for (int i = 0; i < outputs.size(); ++i) {
    const Slot& slot = plan_.slots[plan_.outputs[i]];
    if (!slot.constant && outputs[i].dtype() == slot.dtype && outputs[i].shape() == slot.shape) {
      slots_[plan_.outputs[i]] = outputs[i];
    }
  }
  RunSteps(inputs, outputs);
}

void Frame::RunSteps(TensorPointers inputs, std::span<Tensor> outputs) {
  if (!arena_ && plan_.arena_bytes > 0) BindArena();
  for (int i = 0; i < inputs.size(); ++i) slots_[i] = *inputs[i];
  // The check costs as much as a small step does.
  const int unchecked = plan_.arena_bytes > kLargestKeptArena ? 0 : 15;
  for (int i = 0; i < kernels_.size(); ++i) {
    if (i > 0 && (i & unchecked) == 0 && host_language.check_interrupt)
      host_language.check_interrupt();
    const Step& step = plan_.steps[i];
    const auto run = [&] { step.node ? RunKernel(step, kernels_[i]) : RunProgram(step); };
    IsLoggingOps() ? RunLogged(step, slots_, run) : run();
    for (int slot : step.expired) slots_[slot] = Tensor();
  }
  for (int i = 0; i < outputs.size(); ++i) outputs[i] = slots_[plan_.outputs[i]];
  for (int slot : plan_.expired) slots_[slot] = Tensor();
  if (plan_.arena_bytes > kLargestKeptArena) arena_.reset();
}

}  // namespace rillflow
