// The parts of the runtime that Python does not reach: handles that are not ready, and devices.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "tensorflow/core/framework/accelerator.h"
#include "tensorflow/core/runtime/promise.h"
#include "tensorflow/core/runtime/tape.h"

namespace rillflow {
namespace {

RF_OP_FAMILY(ForTests) {
  Op("Identity(x: T) -> y: T")
      .Cpu([](KernelContext& context) { context.set_output(0, context.input(0)); })
      .Grad(ForwardGradients);
  Op("_EagerConst(x: T) -> y: T").Cpu([](KernelContext& context) {
    context.set_output(0, context.input(0));
  });
  Op("Double(x: T) -> y: T")
      .Types("T", DType::kFloat32)
      .Shape(ScalarOutputs)
      .Cpu([](KernelContext& context) {
        *context.output().mutable_data<float>() = 2 * context.input(0).DoubleAt(0);
      })
      .Grad([](GradContext& context) { context.set(0, Call("Double", {context.grad()})); });
  Op("Quadruple(x: T) -> y: T").Expand([](ExpandContext& context) {
    context.set_output(0, Call("Double", {Call("Double", context.inputs())}));
  });
}

double Read(const Value& value) { return TensorOn(HostDevice(), value).DoubleAt(0); }

TEST(Runtime, AnOpWaitsForAPendingInput) {
  const auto promise = MakeRef<Promise>();
  const Value pending(DType::kFloat32, promise, nullptr);
  std::thread producer([&] { promise->Resolve(Tensor::Scalar(DType::kFloat32, 3)); });
  EXPECT_EQ(Read(Call("Double", {pending})), 6);
  producer.join();
}

TEST(Runtime, AFailedInputPassesItsErrorOn) {
  const auto promise = MakeRef<Promise>();
  promise->Fail(Error(Code::kAborted, "lost"));
  EXPECT_THAT([&] { Call("Double", {Value(DType::kFloat32, promise, nullptr)}); },
              testing::Throws<Error>(testing::Property(&Error::code, Code::kAborted)));
}

TEST(Runtime, AnExpansionGivesTheKernelAndTheGradient) {
  const auto tape = MakeRef<Tape>();
  const Value x = Scalar(DType::kFloat32, 1);
  tape->Watch(x);
  Value y;
  {
    const RecorderScope recording({tape});
    y = Call("Quadruple", {x});
  }
  const Gradient seed[] = {Scalar(DType::kFloat32, 10)};
  EXPECT_EQ(Read(y), 4);
  EXPECT_EQ(Read(tape->Differentiate({y}, seed, {x})[0].values), 40);
}

// Wraps host values, and notes the ops that it is given.
class LoggingDevice : public CustomDevice {
 public:
  LoggingDevice() : CustomDevice("LOG", 0) {}

  Values Execute(const OpDef& op, ValueSpan inputs, const Attrs& attrs) override {
    log += op.name;
    const auto payload = MakeRef<Promise>();
    payload->Resolve(Apply(op, {Value(inputs[0].tensor())}, attrs)[0].tensor());
    return {Value(inputs[0].dtype(), payload, this)};
  }

  std::string log;
};

TEST(Runtime, ACustomDeviceGetsTheOpsOfItsScopeAndOfItsValues) {
  LoggingDevice device;
  Value inside;
  {
    const ScopedAssignment<Device*> scope(ThreadState::Get().device, &device);
    inside = Call("Double", {Scalar(DType::kFloat32, 1)});
  }
  const Value outside = Call("Quadruple", {inside});
  EXPECT_EQ(outside.device(), &device);
  EXPECT_EQ(Read(outside), 8);
  EXPECT_EQ(device.log, "_EagerConstDoubleQuadruple");
}

// A backend with its own memory, and a kernel for only one op.
class CountingDevice : public Accelerator {
 public:
  CountingDevice() : Accelerator("OWN", 0, 0) {}
  Tensor CopyFromHost(const Tensor& tensor) override { return ++uploads, tensor.Clone(); }
  Tensor CopyToHost(const Tensor& tensor) override { return ++downloads, tensor.Clone(); }
  bool CanRun(const OpDef& op) const override { return op.name == "Double"; }
  bool Execute(const OpDef& op, const Attrs& attrs, std::span<const Tensor* const> inputs,
               SmallVector<Tensor, 1>& results) override {
    KernelContext kernel(op, attrs, inputs);
    kernel.Run();
    results.push_back(kernel.results()[0]);
    return true;
  }

  Tensor Hold(const Tensor& tensor) override { return CopyFromHost(tensor); }
  Tensor Download(const Tensor& tensor) override { return CopyToHost(tensor); }
  Tensor Lend(const Tensor& tensor, bool) override { return tensor; }
  Tensor Borrow(const Tensor& foreign, IntSpan) override { return foreign; }
  MemoryStats memory_stats() override { return {}; }
  void ResetPeakMemory() override {}
  void ReleaseCachedMemory() override {}

  int uploads = 0, downloads = 0;
};

TEST(Runtime, InputsAreCopiedToTheDeviceThatRunsTheOp) {
  CountingDevice device;
  const ScopedAssignment<Device*> scope(ThreadState::Get().device, &device);
  const Value twice = Call("Double", {Call("Double", {Scalar(DType::kFloat32, 1)})});
  EXPECT_EQ(std::pair(device.uploads, device.downloads), std::pair(1, 0));
  const Value fallen_back = Call("Identity", {twice});
  EXPECT_EQ(fallen_back.device(), &HostDevice());
  EXPECT_EQ(std::pair(device.downloads, Read(fallen_back)), std::pair(1, 4.0));
}

}  // namespace
}  // namespace rillflow
