// Handles, and their exchange through DLPack.
#include "dlpack/dlpack.h"
#include "tensorflow/c/eager/dlpack.h"
#include "tensorflow/c/eager/tests/fixture.h"

// As a program compiled against TensorFlow's header calls it.
void* ToDLPackInNamespace(TFE_TensorHandle*, TF_Status*) asm(
    "_ZN10tensorflow18TFE_HandleToDLPackEP16TFE_TensorHandleP10TSL_Status");

namespace c_testing {
namespace {

TEST_P(Eager, AHandleDescribesItself) {
  const Handle handle = Call("Neg", {Tall()}, kCpu1);
  EXPECT_EQ(TFE_TensorHandleDataType(handle), TF_FLOAT);
  EXPECT_EQ(TFE_TensorHandleNumDims(handle, Ok()), 2);
  EXPECT_EQ(TFE_TensorHandleDim(handle, 0, Ok()), 3);
  EXPECT_EQ(TFE_TensorHandleDim(handle, 2, Fails(TF_INVALID_ARGUMENT, "no axis 2")), -1);
  EXPECT_EQ(TFE_TensorHandleNumElements(handle, Ok()), 6);
  EXPECT_EQ(TFE_TensorHandleDeviceMemorySize(handle, Ok()), 24);
  EXPECT_STREQ(TFE_TensorHandleBackingDeviceName(handle, Ok()), kCpu1);
  EXPECT_STREQ(TFE_TensorHandleDeviceType(handle, Ok()), "CPU");
  EXPECT_EQ(TFE_TensorHandleDeviceID(handle, Ok()), 1);
  EXPECT_EQ(SummaryOf(handle), "[[-1 -2]\n [-3 -4]\n [-5 -6]]");
  const Owned<TFE_TensorDebugInfo, TFE_DeleteTensorDebugInfo> info =
      TFE_TensorHandleTensorDebugInfo(handle, Ok());
  EXPECT_EQ(TFE_TensorDebugInfoOnDeviceNumDims(info), 2);
  EXPECT_EQ(TFE_TensorDebugInfoOnDeviceDim(info, 1), 2);
}

TEST_P(Eager, ANullHandleSetsTheStatus) {
  const auto invalid = [] { return Fails(TF_INVALID_ARGUMENT, "Invalid handle"); };
  EXPECT_FALSE(Resolve(nullptr, invalid()));
  EXPECT_EQ(TFE_TensorHandleDeviceName(nullptr, invalid()), nullptr);
  EXPECT_EQ(TFE_TensorHandleNumDims(nullptr, invalid()), -1);
  EXPECT_FALSE(CopyTo(kCpu1, nullptr, invalid()));
  EXPECT_EQ(TFE_NewTensorHandle(nullptr, Fails(TF_INVALID_ARGUMENT)), nullptr);
}

TEST_P(Eager, ACopyOnTheSameDeviceSharesTheBuffer) {
  const Handle moved = CopyTo("CPU:1", Square());
  const Handle same = CopyTo(kCpu1, moved);
  const Handle shared = TFE_TensorHandleCopySharingTensor(moved, Ok());
  EXPECT_EQ(DeviceOf(same), kCpu1);
  EXPECT_EQ(TFE_TensorHandleDevicePointer(same, Ok()), TFE_TensorHandleDevicePointer(moved, Ok()));
  EXPECT_EQ(Read(CopyTo(kCpu0, shared)), (Numbers{1, 2, 3, 4}));
  CopyTo("Other:0", moved, Fails(TF_INVALID_ARGUMENT, "Other:0 unknown device"));
}

TEST_P(Eager, HandlesAndOpsOutliveTheirContext) {
  const Handle handle = Call("Neg", {Scalar(1)}, kCpu1);
  const Op op = NewOp("Neg", {handle});
  context = TFE_NewContext(TwoCpus(is_async()), Ok());
  EXPECT_EQ(Read(handle), Numbers{-1});
  EXPECT_EQ(DeviceOf(handle), kCpu1);
  Execute(op, Fails(TF_FAILED_PRECONDITION, "deleted"));
  TFE_OpAddInput(NewOp("Neg"), handle, Fails(TF_INVALID_ARGUMENT, "another context"));
}

TEST_P(Eager, AHandleFreesTheCallersMemoryOnce) {
  float data[] = {1, 2};
  const int64_t size = 2;
  int freed = 0;
  const auto wrap = [&](size_t length, TF_Status* status) -> Handle {
    return TFE_NewTensorHandleFromDeviceMemory(
        context, kCpu1, TF_FLOAT, &size, 1, data, length,
        [](void*, size_t, void* count) { ++*static_cast<int*>(count); }, &freed, status);
  };
  EXPECT_EQ(Read(Call("Neg", {wrap(sizeof data, Ok())})), (Numbers{-1, -2}));
  EXPECT_EQ(freed, 1);
  EXPECT_FALSE(wrap(4, Fails(TF_INVALID_ARGUMENT, "does not fit")));
  EXPECT_EQ(freed, 2);

  EXPECT_EQ(Read(Handle(TFE_NewTensorHandleFromScalar(TF_FLOAT, data, 4, Ok()))), Numbers{1});
  TFE_NewTensorHandleFromScalar(TF_DOUBLE, data, 4, Fails(TF_INVALID_ARGUMENT, "8 bytes"));
  const Tensor tensor = TFE_AllocateHostTensor(context, TF_FLOAT, &size, 1, Ok());
  std::memcpy(TF_TensorData(tensor), data, sizeof data);
  EXPECT_EQ(Read(Handle(TFE_NewTensorHandleFromTensor(context, tensor, Ok()))), (Numbers{1, 2}));
}

TEST_P(Eager, DLPackSharesMemoryBothWays) {
  Handle source = Call("Neg", {Square()}, kCpu1);
  const std::unique_ptr<DLDevice> device(static_cast<DLDevice*>(TFE_GetDLDevice(source, Ok())));
  EXPECT_EQ(device->device_type, kDLCPU);
  auto* managed = static_cast<DLManagedTensor*>(ToDLPackInNamespace(source, Ok()));
  void* data = TFE_TensorHandleDevicePointer(source, Ok());
  source.reset();
  const Handle back = tensorflow::TFE_HandleFromDLPack(managed, Ok(), context);
  EXPECT_EQ(TFE_TensorHandleDevicePointer(back, Ok()), data);

  managed = static_cast<DLManagedTensor*>(TFE_HandleToDLPack(back, Ok()));
  std::swap(managed->dl_tensor.strides[0], managed->dl_tensor.strides[1]);
  EXPECT_EQ(Read(Handle(TFE_HandleFromDLPack(managed, Ok(), context))), (Numbers{-1, -3, -2, -4}));

  managed = static_cast<DLManagedTensor*>(TFE_HandleToDLPack(back, Ok()));
  managed->dl_tensor.dtype.bits = 5;
  TFE_HandleFromDLPack(managed, Fails(TF_INVALID_ARGUMENT, "5 bits"), context);
  TFE_CallDLManagedTensorDeleter(managed);
  TFE_HandleToDLPack(HandleOf(Text("a")), Fails(TF_INVALID_ARGUMENT, "string"));
}

}  // namespace
}  // namespace c_testing
