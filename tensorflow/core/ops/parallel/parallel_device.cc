#include "tensorflow/core/ops/parallel/parallel_device.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "tensorflow/core/framework/replica.h"
#include "tensorflow/core/ops/debugging/tensor_text.h"
#include "tensorflow/core/runtime/async_executor.h"
#include "tensorflow/core/runtime/gradients.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/thread_options.h"

namespace rillflow {
namespace {

// Enough for the axes and shapes that gradients read.
constexpr int64_t kMostComparedBytes = 1024;
constexpr size_t kLongestQuotedValue = 100;

bool AreEqual(const Tensor& a, const Tensor& b) {
  if (a.shape() != b.shape()) return false;
  return a.data() == b.data() || a.size() == 0 ||
         (kPlainData.contains(a.dtype()) && a.bytes() <= kMostComparedBytes &&
          std::memcmp(a.data(), b.data(), a.bytes()) == 0);
}

class Components : public Payload {
 public:
  Components(Values values, const std::vector<Device*>& devices)
      : values_(std::move(values)), devices_(devices), shape_(values_[0].info().shape) {
    for (const Value& value : values_) shape_ = RelaxShapes(shape_, value.info().shape);
  }

  const Values& values() const { return values_; }

  // A size on which the components differ is unknown.
  const Shape& shape() override {
    if (shape_.has_rank()) return shape_;
    Throw(Code::kUnimplemented,
          "a parallel tensor has no shape when its components do not all have the same rank");
  }

  const Tensor& tensor() override {
    if (values_.size() == 1 && devices_[0]->uses_host_memory()) return values_[0].tensor();
    Throw(Code::kUnimplemented,
          "Trying to copy a tensor out of a parallel device. It has a component for each device, "
          "so it must be unpacked explicitly");
  }

  std::string Summarize() override {
    std::string text = "{";
    for (int i = 0; i < values_.size(); ++i) {
      text += StrCat(i ? ", \"" : "\"", devices_[i]->type(), ":", devices_[i]->index(),
                     "\": ", SummarizeValue(values_[i]));
    }
    return text + "}";
  }

  ValueInfo Info(DType dtype) override {
    const Contents contents = values_[0].info().contents;
    const bool agree = std::ranges::all_of(
        values_, [&](const Value& value) { return value.info().contents == contents; });
    return ValueInfo({dtype, shape_}, agree ? contents : Contents());
  }

  const Tensor* constant() override {
    const Tensor* first = values_[0].constant();
    for (const Value& value : values_) {
      const Tensor* own = value.constant();
      if (!own || !value.device()->uses_host_memory() || !AreEqual(*first, *own)) return nullptr;
    }
    return first;
  }

 private:
  const Values values_;
  const std::vector<Device*>& devices_;
  Shape shape_;
};

Values ApplyOn(Device* device, const OpDef& op, ValueSpan inputs, const Attrs& attrs = {}) {
  const ScopedAssignment<Device*> scope(ThreadState::Get().device, device);
  return Apply(op, inputs, attrs);
}

// Calls task(i) for each i at once, since the tasks may wait for each other. The first failure
// cancels the rest, and is thrown.
void RunConcurrently(int count, FunctionRef<void(int)> task) {
  const auto cancellation =
      MakeRef<Cancellation>(Ref<Cancellation>::Share(thread_options.cancellation));
  Context* context = ThreadState::Get().context;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto guard = [&](FunctionRef<void()> work) {
    try {
      work();
    } catch (const std::exception&) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      cancellation->Cancel();
    }
  };
  const auto run = [&](int i) {
    const ScopedAssignment<Context*> in_context(ThreadState::Get().context, context);
    const ScopedAssignment<Cancellation*> together(thread_options.cancellation, cancellation.get());
    guard([&] { task(i); });
  };
  std::vector<std::thread> threads;
  guard([&] {
    for (int i = 1; i < count; ++i) threads.emplace_back(run, i);
    run(0);
  });
  {
    const BlockingRegion region;
    for (std::thread& thread : threads) thread.join();
  }
  if (failure) std::rethrow_exception(failure);
}

void NeedsParallelDevice(KernelContext&) {
  Throw(Code::kInvalidArgument, "it runs only on a parallel device");
}

void PackGrad(GradContext& context) {
  const Values parts =
      Apply("TPUReplicatedOutput", {context.grad()}, {{"num_replicas", context.num_inputs()}});
  for (int i = 0; i < parts.size(); ++i) context.set(i, parts[i]);
}

void UnpackGrad(GradContext& context) {
  Values parts;
  for (int i = 0; i < context.num_outputs(); ++i) parts.push_back(context.grad(i));
  const CustomScopeOf scope(context.input(0));
  context.set(0, Call("TPUReplicatedInput", parts));
}

RF_OP_FAMILY(ParallelValues) {
  Op("TPUReplicatedInput(inputs: N * T; is_mirrored_variable: bool = false, index: int = -1, "
     "is_packed: bool = false) -> output: T")
      .Cpu(NeedsParallelDevice)
      .Grad(PackGrad);
  Op("TPUReplicatedOutput(input: T; num_replicas: int) -> outputs: num_replicas * T")
      .Cpu(NeedsParallelDevice)
      .Grad(UnpackGrad, SaveInput(0));
}

}  // namespace

ParallelDevice::ParallelDevice(std::string type, int index, std::vector<Device*> components)
    : CustomDevice(std::move(type), index), components_(std::move(components)) {
  RF_REQUIRE(!components_.empty(), "a parallel device needs at least one component");
}

Value ParallelDevice::Pack(Values components) {
  const DType dtype = components[0].dtype();
  return Value(dtype, MakeRef<Components>(std::move(components), components_), this);
}

const Values& ParallelDevice::Unpack(const Value& value) const {
  if (value.device() == this) return static_cast<Components*>(value.deferred())->values();
  std::string text = SummarizeValue(value);
  if (text.size() > kLongestQuotedValue) text = text.substr(0, kLongestQuotedValue) + "[...]";
  Throw(Code::kInvalidArgument, "Got a non-parallel tensor TensorHandle(", text,
        ", shape=", value.info().shape, ", dtype=", value.dtype(),
        ", device=", value.device()->name(), ") as an input on ", name(),
        ". First pack non-parallel tensors for each device into a parallel tensor");
}

std::vector<Values> ParallelDevice::RunOnEach(const OpDef& op, ValueSpan inputs,
                                              const Attrs& attrs) const {
  const int count = components_.size();
  std::vector<Values> values(count);
  for (const Value& input : inputs) {
    for (int i = 0; const Value& part : Unpack(input)) values[i++].push_back(part);
  }
  const uint64_t outer = current_replica;
  const auto run = [&](int i) {
    const ScopedAssignment<uint64_t> replica(current_replica, (outer << 16) + i + 1);
    values[i] = ApplyOn(components_[i], op, values[i], attrs);
  };
  if (op.has(kMayBlock)) {
    RunConcurrently(count, run);
  } else {
    // A large kernel uses all the cores by itself, and a small one would not repay a thread.
    for (int i = 0; i < count; ++i) run(i);
  }
  return values;
}

Values ParallelDevice::Execute(const OpDef& op, ValueSpan inputs, const Attrs& attrs) {
  static const OpDef &pack = GetOp("TPUReplicatedInput"), &unpack = GetOp("TPUReplicatedOutput"),
                     &constant = GetOp("_EagerConst"), &identity = GetOp("Identity");
  if (thread_options.executor) thread_options.executor->Wait();
  const ScopedAssignment<ThreadOptions> at_once(thread_options,
                                                {.cancellation = thread_options.cancellation});
  const int count = components_.size();
  if (&op == &unpack) {
    const int64_t wanted = OpContext(op, attrs).attr("num_replicas").as_int();
    RF_REQUIRE(inputs.size() == 1 && wanted == count, name(), " unpacks 1 input into ", count,
               " outputs, not ", inputs.size(), " into ", wanted);
    return Unpack(inputs[0]);
  }
  if (&op == &pack || (&op == &constant && inputs.size() == 1 && inputs[0].device() != this)) {
    RF_REQUIRE(&op == &constant || inputs.size() == count, name(), " has ", count,
               " components, but got ", inputs.size(), " inputs");
    Values parts;
    for (Device* device : components_) {
      const Value& input = inputs[&op == &pack ? parts.size() : 0];
      RF_REQUIRE(input.device() != this, "input ", parts.size(), " is a parallel tensor already");
      RF_REQUIRE(input.dtype() == inputs[0].dtype(), "the components must have one dtype, not ",
                 inputs[0].dtype(), " and ", input.dtype());
      parts.push_back(ApplyOn(device, &op == &pack ? identity : constant, {input})[0]);
    }
    return {Pack(std::move(parts))};
  }
  const std::vector<Values> results = RunOnEach(op, inputs, attrs);
  for (const Values& result : results) {
    RF_REQUIRE(result.size() == results[0].size(), "the components gave ", results[0].size(),
               " and ", result.size(), " outputs");
  }
  Values outputs;
  for (int k = 0; k < results[0].size(); ++k) {
    Values parts;
    for (const Values& result : results) parts.push_back(result[k]);
    outputs.push_back(Pack(std::move(parts)));
  }
  return outputs;
}

std::string SummarizeValue(const Value& value) {
  if (Payload* payload = Payload::Of(value)) return payload->Summarize();
  const Tensor tensor = TensorOn(HostDevice(), value);
  if (!kObjects.contains(tensor.dtype())) return NestedText(tensor, /*edge_items=*/3);
  const Object* object = tensor.object_or_null();
  return object ? object->Describe() : ToString(tensor);
}

}  // namespace rillflow
