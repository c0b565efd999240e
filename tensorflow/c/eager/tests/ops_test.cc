// Contexts, ops, attributes and functions.
#include <thread>

#include "tensorflow/c/eager/tests/fixture.h"

namespace c_testing {
namespace {

INSTANTIATE_TEST_SUITE_P(IsAsync, Eager, testing::Bool());

TEST_P(Eager, TheConfigGivesTheDevices) {
  TFE_SetLogicalCpuDevices(context, 3, "", Ok());
  const DeviceList devices = TFE_ContextListDevices(context, Ok());
  EXPECT_STREQ(TF_DeviceListName(devices, 1, Ok()), kCpu1);
  EXPECT_EQ(TF_DeviceListCount(devices), 3);
  TFE_ContextOptionsSetConfig(TwoCpus(false), "\xff", 1, Fails(TF_INVALID_ARGUMENT, "ConfigProto"));
  EXPECT_EQ(TFE_NewContext(nullptr, Fails(TF_INVALID_ARGUMENT)), nullptr);
}

TEST_P(Eager, AnOpRunsOnItsDevice) {
  const Handle product = Call("MatMul", {Square(), Square()}, "CPU:1");
  EXPECT_EQ(Read(product), (Numbers{7, 10, 15, 22}));
  EXPECT_EQ(DeviceOf(product), kCpu1);
  EXPECT_EQ(DeviceOf(Call("Neg", {product}, "/job:localhost")), kCpu0);
  Call("Neg", {product}, "CPU:7", Fails(TF_INVALID_ARGUMENT, "CPU:7 unknown device"));
  TFE_ContextSetSoftDevicePlacement(context, true, Ok());
  EXPECT_EQ(DeviceOf(Call("Neg", {product}, "CPU:7")), kCpu0);
  TFE_OpSetDevice(NewOp("Neg"), "nonsense", Fails(TF_INVALID_ARGUMENT, "Malformed"));
}

TEST_P(Eager, AnOpCanBeUsedAgain) {
  const Op op = NewOp("Neg", {Scalar(1)}, kCpu1);
  EXPECT_EQ(Read(Execute(op)), Numbers{-1});
  TFE_OpAddInput(op, Scalar(2), Ok());
  EXPECT_EQ(Read(Execute(op)), Numbers{-2});
  TFE_OpReset(op, "Square", nullptr, Ok());
  EXPECT_STREQ(TFE_OpGetName(op, Ok()), "Square");
  EXPECT_STREQ(TFE_OpGetDevice(op, Ok()), "");
  TFE_OpReset(op, "Missing", nullptr, Fails(TF_NOT_FOUND, "Missing"));
  Execute(op, Fails(TF_FAILED_PRECONDITION));
}

TEST_P(Eager, ThePolicyGovernsInputsOnOtherDevices) {
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_EXPLICIT);
  Call("Neg", {Int(1)}, kCpu1, Fails(TF_INVALID_ARGUMENT, "Tensors on conflicting devices"));
  EXPECT_EQ(Read(Call("Neg", {CopyTo(kCpu1, Scalar(1))}, kCpu1)), Numbers{-1});
  std::thread([&] {
    EXPECT_EQ(TFE_ContextGetDevicePlacementPolicy(context), TFE_DEVICE_PLACEMENT_SILENT);
    Call("Neg", {Scalar(1)}, kCpu1);
  }).join();
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32);
  Call("Neg", {Int(1)}, kCpu1);
  Call("Neg", {Scalar(1)}, kCpu1, Fails(TF_INVALID_ARGUMENT, "conflicting"));

  const Options options = TwoCpus(is_async());
  TFE_ContextOptionsSetDevicePlacementPolicy(options, TFE_DEVICE_PLACEMENT_WARN);
  context = TFE_NewContext(options, Ok());
  testing::internal::CaptureStderr();
  Call("Neg", {Scalar(1)}, kCpu1);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("Neg: input #0"), std::string::npos);
}

TEST_P(Eager, ScalarAttributes) {
  const Op leaky = NewOp("LeakyRelu", {Scalar(-4)});
  TFE_OpSetAttrFloat(leaky, "alpha", 0.5);
  TFE_OpSetAttrType(leaky, "T", TF_FLOAT);
  EXPECT_EQ(Read(Execute(leaky)), Numbers{-2});

  const Op product = NewOp("MatMul", {Square(), Square()});
  TFE_OpSetAttrBool(product, "transpose_a", true);
  TFE_OpSetAttrValueProto(product, "transpose_b", "\x28\x01", 2, Ok());
  EXPECT_EQ(Read(Execute(product)), (Numbers{7, 15, 10, 22}));

  const Op constant = NewOp("Const");
  TFE_OpSetAttrTensor(constant, "value", Text("text"), Ok());
  TFE_OpSetAttrType(constant, "dtype", TF_STRING);
  EXPECT_EQ(TextOf(Resolve(Execute(constant))), "text");
}

TEST_P(Eager, ListAttributes) {
  const Op squeeze = NewOp("Squeeze", {HandleOf(Floats({1, 1}, {5}))});
  const int64_t axes[] = {1};
  TFE_OpSetAttrIntList(squeeze, "squeeze_dims", axes, 1);
  EXPECT_EQ(DimsOf(Resolve(Execute(squeeze))), std::vector<int64_t>{1});

  const Op bucketize = NewOp("Bucketize", {Scalar(2.5)});
  const float boundaries[] = {1, 2, 3};
  TFE_OpSetAttrFloatList(bucketize, "boundaries", boundaries, 3);
  EXPECT_EQ(Elements<int>(Resolve(Execute(bucketize))), std::vector{2});

  const Op other = NewOp("NoOp");
  const void* strings[] = {"ab"};
  const size_t lengths[] = {2};
  const unsigned char bools[] = {1};
  const TF_DataType types[] = {TF_INT32};
  const int64_t* shapes[] = {axes};
  const int ranks[] = {1};
  TFE_OpSetAttrStringList(other, "s", strings, lengths, 1);
  TFE_OpSetAttrBoolList(other, "b", bools, 1);
  TFE_OpSetAttrTypeList(other, "t", types, 1);
  TFE_OpSetAttrShapeList(other, "h", shapes, ranks, 1, Ok());
  const Buffer serialized = TF_NewBuffer();
  TFE_OpAttrsSerialize(TFE_OpGetAttrs(other), serialized, Ok());
  const auto entry = [](const char* name, std::string list) {
    return Field(2, Field(1, name) + Field(2, Field(1, list)));
  };
  EXPECT_EQ(BytesOf(serialized), Field(1, "NoOp") + entry("s", Field(2, "ab")) +
                                     entry("b", Field(5, "\x01")) + entry("t", Field(6, "\x03")) +
                                     entry("h", Field(7, Field(2, "\x08\x01"))));
}

TEST_P(Eager, AddedAttributesDoNotReplaceGivenOnes) {
  const Op source = NewOp("MatMul"), target = NewOp("MatMul", {Square(), Square()});
  TFE_OpSetAttrBool(source, "transpose_a", true);
  TFE_OpSetAttrBool(source, "transpose_b", true);
  TFE_OpSetAttrBool(target, "transpose_b", false);
  TFE_OpAddAttrs(target, TFE_OpGetAttrs(source));
  EXPECT_EQ(Read(Execute(target)), (Numbers{10, 14, 14, 20}));

  unsigned char is_list = true;
  EXPECT_EQ(TFE_OpGetAttrType(source, "T", &is_list, Ok()), TF_ATTR_TYPE);
  EXPECT_FALSE(is_list);
  EXPECT_EQ(TFE_OpNameGetAttrType(context, "Case", "branches", &is_list, Ok()), TF_ATTR_FUNC);
  EXPECT_TRUE(is_list);
  TFE_OpGetAttrType(source, "missing", &is_list, Fails(TF_INVALID_ARGUMENT, "missing"));
}

TEST_P(Eager, AListOfInputsGivesItsLength) {
  const Handle a = Scalar(1), b = Int(2);
  Handles both = {a, b};
  const Op op = NewOp("IdentityN");
  EXPECT_EQ(TFE_OpGetInputLength(op, "input", Fails(TF_INVALID_ARGUMENT)), -1);
  TFE_OpAddInputList(op, both.data(), 2, Ok());
  EXPECT_EQ(TFE_OpGetFlatInputCount(op, Ok()), 2);
  EXPECT_EQ(TFE_OpGetFlatInput(op, 1, Ok()), b.get());
  EXPECT_EQ(TFE_OpGetFlatInput(op, 2, Fails(TF_INVALID_ARGUMENT)), nullptr);
  EXPECT_EQ(TFE_TensorHandleDataType(ExecuteAll(op).at(1)), TF_INT32);
  EXPECT_EQ(TFE_OpGetOutputLength(op, "output", Ok()), 2);
  EXPECT_EQ(TFE_OpGetOutputLength(op, "other", Fails(TF_INVALID_ARGUMENT, "other")), -1);
  EXPECT_EQ(Read(Call("AddN", {a, a, a})), Numbers{3});
  TFE_OpAddInputList(NewOp("Neg"), both.data(), 2, Fails(TF_INVALID_ARGUMENT, "not a list"));
}

TEST_P(Eager, RunsOlderOps) {
  const Op concat = NewOp("Concat", {Int(1)});
  const Handle square = Square();
  Handles parts = {square, square};
  TFE_OpAddInputList(concat, parts.data(), 2, Ok());
  EXPECT_EQ(Read(Execute(concat)), (Numbers{1, 2, 1, 2, 3, 4, 3, 4}));
  const Handle weight = NewVariable(Scalar(10), kCpu1), velocity = NewVariable(Scalar(4), kCpu1);
  Call("ResourceApplyMomentum", {weight, velocity, Scalar(2), Scalar(1), Scalar(0.5)});
  EXPECT_EQ(Read(ReadVariable(velocity)), Numbers{3});
  EXPECT_EQ(Read(ReadVariable(weight)), Numbers{4});
  Call("Gather", {square}, "", Fails(TF_INVALID_ARGUMENT));
}

TEST_P(Eager, DeviceNamesMayLeaveTheChoiceOpen) {
  for (const char* name : {"/device:CPU:*", "/job:localhost/device:*", "/device:*"}) {
    EXPECT_EQ(DeviceOf(Call("Neg", {Scalar(1)}, name)), kCpu0);
  }
  EXPECT_EQ(DeviceOf(CopyTo("", CopyTo(kCpu1, Scalar(1)))), kCpu0);
}

TEST_P(Eager, BadOpsFailAtOnce) {
  TFE_ContextRemoveFunction(context, "Missing", Fails(TF_INVALID_ARGUMENT, "non-existent"));
  EXPECT_EQ(TFE_NewOp(context, "Missing", Fails(TF_NOT_FOUND, "Missing")), nullptr);
  Call("AddV2", {Scalar(1), Int(1)}, "", Fails(TF_INVALID_ARGUMENT, "dtype"));
  Call("AddV2", {Scalar(1)}, "", Fails(TF_INVALID_ARGUMENT, "expected 2 inputs"));
  Call("Cast", {Scalar(1)}, "", Fails(TF_INVALID_ARGUMENT, "DstT"));
  TFE_OpAddInput(NewOp("Neg"), nullptr, Fails(TF_INVALID_ARGUMENT, "Invalid handle"));

  const auto run_with = [&](auto set, const char* message) {
    const Op op = NewOp("LeakyRelu", {Scalar(1)});
    set(op.get());
    Execute(op, Fails(TF_INVALID_ARGUMENT, message));
  };
  run_with([](auto op) { TFE_OpSetAttrInt(op, "beta", 1); }, "beta");
  run_with([](auto op) { TFE_OpSetAttrString(op, "alpha", "a", 1); }, "alpha");
  run_with([](auto op) { TFE_OpSetAttrType(op, "T", TF_DOUBLE); }, "float64");
  run_with([](auto op) { TFE_OpSetAttrIntList(op, "alpha", nullptr, -1); }, "negative");
  TFE_OpSetAttrValueProto(NewOp("Neg"), "T", "\xff", 1, Fails(TF_INVALID_ARGUMENT, "AttrValue"));

  int room = 0;
  TFE_Execute(NewOp("Neg", {Scalar(1)}), nullptr, &room, Fails(TF_INVALID_ARGUMENT, "Expecting 1"));
  EXPECT_EQ(Read(Call("Neg", {Scalar(1)})), Numbers{-1});
}

TEST_P(Eager, AnOpRunsWhereItsVariableIs) {
  const Handle variable = NewVariable(Scalar(1), kCpu1, "total");
  Call("AssignAddVariableOp", {variable, Scalar(2)});
  const Handle value = ReadVariable(NewVariable(nullptr, kCpu1, "total"));
  NewVariable(Scalar(7), kCpu1);
  EXPECT_EQ(Read(value), Numbers{3});
  EXPECT_EQ(DeviceOf(value), kCpu1);
  Call("DestroyResourceOp", {variable});
  const Handle has_value = Call("VarIsInitializedOp", {NewVariable(nullptr, kCpu1, "total")});
  EXPECT_EQ(Elements<char>(Resolve(has_value)), std::vector<char>{0});
}

TEST_P(Eager, FunctionsRunByName) {
  AddFunction("squared", "Square");
  EXPECT_EQ(Read(Call("squared", {Scalar(3)}, kCpu1)), Numbers{9});
  EXPECT_EQ(TFE_OpGetInputLength(NewOp("squared"), "x", Ok()), 1);
  Call("squared", {Scalar(3), Scalar(3)}, "", Fails(TF_INVALID_ARGUMENT, "takes 1 inputs"));
  Call("squared", {Int(3)}, "", Fails(TF_INVALID_ARGUMENT, "float32"));
  AddFunction("squared", "Neg", Fails(TF_INVALID_ARGUMENT, "a different function"));
  TFE_ContextAddFunctionDef(context, "\xff", 1, Fails(TF_INVALID_ARGUMENT, "FunctionDef"));

  const Function function = TFE_ContextGetFunction(context, "squared", Ok());
  TFE_ContextRemoveFunction(context, "squared", Ok());
  EXPECT_FALSE(TFE_ContextHasFunction(context, "squared"));
  TFE_ContextGetFunctionDef(context, "squared", Buffer(TF_NewBuffer()), Fails(TF_NOT_FOUND));
  TFE_ContextAddFunction(context, function, Ok());
  EXPECT_EQ(Read(Call("squared", {Square()})), (Numbers{1, 4, 9, 16}));
}

TEST_P(Eager, AttributesNameFunctions) {
  AddFunction("squared", "Square");
  AddFunction("negated", "Neg");
  const TF_DataType type = TF_FLOAT;
  const Op squared = NewOp("squared"), negated = NewOp("negated");

  const Op branch = NewOp("If", {Int(0), Scalar(3)});
  TFE_OpSetAttrFunction(branch, "then_branch", squared);
  TFE_OpSetAttrFunctionName(branch, "else_branch", "negated", 7);
  TFE_OpSetAttrTypeList(branch, "Tout", &type, 1);
  EXPECT_EQ(Read(Execute(branch)), Numbers{-3});

  const Op choice = NewOp("Case", {Int(1), Scalar(3)});
  const TFE_Op* branches[] = {negated, squared};
  TFE_OpSetAttrFunctionList(choice, "branches", branches, 2);
  TFE_OpSetAttrTypeList(choice, "Tout", &type, 1);
  const Buffer serialized = TF_NewBuffer();
  TFE_OpAttrsSerialize(TFE_OpGetAttrs(choice), serialized, Ok());
  EXPECT_NE(BytesOf(serialized).find(Field(9, Field(1, "squared"))), std::string::npos);
  EXPECT_EQ(Read(Execute(choice)), Numbers{9});
}

TEST_P(Eager, RunMetadataHasTheGraphsThatRan) {
  AddFunction("squared", "Square");
  const auto exported = [&] {
    Call("squared", {Scalar(3)});
    const Buffer metadata = TF_NewBuffer();
    TFE_ContextExportRunMetadata(context, metadata, Ok());
    return BytesOf(metadata);
  };
  TFE_ContextEnableRunMetadata(context);
  EXPECT_NE(exported().find(Field(2, "Square")), std::string::npos);
  TFE_ContextDisableRunMetadata(context);
  EXPECT_EQ(exported(), "");
}

TEST(Monitoring, CellsKeepAValueForEachLabel) {
  auto* counter = TFE_MonitoringNewCounter1("count", Ok(), "", "label");
  EXPECT_EQ(TFE_MonitoringNewIntGauge0("count", Fails(TF_ALREADY_EXISTS), ""), nullptr);
  for (auto label : {"a", "b", "a"}) {
    TFE_MonitoringCounterCellIncrementBy(TFE_MonitoringGetCellCounter1(counter, label), 2);
  }
  EXPECT_EQ(TFE_MonitoringCounterCellValue(TFE_MonitoringGetCellCounter1(counter, "a")), 4);
  TFE_MonitoringDeleteCounter1(counter);

  auto* gauge = TFE_MonitoringNewStringGauge2("count", Ok(), "", "first", "second");
  TFE_MonitoringStringGaugeCellSet(TFE_MonitoringGetCellStringGauge2(gauge, "a", "b"), "kept");
  TFE_MonitoringStringGaugeCellSet(TFE_MonitoringGetCellStringGauge2(gauge, "ab", ""), "other");
  const Buffer text = TF_NewBuffer();
  TFE_MonitoringStringGaugeCellValue(TFE_MonitoringGetCellStringGauge2(gauge, "a", "b"), text);
  EXPECT_EQ(BytesOf(text), "kept");
  TFE_MonitoringDeleteStringGauge2(gauge);
}

TEST(Monitoring, ASamplerCountsInBuckets) {
  auto* buckets = TFE_MonitoringNewExponentialBuckets(1, 2, 2);
  auto* sampler = TFE_MonitoringNewSampler0("samples", buckets, Ok(), "");
  TFE_MonitoringDeleteBuckets(buckets);
  for (double value : {0.5, 2.0, 9.0}) {
    TFE_MonitoringSamplerCellAdd(TFE_MonitoringGetCellSampler0(sampler), value);
  }
  const Buffer histogram = TF_NewBuffer();
  TFE_MonitoringSamplerCellValue(TFE_MonitoringGetCellSampler0(sampler), histogram);
  const double counts[] = {1, 0, 2};
  EXPECT_TRUE(BytesOf(histogram).ends_with(Field(7, {reinterpret_cast<const char*>(counts), 24})));
  TFE_MonitoringDeleteSampler0(sampler);
}

}  // namespace
}  // namespace c_testing
