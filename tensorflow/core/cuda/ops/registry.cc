#include "tensorflow/core/cuda/ops/registry.h"

#include <algorithm>
#include <unordered_map>

#include "tensorflow/core/cuda/device/recording.h"
#include "tensorflow/core/cuda/ops/elementwise.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow::cuda {
namespace {

std::unordered_map<std::string_view, GpuKernel>& Kernels() {
  static auto& kernels = *new std::unordered_map<std::string_view, GpuKernel>;
  return kernels;
}

bool IsComposite(const OpDef& op) { return !op.cpu && op.expansion; }

const GpuKernel* FindKernel(const OpDef& op) {
  static const GpuKernel& elementwise = *new GpuKernel{ElementwiseGpu};
  static const GpuKernel& composite =
      *new GpuKernel{[](KernelContext& context) { return RunExpansion(context), true; }, {}, true};
  if (const auto found = Kernels().find(op.name); found != Kernels().end()) return &found->second;
  return IsComposite(op) ? &composite : op.find_loop ? &elementwise : nullptr;
}

bool IsSmallHostTensor(const Tensor* tensor) {
  return !HomeOf(*tensor) && StaysOnHost(tensor->dtype(), tensor->shape());
}

bool AllOutputs(const KernelContext& context, bool (*test)(DType, const Shape&)) {
  for (int i = 0; i < context.num_outputs(); ++i) {
    if (!test(context.output_dtype(i), context.output_shape(i))) return false;
  }
  return true;
}

Results RunOnHost(const OpDef& op, const Attrs& attrs, TensorPointers inputs) {
  KernelContext context(op, attrs, inputs);
  context.Run();
  return Results(context.results());
}

// The inputs, some of which have been brought to the host.
class StagedInputs {
 public:
  explicit StagedInputs(TensorPointers inputs) : pointers_(inputs) {}

  void ToHost(int i) {
    if (i < 0) i += pointers_.size();
    if (i >= pointers_.size()) return;
    if (!HomeOf(*pointers_[i]) && pointers_[i]->dtype() != DType::kVariant) return;
    copies_.reserve(pointers_.size());
    pointers_[i] = &copies_.emplace_back(OnHost(*pointers_[i]));
  }

  TensorPointers pointers() const { return pointers_; }

 private:
  SmallVector<const Tensor*, 6> pointers_;
  std::vector<Tensor> copies_;
};

}  // namespace

GpuKernel& GpuKernel::HostInputs(std::initializer_list<int> positions) {
  host_inputs = positions;
  return *this;
}

GpuKernel& GpuKernel::TakesEmptyInputs() {
  takes_empty_inputs = true;
  return *this;
}

GpuKernel& GpuOp(std::string_view name, std::function<bool(KernelContext&)> run) {
  return Kernels()[Intern(name)] = {std::move(run)};
}

GpuKernel& CpuKernelServes(std::string_view name) {
  const auto run = [](KernelContext& context) {
    SmallVector<const Tensor*, 4> inputs;
    for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(&context.input(i));
    std::ranges::move(RunOnHost(context.op(), context.attrs(), inputs), context.results().begin());
    return true;
  };
  return GpuOp(name, run).TakesEmptyInputs();
}

bool HasGpuKernel(const OpDef& op) { return FindKernel(op); }

bool TryOnGpu(const OpDef& op, const Attrs& attrs, TensorPointers inputs, Results& results) {
  const GpuKernel* kernel = FindKernel(op);
  if (!kernel) return false;
  StagedInputs staged(inputs);
  for (int position : kernel->host_inputs) staged.ToHost(position);
  // The shape function of a composite op may read any of its inputs that could be sizes.
  for (int i = 0; IsComposite(op) && op.shape && i < inputs.size(); ++i) {
    if (kIntegers.contains(inputs[i]->dtype()) && inputs[i]->rank() <= 1) staged.ToHost(i);
  }
  inputs = staged.pointers();
  KernelContext context(op, attrs, inputs, &Gpu::Current());
  const bool only_computes = op.cpu && !(op.traits & (kStateful | kMayBlock));
  if (only_computes && std::ranges::all_of(inputs, IsSmallHostTensor) &&
      AllOutputs(context, StaysOnHost)) {
    results = RunOnHost(op, attrs, inputs);
    return true;
  }
  const auto is_empty = [](DType, const Shape& shape) { return shape.num_elements() == 0; };
  if (!only_computes || !AllOutputs(context, is_empty)) {
    for (int i = 0; i < inputs.size() && !kernel->takes_empty_inputs; ++i) {
      if (inputs[i]->size() == 0 && !std::ranges::count(kernel->host_inputs, i)) return false;
    }
    if (!kernel->run(context)) return false;
  }
  for (int i = 0; i < context.num_outputs(); ++i) {
    if (!context.results()[i]) context.output(i);
  }
  results = Results(context.results());
  return true;
}

Results RunOp(const OpDef& op, const Attrs& attrs, TensorPointers inputs) {
  Results results;
  if (TryOnGpu(op, attrs, inputs, results)) return results;
  if (IsStateful(op, attrs)) RequireNotRecording();
  StagedInputs staged(inputs);
  for (int i = 0; i < inputs.size(); ++i) staged.ToHost(i);
  return RunOnHost(op, attrs, staged.pointers());
}

Tensor Compute(std::string_view op, std::span<const Tensor> inputs, const Attrs& attrs) {
  SmallVector<const Tensor*, 4> pointers;
  for (const Tensor& input : inputs) pointers.push_back(&input);
  return Gpu::Current().Fetch(RunOp(GetOp(op), attrs, pointers)[0]);
}

void RunExpansion(KernelContext& context) {
  Device* const gpu = &Gpu::Current();
  const TraceScope eagerly(nullptr);
  // Without a scope, an op that has no kernel here falls back to the CPU under any placement.
  const ScopedAssignment<Device*> here(ThreadState::Get().device,
                                       gpu == &DefaultDevice() ? nullptr : gpu);
  Values inputs;
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(Value(context.input(i), gpu));
  const Values outputs = Expand(context.op(), inputs, context.attrs());
  for (int i = 0; i < outputs.size(); ++i) context.set_output(i, outputs[i].tensor());
}

}  // namespace rillflow::cuda
