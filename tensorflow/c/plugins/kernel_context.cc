// Running a plugin's kernel, and what its `compute` function can call.
#include <algorithm>
#include <atomic>
#include <condition_variable>

#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/kernels_experimental.h"
#include "tensorflow/c/plugins/registry.h"
#include "tensorflow/core/formats/graphs/graph_writer.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/runtime/context.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_AsyncOpKernelDoneCallback {
  TF_OpKernelContext* context;
};

struct TF_OpKernelContext {
  KernelContext& kernel;
  const int64_t step;
  std::vector<std::optional<TF_Tensor>> outputs;
  TF_Status status;

  // Guard the status, and the count of things that the op still waits for.
  std::mutex mutex;
  std::condition_variable is_over;
  int pending = 0;
};

namespace {

using OwnedTensor = std::unique_ptr<TF_Tensor>;

bool Fits(const TF_KernelBuilder& kernel, const OpDef& op, const Attrs& attrs) {
  const AttrValue* label = attrs.Find("_kernel");
  if (kernel.op != op.name || kernel.device_type != "CPU" ||
      kernel.label != (label ? label->as_string() : "")) {
    return false;
  }
  return std::ranges::all_of(kernel.constraints, [&](const auto& constraint) {
    const AttrValue* value = attrs.Find(constraint.first);
    RF_REQUIRE(value, "a kernel constrains ", constraint.first, ", which is not an attribute");
    const auto types = value->kind() == AttrKind::kList ? value->as_list() : std::span(value, 1);
    return std::ranges::count(types, constraint.second, &AttrValue::as_type) == types.size();
  });
}

// A kernel with the state that its `create` function made.
struct Instance {
  ~Instance() {
    if (kernel.destroy) kernel.destroy(state);
  }
  const TF_KernelBuilder& kernel;
  void* state;
};

// By label, which the runtime does not count among the attributes.
class Instances : public Object {
 public:
  std::string Describe() const override { return "<kernel of a plugin>"; }

  const Instance& For(const KernelContext& context) {
    const AttrValue* label = context.attrs().Find("_kernel");
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Instance>& instance = instances_[label ? label->as_string() : ""];
    if (instance) return *instance;
    TF_OpKernelConstruction construction{context.op(), AllAttrs(context)};
    const TF_KernelBuilder& kernel = ChooseKernel(context.op(), construction.attrs);
    auto made =
        std::make_unique<Instance>(kernel, kernel.create ? kernel.create(&construction) : nullptr);
    construction.status.ThrowIfFailed();
    return *(instance = std::move(made));
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Instance>> instances_;
};

// A plan has set memory aside for the outputs, by what the shape function said.
void CollectOutputs(TF_OpKernelContext& call) {
  KernelContext& kernel = call.kernel;
  for (int i = 0; i < kernel.num_outputs(); ++i) {
    if (!call.outputs[i]) Throw(Code::kInternal, "the kernel did not set output ", i);
    const Tensor given = ToTensor(&*call.outputs[i]);
    RF_REQUIRE(Compatible(given.shape(), kernel.output_shape(i)), "the kernel made output ", i,
               " of shape ", given.shape(), ", but the shape function said ",
               kernel.output_shape(i));
    const Tensor& result = kernel.AllocateOutput(i, given.shape());
    if (result.data() != given.data()) {
      CopyElements(given.dtype(), given.data(), result.mutable_data(), given.size());
    }
  }
}

void RequireIndex(int index, int count, std::string_view what) {
  if (index < 0 || index >= count)
    Throw(Code::kOutOfRange, "there is no ", what, " ", index, " among ", count);
}

const Tensor& InputAt(TF_OpKernelContext* context, int index) {
  RequireIndex(index, context->kernel.num_inputs(), "input");
  return context->kernel.input(index);
}

DType OutputType(TF_OpKernelContext* context, int index) {
  RequireIndex(index, context->outputs.size(), "output");
  return context->kernel.output_dtype(index);
}

void RequireOutputType(TF_OpKernelContext* context, int index, int type) {
  RF_REQUIRE(OutputType(context, index) == DTypeFromNumber(type), "output ", index, " must be ",
             OutputType(context, index), ", not ", DTypeFromNumber(type));
}

// Plugins expect aligned memory, and a plan uses that of an input again.
TF_Tensor* NewInput(TF_OpKernelContext* context, int index) {
  const Tensor& input = InputAt(context, index);
  const bool is_aligned = reinterpret_cast<uintptr_t>(input.data()) % kAlignment == 0;
  return NewTensor(is_aligned && !context->kernel.op().has(kStateful) ? input : input.Clone());
}

std::pair<int, int> RangeOf(TF_OpKernelContext* context, const char* name) {
  const KernelContext& kernel = context->kernel;
  const Dims counts = kernel.op().InputCounts(kernel.attrs(), kernel.num_inputs());
  for (int i = 0, start = 0; i < counts.size(); start += counts[i++]) {
    if (kernel.op().inputs[i].name == RequiredText(name, "the name"))
      return {start, start + counts[i]};
  }
  Throw(Code::kInvalidArgument, "there is no input named '", name, "'");
}

}  // namespace

const TF_KernelBuilder& rillflow::c::ChooseKernel(const OpDef& op, const Attrs& attrs) {
  const std::lock_guard lock(Plugins::Get().mutex);
  const TF_KernelBuilder* best = nullptr;
  bool is_tied = false;
  for (const auto& kernel : Plugins::Get().kernels) {
    if (!Fits(*kernel, op, attrs) || (best && kernel->priority < best->priority)) continue;
    is_tied = best && kernel->priority == best->priority;
    best = kernel.get();
  }
  RF_REQUIRE(!is_tied, "several kernels with priority ", best->priority, " fit");
  if (best) return *best;
  std::vector<std::string> settings;
  for (const auto& [name, value] : attrs) settings.push_back(StrCat(name, "=", value));
  Throw(Code::kNotFound, "no CPU kernel is registered for ", StrJoin(settings));
}

void rillflow::c::RunPluginKernel(KernelContext& context) {
  static std::atomic<int64_t> steps = 0;
  const Ref<Instances> instances = context.state<Instances>();
  const Instance& instance = instances->For(context);
  TF_OpKernelContext call{context, ++steps};
  call.outputs.resize(context.num_outputs());
  TF_AsyncOpKernelDoneCallback done = {&call};
  if (instance.kernel.compute) {
    instance.kernel.compute(instance.state, &call);
  } else {
    TF_IncNumDeferredOps(&call);
    instance.kernel.compute_async(instance.state, &call, &done);
  }
  std::unique_lock lock(call.mutex);
  call.is_over.wait(lock, [&] { return call.pending <= 0; });
  call.status.ThrowIfFailed();
  CollectOutputs(call);
}

void TF_IncNumDeferredOps(TF_OpKernelContext* context) {
  const std::lock_guard lock(context->mutex);
  ++context->pending;
}

void TF_DecNumDeferredOps(TF_OpKernelContext* context) {
  const std::lock_guard lock(context->mutex);
  --context->pending;
  context->is_over.notify_one();
}

void TF_RunAsyncOpKernelDoneCallback(TF_AsyncOpKernelDoneCallback* done) {
  TF_DecNumDeferredOps(done->context);
}

void TF_OpKernelContext_Failure(TF_OpKernelContext* context, TF_Status* status) {
  const std::lock_guard lock(context->mutex);
  GuardForLater(context->status, [&] { Required(status, "the status").ThrowIfFailed(); });
}

int TF_NumInputs(TF_OpKernelContext* context) { return context->kernel.num_inputs(); }

int TF_NumOutputs(TF_OpKernelContext* context) { return context->outputs.size(); }

TF_DataType TF_InputDatatype(TF_OpKernelContext* context, int index) {
  return Guard(nullptr, [&] { return FromDType(InputAt(context, index).dtype()); });
}

TF_DataType TF_ExpectedOutputDataType(TF_OpKernelContext* context, int index) {
  return Guard(nullptr, [&] { return FromDType(OutputType(context, index)); });
}

void TF_GetInput(TF_OpKernelContext* context, int index, TF_Tensor** tensor, TF_Status* status) {
  Guard(status, [&] {
    TF_Tensor*& place = Required(tensor, "the place for the tensor");
    place = NewInput(context, index);
  });
}

void TF_GetInputByName(TF_OpKernelContext* context, const char* name, TF_Tensor** tensor,
                       TF_Status* status) {
  Guard(status, [&] {
    const auto [start, stop] = RangeOf(context, name);
    RF_REQUIRE(stop == start + 1, name, " is a list of ", stop - start, " inputs");
    TF_GetInput(context, start, tensor, status);
  });
}

void TF_InputRange(TF_OpKernelContext* context, const char* name, TF_InputRange_Args* range) {
  range->start = range->stop = -1;
  Guard(range->status, [&] { std::tie(range->start, range->stop) = RangeOf(context, name); });
}

TF_Tensor* TF_AllocateOutput(TF_OpKernelContext* context, int index, TF_DataType type,
                             const int64_t* dims, int num_dims, size_t, TF_Status* status) {
  return Guard(status, [&] {
    RequireOutputType(context, index, NumberOf(type));
    OwnedTensor output(NewTensor(context->kernel.AllocateOutput(index, ShapeOf(dims, num_dims))));
    context->outputs[index] = *output;
    return output.release();
  });
}

TF_Tensor* TF_ForwardInputOrAllocateOutput(TF_OpKernelContext* context, const int*, int, int index,
                                           const int64_t* dims, int num_dims, int* forwarded_input,
                                           TF_Status* status) {
  if (forwarded_input) *forwarded_input = -1;
  return TF_AllocateOutput(context, index, TF_ExpectedOutputDataType(context, index), dims,
                           num_dims, 0, status);
}

void TF_SetOutput(TF_OpKernelContext* context, int index, const TF_Tensor* tensor,
                  TF_Status* status) {
  Guard(status, [&] {
    RequireOutputType(context, index, Required(tensor, "the tensor").type);
    // The caller may free its strings before the op is over.
    context->outputs[index] =
        tensor->type == TF_STRING ? *OwnedTensor(NewTensor(ToTensor(tensor))) : *tensor;
  });
}

TF_Tensor* TF_GetMutableOutput(TF_OpKernelContext* context, int index, TF_Status* status) {
  return Guard(status, [&] {
    RequireIndex(index, context->outputs.size(), "output");
    RF_REQUIRE(context->outputs[index], "output ", index, " has not been set");
    return new TF_Tensor(*context->outputs[index]);
  });
}

TF_Tensor* TF_AllocateTemp(TF_OpKernelContext*, TF_DataType type, const int64_t* dims, int num_dims,
                           TF_AllocatorAttributes*, TF_Status* status) {
  return Guard(status, [&] { return NewTensor(Tensor(ToDType(type), ShapeOf(dims, num_dims))); });
}

void TF_AssignVariable(TF_OpKernelContext* context, int variable_index, int value_index,
                       bool validate_shape, void (*)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*),
                       TF_Status* status) {
  Guard(status, [&] {
    Variable& variable = Variable::From(InputAt(context, variable_index));
    const Tensor& value = InputAt(context, value_index);
    if (validate_shape && variable.is_initialized()) {
      MergeShapes(variable.Read().shape(), value.shape(),
                  "the shapes of the variable and the value");
    }
    variable.Assign(value.Clone());
  });
}

void TF_AssignUpdateVariable(TF_OpKernelContext* context, int variable_index, int value_index,
                             int kind, int is_variant,
                             void (*)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*),
                             void (*update)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*, int),
                             TF_Status* status) {
  Guard(status, [&] {
    const Tensor& value = InputAt(context, value_index);
    RF_REQUIRE(update && !is_variant && kPlainData.contains(value.dtype()),
               "only numbers can be updated, by a function");
    Variable& variable = Variable::From(InputAt(context, variable_index));
    variable.RequireDType(value.dtype());
    variable.Update([&](const Tensor& current) {
      MergeShapes(current.shape(), value.shape(), "the shapes of the variable and the value");
      update(context, OwnedTensor(NewTensor(current)).get(),
             OwnedTensor(NewInput(context, value_index)).get(), kind);
    });
  });
}

bool TF_IsHostMemoryInput(TF_OpKernelContext* context, int index, TF_Status* status) {
  return Guard(status, [&] { return InputAt(context, index), true; });
}

bool TF_IsHostMemoryOutput(TF_OpKernelContext* context, int index, TF_Status* status) {
  return Guard(status, [&] { return OutputType(context, index), true; });
}

bool TF_IsRefInput(TF_OpKernelContext* context, int index, TF_Status* status) {
  return Guard(status, [&] { return InputAt(context, index), false; });
}

SP_Stream TF_GetStream(TF_OpKernelContext*, TF_Status* status) {
  TF_SetStatus(status, TF_FAILED_PRECONDITION, "a CPU has no stream");
  return nullptr;
}

int TF_GetDeviceId(TF_OpKernelContext*) { return HostDevice().index(); }

TF_StringView TF_GetDeviceName(TF_OpKernelContext*) {
  return {HostDevice().name().data(), HostDevice().name().size()};
}

uint64_t TF_GetFrameId(TF_OpKernelContext*) { return 0; }

int64_t TF_GetIterId(TF_OpKernelContext*) { return 0; }

int64_t TF_StepId(TF_OpKernelContext* context) { return context->step; }

int64_t TF_GetStepId(TF_OpKernelContext* context) { return context->step; }

int TF_GetGraphDefVersion(TF_OpKernelContext*) { return kGraphVersion; }

TF_StringView TF_GetOpKernelName(TF_OpKernelContext* context) {
  return {context->kernel.op().name.data(), context->kernel.op().name.size()};
}
