#include "tensorflow/core/runtime/apply.h"

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "tensorflow/core/runtime/context.h"
#include "tensorflow/core/runtime/custom_devices.h"
#include "tensorflow/core/runtime/gpus.h"
#include "tensorflow/core/runtime/gradients.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/op_log.h"
#include "tensorflow/core/runtime/small_elementwise.h"
#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/core/runtime/thread_options.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

// From this many elements, an op takes long enough to repay giving up Python's lock.
constexpr int64_t kElementsWorthSuspending = 1 << 16;

void LogPlacement(const Context& context, const OpDef& op, const Device& device) {
  if (!context.log_placement.load(std::memory_order_relaxed)) return;
  std::fputs(StrCat("Executing op ", op.name, " in device ", device.name(), "\n").c_str(), stderr);
}

// For an op that `device` has no kernel for. Only a device that was asked for is insisted on.
Device& FallBack(const ThreadState& thread, const Context& context, const Device& device) {
  if (!context.soft_placement && thread.device == &device) {
    Throw(Code::kNotFound, "there is no kernel for ", device.name());
  }
  return HostDevice();
}

// A call stays on its GPU wherever its iterators, tables and variables are. One on the CPU stays
// there if that was asked for.
bool FollowsResource(const OpDef& op, const Device& device, const Device& home) {
  const Device& other = device.uses_host_memory() ? home : device;
  return other.uses_host_memory() || !op.has(kMayBlock) || !other.CanRun(op);
}

// A custom device wins, then the device of a resource, then the scope's.
Device& Place(const ThreadState& thread, const Context& context, const OpDef& op,
              ValueSpan inputs) {
  Device* device = thread.device ? thread.device : &DefaultDevice();
  for (const Value& input : inputs) {
    Device* home = input.device();
    if (home == device || !home) continue;
    if (home->is_custom()) {
      if (Device* custom = ChooseCustomDevice(thread.device, inputs)) return *custom;
    } else if (input.dtype() == DType::kResource && !device->is_custom()) {
      if (FollowsResource(op, *device, *home)) device = home;
    }
  }
  if (device->uses_host_memory() || device->CanRun(op)) return *device;
  return FallBack(thread, context, *device);
}

bool SharesMemory(const Device& a, const Device& b) {
  return &a == &b || (a.uses_host_memory() && b.uses_host_memory());
}

bool IsLong(const KernelContext& kernel) {
  int64_t elements = 0;
  for (int i = 0; i < kernel.num_inputs(); ++i) elements += kernel.input(i).size();
  if (kernel.num_outputs() > 0)
    elements |= std::max<int64_t>(kernel.output_shape(0).num_elements(), 0);
  return kernel.op().traits & (kMayBlock | kDoesIo) ||
         (elements >= kElementsWorthSuspending && !kernel.op().has(kView));
}

[[gnu::noinline]] Values RunKernel(Device& device, const OpDef& op, ValueSpan inputs,
                                   const Attrs& attrs) {
  if (!device.uses_host_memory()) [[unlikely]] {
    if (std::optional<Values> outputs = RunOnAccelerator(device, op, inputs, attrs))
      return *outputs;
    const ThreadState& thread = ThreadState::Get();
    const Context& context = thread.context ? *thread.context : Context::Default();
    Device& host = FallBack(thread, context, device);
    LogPlacement(context, op, host);
    return RunKernel(host, op, inputs, attrs);
  }
  SmallVector<const Tensor*, 6> tensors;
  std::vector<Tensor> copies;
  for (const Value& input : inputs) {
    const Tensor* tensor = &input.tensor();
    if (!SharesMemory(device, *input.device())) [[unlikely]] {
      copies.reserve(inputs.size());
      tensor = &copies.emplace_back(TensorOn(device, input));
    }
    tensors.push_back(tensor);
  }
  KernelContext kernel(op, attrs, tensors, &device);
  if (!op.cpu && op.expansion) {
    const RecorderScope unrecorded;
    return Expand(op, inputs, attrs);
  }
  {
    const BlockingRegion region(IsLong(kernel));
    kernel.Run();
  }
  Values outputs;
  for (Tensor& result : kernel.results()) outputs.push_back(Value(std::move(result), &device));
  return outputs;
}

[[gnu::always_inline]] inline Values Run(Device& device, const OpDef& op, ValueSpan inputs,
                                         const Attrs& attrs) {
  if (op.has(kElementwise) && attrs.empty() && device.uses_host_memory()) {
    if (Value result = TrySmallElementwise(op, inputs, device)) {
      Values outputs;
      outputs.push_back(std::move(result));
      return outputs;
    }
  }
  return RunKernel(device, op, inputs, attrs);
}

Values TraceOrRun(ThreadState& thread, const OpDef& op, ValueSpan inputs, const Attrs& attrs,
                  std::string_view name) {
  try {
    if (thread.tracer) return thread.tracer->AddNode(op, inputs, attrs, name);
    const Context& context = thread.context ? *thread.context : Context::Default();
    Device& device = Place(thread, context, op, inputs);
    LogPlacement(context, op, device);
    if (!device.is_custom()) [[likely]] {
      if (thread_options.is_plain()) [[likely]]
        return Run(device, op, inputs, attrs);
      return RunUnderOptions(device, op, inputs, attrs);
    }
    const ScopedAssignment<Device*> outside(thread.device, nullptr);
    const RecorderScope unrecorded;
    return static_cast<CustomDevice&>(device).Execute(op, inputs, attrs);
  } catch (Error& error) {
    error.Blame(op.name);
    throw;
  } catch (const std::bad_alloc&) {
    Throw(Code::kResourceExhausted, op.name, ": out of memory");
  } catch (const std::length_error&) {
    Throw(Code::kResourceExhausted, op.name, ": out of memory");
  }
}

[[gnu::noinline]] Values DispatchAndLog(ThreadState& thread, const OpDef& op, ValueSpan inputs,
                                        const Attrs& attrs, std::string_view name) {
  LoggedOp logged(thread.tracer ? OpStage::kTraced : OpStage::kRan, op.name, name);
  Values outputs = TraceOrRun(thread, op, inputs, attrs, name);
  for (const Value& output : outputs) {
    if (output.is_ready()) logged.AddBytes(output.tensor().bytes());
  }
  return outputs;
}

[[gnu::always_inline]] inline Values Dispatch(ThreadState& thread, const OpDef& op,
                                              ValueSpan inputs, const Attrs& attrs,
                                              std::string_view name) {
  if (IsLoggingOps()) [[unlikely]]
    return DispatchAndLog(thread, op, inputs, attrs, name);
  return TraceOrRun(thread, op, inputs, attrs, name);
}

[[gnu::noinline]] Values DispatchAndRecord(ThreadState& thread, const OpDef& op, ValueSpan inputs,
                                           const Attrs& attrs, std::string_view name) {
  Recorders interested;
  if (op.is_differentiable || attrs.Find(kGradientAttr)) {
    for (const Ref<Recorder>& recorder : thread.recorders) {
      if (recorder->Wants(inputs)) interested.push_back(recorder);
    }
  }
  if (!interested.empty() && op.when_recorded) {
    ExpandContext context(op, attrs, inputs);
    op.when_recorded(context);
    if (!context.outputs().empty()) return std::move(context.outputs());
  }
  Values outputs = Dispatch(thread, op, inputs, attrs, name);
  if (interested.size() > 1) {
    // Tapes must know the op before an accumulator applies others to its outputs.
    std::ranges::stable_partition(interested, [](const Ref<Recorder>& recorder) {
      return dynamic_cast<Tape*>(recorder.get()) != nullptr;
    });
  }
  for (const Ref<Recorder>& recorder : interested) recorder->Record(op, attrs, inputs, outputs);
  return outputs;
}

}  // namespace

Values RunNow(Device& device, const OpDef& op, ValueSpan inputs, const Attrs& attrs) {
  return Run(device, op, inputs, attrs);
}

Values Apply(const OpDef& op, ValueSpan inputs, const Attrs& attrs, std::string_view name) {
  for (const Value& input : inputs) {
    if (!input) [[unlikely]]
      Throw(Code::kInternal, op.name, ": an input is absent");
  }
  ThreadState& thread = ThreadState::Get();
  if (thread.recorders.empty()) return Dispatch(thread, op, inputs, attrs, name);
  return DispatchAndRecord(thread, op, inputs, attrs, name);
}

Values Apply(std::string_view op, ValueSpan inputs, const Attrs& attrs) {
  return Apply(GetOp(op), inputs, attrs);
}

Value Call(std::string_view op, ValueSpan inputs, const Attrs& attrs) {
  Values outputs = Apply(GetOp(op), inputs, attrs);
  if (outputs.empty()) Throw(Code::kInternal, op, " has no output");
  return std::move(outputs[0]);
}

Value Constant(Tensor tensor, std::string_view name) {
  const ThreadState& thread = ThreadState::Get();
  if (thread.tracer) return thread.tracer->AddConstant(tensor, name);
  if (thread.device && thread.device->is_custom()) [[unlikely]]
    return Call("_EagerConst", {Value(std::move(tensor))});
  Device& device = thread.device ? *thread.device : DefaultDevice();
  if (device.uses_host_memory()) [[likely]]
    return Value(std::move(tensor), &device);
  if (!kPlainData.contains(tensor.dtype())) return Value(std::move(tensor));
  return Value(device.CopyFromHost(tensor), &device);
}

Tensor TensorOn(Device& device, const Value& value) {
  const Tensor& tensor = value.tensor();
  if (SharesMemory(device, *value.device())) return tensor;
  if (!device.uses_host_memory() && HomeOf(tensor)) return device.CopyFromHost(tensor);
  return device.CopyFromHost(value.device()->CopyToHost(tensor));
}

void ExpandContext::set_output(int i, Value value) {
  if (outputs_.size() <= i) outputs_.resize(i + 1);
  outputs_[i] = std::move(value);
}

Values Expand(const OpDef& op, ValueSpan inputs, const Attrs& attrs) {
  ExpandContext context(op, attrs, inputs);
  op.expansion(context);
  // A tape must be able to tell an op's outputs from its inputs.
  for (Value& output : context.outputs()) {
    for (const Value& input : inputs) {
      if (output.id() == input.id()) output = Call("Identity", {input});
    }
  }
  return std::move(context.outputs());
}

}  // namespace rillflow
