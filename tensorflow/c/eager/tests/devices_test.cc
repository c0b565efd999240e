// Custom devices: the example plugin, devices made for one test, and the parallel device.
#include <dlfcn.h>

#include "tensorflow/c/eager/tests/fixture.h"
#include "tensorflow/examples/logging_device/logging_device.h"

namespace c_testing {
namespace {

void Close(FILE* file) { std::fclose(file); }

class Custom : public Eager {
 protected:
  ~Custom() override { context.reset(); }

  void AddLogger(const char* name, bool is_strict, TF_Status* status = Ok()) {
    static void* plugin = dlopen(std::getenv("LOGGING_DEVICE"), RTLD_NOW);
    ASSERT_TRUE(plugin) << dlerror();
    reinterpret_cast<decltype(&RegisterLoggingDevice)>(dlsym(plugin, "RegisterLoggingDevice"))(
        context, name, kCpu1, is_strict, log_, status);
  }

  // What has been logged since the last call.
  std::string TakeLog() {
    std::string text(std::ftell(log_), ' ');
    std::rewind(log_);
    text.resize(std::fread(text.data(), 1, text.size(), log_));
    std::rewind(log_);
    return text;
  }

  void AddParallel(const char* name, std::vector<const char*> parts = {kCpu0, kCpu1}) {
    TFE_RegisterParallelDevice(context, name, parts.data(), parts.size(), Ok());
  }

  Handle Pack(Handles parts, const char* device = kCustom0, TF_Status* status = Ok()) {
    return Call("TPUReplicatedInput", parts, device, status);
  }

  std::vector<Handle> Unpack(TFE_TensorHandle* handle) {
    const Op op = NewOp("TPUReplicatedOutput", {handle});
    TFE_OpSetAttrInt(op, "num_replicas", 2);
    return ExecuteAll(op);
  }

  Numbers ReadParts(TFE_TensorHandle* handle) {
    Numbers all;
    for (const Handle& part : Unpack(handle)) all.push_back(Read(part).at(0));
    return all;
  }

 private:
  Owned<FILE, Close> log_ = std::tmpfile();
};
INSTANTIATE_TEST_SUITE_P(IsAsync, Custom, testing::Bool());

TEST_P(Custom, AnOpGoesToTheDeviceOfAnyInput) {
  AddLogger(kCustom0, false);
  AddFunction("squared", "Square");
  EXPECT_TRUE(TFE_IsCustomDevice(context, kCustom0));
  EXPECT_FALSE(TFE_IsCustomDevice(context, kCpu1));
  Handle result = Call("squared", {Call("MatMul", {Square(), CopyTo(kCustom0, Square())})});
  EXPECT_EQ(TakeLog(), "copy in\nMatMul\nsquared\n");
  EXPECT_EQ(DeviceOf(result), kCustom0);
  EXPECT_EQ(TFE_TensorHandleDim(result, 1, Ok()), 2);
  EXPECT_EQ(SummaryOf(result), std::string("4 logged elements on ") + kCpu1);
  EXPECT_EQ(TakeLog(), "");
  EXPECT_EQ(Read(result), (Numbers{49, 100, 225, 484}));
  EXPECT_EQ(DeviceOf(Call("Neg", {result}, kCpu0)), kCpu0);
  context.reset();
  EXPECT_EQ(TakeLog(), "copy out\ncopy out\ndeleted\n");
}

TEST_P(Custom, ADeviceMayInsistOnExplicitPlacement) {
  AddLogger(kCustom0, true);
  AddLogger(kCustom1, false);
  const Handle strict = Call("Neg", {Scalar(1)}, kCustom0);
  Call("Neg", {strict}, "", Fails(TF_INVALID_ARGUMENT, "explicitly"));
  EXPECT_EQ(Read(Call("Neg", {strict}, kCustom0)), Numbers{1});
  Call("AddV2", {strict, CopyTo(kCustom1, Scalar(1))}, "",
       Fails(TF_INVALID_ARGUMENT, std::string(kCustom0) + " and " + kCustom1));
}

TEST_P(Custom, AVariableKeepsItsOpsOnItsDevice) {
  AddLogger(kCustom0, false);
  const Handle variable = NewVariable(Scalar(1), kCustom0);
  Call("AssignAddVariableOp", {variable, Scalar(2)}, kCpu0);
  EXPECT_EQ(Read(ReadVariable(variable)), Numbers{3});
  EXPECT_EQ(TakeLog(),
            "VarHandleOp\nAssignVariableOp\nAssignAddVariableOp\nReadVariableOp\ncopy out\n");
}

TEST_P(Custom, TheErrorOfAnInnerOpComesThrough) {
  AddLogger(kCustom0, false);
  const Fails mismatch(TF_INVALID_ARGUMENT, kMismatch);
  const Op op = NewOp("MatMul", {Square(), Tall()}, kCustom0);
  if (is_async()) {
    TFE_TensorHandleGetStatus(Execute(op), mismatch);
  } else {
    Execute(op, mismatch);
  }
}

TEST_P(Custom, AFailedRegistrationDeletesTheDevice) {
  AddLogger(kCustom0, false);
  AddLogger(kCustom0, false, Fails(TF_ALREADY_EXISTS));
  AddLogger(kCpu0, false, Fails(TF_ALREADY_EXISTS));
  AddLogger("/device:CUSTOM:1", false, Fails(TF_INVALID_ARGUMENT, "full device name"));
  AddLogger("/job:far/replica:0/task:0/device:CUSTOM:1", false, Fails(TF_UNIMPLEMENTED));
  EXPECT_EQ(TakeLog(), "deleted\ndeleted\ndeleted\ndeleted\n");
}

// Its handles are scalars whose data is a float, and it takes no op but Neg.
TEST_P(Custom, OptionalFunctions) {
  TFE_CustomDevice device = {};
  device.execute = [](const TFE_Op*, int*, TFE_TensorHandle**, TF_Status*, void*) {};
  device.copy_tensor_from_device = [](TFE_Context*, TFE_TensorHandle* handle, const char*,
                                      TF_Status* status, void*) {
    return Scalar(*static_cast<float*>(TFE_TensorHandleDevicePointer(handle, status))).release();
  };
  device.pack = [](TFE_Context*, TFE_TensorHandle**, int count, TF_Status*, void*) {
    return Scalar(count).release();
  };
  device.shall_pin_to_this_device = [](const TFE_Op* op, TF_Status* status) {
    return std::string(TFE_OpGetName(op, status)) == "Neg";
  };
  TFE_RegisterCustomDevice(context, device, kCustom0, nullptr, Ok());
  TFE_CustomDeviceTensorHandle methods = {};
  methods.num_dims = [](void*, TF_Status*) { return 0; };
  methods.dim = [](void*, int, TF_Status*) { return int64_t{0}; };
  methods.deallocator = [](void* data) { delete static_cast<float*>(data); };
  const auto wrap = [&](const char* name, TF_Status* status) -> Handle {
    return TFE_NewCustomDeviceTensorHandle(context, name, TF_FLOAT, new float(3), methods, status);
  };
  const Handle three = wrap(kCustom0, Ok());
  EXPECT_FALSE(wrap(kCpu0, Fails(TF_INVALID_ARGUMENT)));
  EXPECT_EQ(SummaryOf(three), "3");
  EXPECT_EQ(Read(Call("Square", {three})), Numbers{9});
  Call("Neg", {three}, kCpu0, Fails(TF_INTERNAL, "did not give"));
  CopyTo(kCustom0, Scalar(1), Fails(TF_UNIMPLEMENTED, "copy_tensor_to_device"));
  Handles parts = {three, three};
  int count = 2;
  EXPECT_EQ(Read(Handle(TFE_CreatePackedTensorHandle(context, parts.data(), &count, Ok()))),
            Numbers{2});
}

TEST_P(Custom, TheParallelDeviceRunsAnOpOnEachComponent) {
  AddParallel(kCustom0);
  AddFunction("squared", "Square");
  const Handle variable = NewVariable(Pack({Scalar(1), Call("Neg", {Scalar(2)})}), kCustom0);
  Call("AssignAddVariableOp", {variable, Call("_EagerConst", {Scalar(10)}, kCustom0)});
  const Handle result = Call("squared", {ReadVariable(variable)});
  EXPECT_EQ(ReadParts(result), (Numbers{121, 64}));
  EXPECT_EQ(DeviceOf(Unpack(result).at(1)), kCpu1);
  EXPECT_EQ(SummaryOf(result), "{\"CPU:0\": 121, \"CPU:1\": 64}");
  EXPECT_EQ(ReadParts(Execute(NewAllReduce({result}, kCustom0))), (Numbers{185, 185}));
}

TEST_P(Custom, TheParallelDeviceRefusesOtherCopies) {
  AddParallel(kCustom0);
  const Handle packed = Pack({Square(), Tall()});
  Call("Mul", {packed, Scalar(1)}, "", Fails(TF_INVALID_ARGUMENT, "First pack non-parallel"));
  CopyTo(kCustom0, Scalar(1), Fails(TF_UNIMPLEMENTED, "on to a parallel device"));
  CopyTo(kCpu0, packed, Fails(TF_UNIMPLEMENTED, "out of a parallel device"));
  Resolve(packed, Fails(TF_UNIMPLEMENTED, "out of a parallel device"));
  Pack({Scalar(1)}, kCustom0, Fails(TF_INVALID_ARGUMENT, "2 components"));
  EXPECT_EQ(TFE_TensorHandleDim(packed, 0, Ok()), -1);
  Call("MatMul", {Pack({Square(), Square()}), packed}, "", Fails(TF_INVALID_ARGUMENT, kMismatch));
  TFE_RegisterParallelDevice(context, kCustom1, nullptr, 0, Fails(TF_INVALID_ARGUMENT));
}

TEST_P(Custom, AComponentMayBeACustomDevice) {
  AddLogger(kCustom1, true);
  AddParallel(kCustom0, {kCpu0, kCustom1});
  AddFunction("squared", "Square");
  const Handle squares = Call("squared", {Pack({Scalar(2), Scalar(3)})});
  const Handle sums = Execute(NewAllReduce({squares}, ""));
  EXPECT_EQ(TakeLog(), "Identity\nPartitionedCall\nCollectiveReduce\n");
  EXPECT_EQ(ReadParts(sums), (Numbers{13, 13}));
}

}  // namespace
}  // namespace c_testing
