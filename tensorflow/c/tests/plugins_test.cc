#include <cstdlib>
#include <thread>

#include "tensorflow/c/env.h"
#include "tensorflow/c/experimental/filesystem/filesystem_interface.h"
#include "tensorflow/c/kernels_experimental.h"
#include "tensorflow/c/ops.h"
#include "tensorflow/c/tests/builder.h"

namespace c_testing {
namespace {

using Texts = std::vector<const char*>;
using Context = TF_OpKernelContext*;
using ShapeHandle = Owned<TF_ShapeHandle, TF_DeleteShapeHandle>;

void Define(const char* name, Texts inputs, Texts outputs, Texts attrs, TF_Status* status = Ok(),
            void (*infer)(TF_ShapeInferenceContext*, TF_Status*) = nullptr) {
  TF_OpDefinitionBuilder* builder = TF_NewOpDefinitionBuilder(name);
  for (const char* text : inputs) TF_OpDefinitionBuilderAddInput(builder, text);
  for (const char* text : outputs) TF_OpDefinitionBuilderAddOutput(builder, text);
  for (const char* text : attrs) TF_OpDefinitionBuilderAddAttr(builder, text);
  TF_OpDefinitionBuilderSetIsStateful(builder, !infer);
  TF_OpDefinitionBuilderSetShapeInferenceFunction(builder, infer);
  TF_RegisterOpDefinition(builder, status);
}

void Implement(const char* name, void (*compute)(void*, Context), int priority = 0) {
  TF_KernelBuilder* builder = TF_NewKernelBuilder(name, "CPU", nullptr, compute, nullptr);
  TF_KernelBuilder_Priority(builder, priority);
  TF_RegisterKernelBuilder(name, builder, Ok());
}

void Forward(void*, Context context) {
  TF_Tensor* input;
  TF_GetInputByName(context, "x", &input, Ok());
  TF_SetOutput(context, 0, Tensor(input), Ok());
}

TEST(OpPlugin, RunsInGraphsAndEagerly) {
  const Owned<TF_Library, TF_DeleteLibraryHandle> library =
      TF_LoadLibrary(std::getenv("SCALE_OP"), Ok());
  const TF_Buffer ops = TF_GetOpList(library);
  EXPECT_NE(BytesOf(&ops).find("ScaleAndCount"), std::string::npos);
  Graph graph;
  const Tensor x = Floats({3}, {1, -2, 3});
  const TF_Output y = graph.Op("ScaleAndCount", {graph.Constant(x)});
  EXPECT_EQ(graph.ShapeOf(y), Sizes{3});
  EXPECT_EQ(Session(graph).Get(y), (Numbers{2, -4, 6}));
  for (bool is_async : {false, true}) {
    const Owned<TFE_ContextOptions, TFE_DeleteContextOptions> options = TFE_NewContextOptions();
    TFE_ContextOptionsSetAsync(options, is_async);
    const Owned<TFE_Context, TFE_DeleteContext> context = TFE_NewContext(options, Ok());
    const Owned<TFE_Op, TFE_DeleteOp> op = TFE_NewOp(context, "ScaleAndCount", Ok());
    using Handle = Owned<TFE_TensorHandle, TFE_DeleteTensorHandle>;
    TFE_OpAddInput(op, Handle(TFE_NewTensorHandle(x, Ok())), Ok());
    TFE_TensorHandle* results[2] = {};
    int count = 2;
    TFE_Execute(op, results, &count, Ok());
    const Handle scaled = results[0], positives = results[1];
    EXPECT_EQ(Elements<int64_t>(Tensor(TFE_TensorHandleResolve(positives, Ok()))), Sizes{2});
  }
  EXPECT_FALSE(TF_LoadLibrary("/absent.so", Fails(TF_NOT_FOUND)));
}

TEST(OpPlugin, RefusesBadDefinitions) {
  for (const char* attr :
       {"a", "a: word", "a: int = x", "a: list(int", "a: {'b}", "a: float >= 1"}) {
    Define("Bad", {}, {}, {attr}, Fails(TF_INVALID_ARGUMENT, attr));
  }
  Define("Bad", {"x: T"}, {}, {}, Fails(TF_INVALID_ARGUMENT, "T to be an attribute"));
  Define("Bad", {"x: Ref(float)"}, {}, {}, Fails(TF_UNIMPLEMENTED));
  Define("bad", {}, {}, {}, Fails(TF_INVALID_ARGUMENT, "CamelCase"));
  Define("Add", {}, {}, {}, Fails(TF_ALREADY_EXISTS));
  TF_RegisterKernelBuilder("", TF_NewKernelBuilder("Add", "CPU", nullptr, Forward, nullptr),
                           Fails(TF_UNIMPLEMENTED));
}

TEST(OpPlugin, SeesItsAttributesAndKeepsStateInASession) {
  static int alive = 0;
  Define(
      "Counter", {"x: N * T"}, {"count: int32", "text: string"},
      {"N: int >= 2", "T: numbertype", "steps: list(int) = [3, 4]", "mode: {'a', \"b c\"} = 'b c'",
       "shape: shape = { dim { size: 2 } }", "type: type = DT_HALF"});
  auto create = [](TF_OpKernelConstruction* context) -> void* {
    int32_t steps[2];
    char mode[4] = {};
    int64_t size;
    TF_DataType type;
    TF_OpKernelConstruction_GetAttrInt32List(context, "steps", steps, 2, Ok());
    TF_OpKernelConstruction_GetAttrString(context, "mode", mode, 3, Ok());
    TF_OpKernelConstruction_GetAttrTensorShape(context, "shape", &size, 1, Ok());
    TF_OpKernelConstruction_GetAttrType(context, "type", &type, Ok());
    TF_OpKernelConstruction_GetAttrInt64(context, "mode", &size, Fails(TF_INVALID_ARGUMENT));
    EXPECT_EQ(std::tuple(std::string(mode), size, type), std::tuple("b c", 2, TF_HALF));
    ++alive;
    return new int(steps[1]);
  };
  auto compute = [](void* state, Context context, TF_AsyncOpKernelDoneCallback* done) {
    std::thread([=] {
      TF_SetOutput(context, 0, Ints({}, {*static_cast<int*>(state) += TF_NumInputs(context)}),
                   Ok());
      TF_SetOutput(context, 1, Text(std::string(40, 'x')), Ok());
      TF_SetOutput(context, 1, Ints({}, {0}), Fails(TF_INVALID_ARGUMENT));
      TF_RunAsyncOpKernelDoneCallback(done);
    }).join();
  };
  auto destroy = [](void* state) { --alive, delete static_cast<int*>(state); };
  TF_RegisterKernelBuilder(
      "Counter", TF_NewAsyncKernelBuilder("Counter", "CPU", create, compute, destroy), Ok());
  Graph graph;
  const Outputs inputs(2, graph.Number(1));
  graph.Op(
      "Counter", {}, [&](Description d) { TF_AddInputList(d, inputs.data(), 1); }, "",
      Fails(TF_INVALID_ARGUMENT, "at least 2"));
  const TF_Output count =
      graph.Op("Counter", {}, [&](Description d) { TF_AddInputList(d, inputs.data(), 2); });
  Session session(graph);
  EXPECT_EQ(TextOf(session.Fetch({count.oper, 1})), std::string(40, 'x'));
  EXPECT_EQ(Elements<int32_t>(session.Fetch(count)), std::vector{8});
  EXPECT_EQ(alive, 1);
  TF_CloseSession(session, Ok());
  EXPECT_EQ(alive, 0);
}

TEST(OpPlugin, IsHeldToItsShapeFunction) {
  Define("Tail", {"x: float"}, {"y: float"}, {}, Ok(), [](auto context, TF_Status* status) {
    const ShapeHandle shape = TF_NewShapeHandle();
    TF_ShapeInferenceContextGetInput(context, 0, shape, Ok());
    TF_ShapeInferenceContextWithRank(context, shape, 2, shape, status);
    if (TF_GetCode(status) != TF_OK) return;
    TF_ShapeInferenceContextSubshape(context, shape, -1, INT64_MAX, shape, Ok());
    TF_ShapeInferenceContextSetOutput(context, 0, shape, status);
  });
  Graph graph;
  graph.Op("Tail", {graph.Number(1)}, {}, "", Fails(TF_INVALID_ARGUMENT, "must be rank 2"));
  const TF_Output y = graph.Op("Tail", {graph.Constant(Floats({1, 2}, {1, 2}))});
  EXPECT_EQ(graph.ShapeOf(y), Sizes{2});
  Session(graph).Fetch(y, {}, {}, Fails(TF_NOT_FOUND, "no CPU kernel"));
  Implement("Tail", [](void*, Context) {});
  Session(graph).Fetch(y, {}, {}, Fails(TF_INTERNAL, "did not set"));
  Implement("Tail", Forward, 1);
  Session(graph).Fetch(y, {}, {}, Fails(TF_INVALID_ARGUMENT, "the shape function said"));
}

TEST(OpPlugin, UpdatesVariables) {
  Implement("SetAndSquare", [](void*, Context context) {
    auto multiply = [](Context, TF_Tensor* variable, TF_Tensor* value, int) {
      *static_cast<float*>(TF_TensorData(variable)) *= Elements(value)[0];
    };
    TF_AssignVariable(context, 0, 1, true, nullptr, Ok());
    TF_AssignUpdateVariable(context, 0, 1, 0, 0, nullptr, multiply, Ok());
  });
  Define("SetAndSquare", {"variable: resource", "x: float"}, {}, {});
  Graph graph;
  const TF_Output handle = graph.Variable();
  Session session(graph);
  session.Run(graph.Op("SetAndSquare", {handle, graph.Number(3)}));
  EXPECT_EQ(session.Get(graph.Read(handle)), Numbers{9});
}

TEST(FileSystemPlugin, HoldsACheckpoint) {
  TF_RegisterFilesystemPlugin(std::getenv("BOX"), Ok());
  TF_RegisterFilesystemPlugin(std::getenv("BOX"), Fails(TF_ALREADY_EXISTS));
  std::string root = testing::TempDir(), name = "root";
  TF_Filesystem_Option_Value_Union text = {.buffer_val = {root.data(), int(root.size())}};
  TF_Filesystem_Option_Value value = {TF_Filesystem_Option_Type_Buffer, 1, &text};
  const TF_Filesystem_Option option = {name.data(), nullptr, 0, &value};
  TF_SetFilesystemOption("box", &option, Ok());
  int options = 0;
  TF_ForEachFilesystemOption(
      "box", [](auto, void* count) { ++*static_cast<int*>(count); }, &options, Ok());
  EXPECT_EQ(options, 3);

  Graph graph;
  auto list = [&](const char* item) {
    return graph.Op("Reshape", {graph.Constant(Text(item)), graph.Constant(Ints({1}, {1}))});
  };
  const TF_Output weights = graph.Constant(Floats({2}, {1, 2}));
  Session(graph).Run(
      graph.Op("SaveV2", {graph.Constant(Text("box://host/run/state")), list("w"), list("")},
               [&](Description description) { TF_AddInputList(description, &weights, 1); }));
  for (const std::string& prefix : {root + "/run/state", std::string("box://host/run/state")}) {
    const Owned<TF_CheckpointReader, TF_DeleteCheckpointReader> reader =
        TF_NewCheckpointReader(prefix.c_str(), Ok());
    ASSERT_TRUE(reader.get());
    EXPECT_STREQ(TF_CheckpointReaderGetVariable(reader, 0), "w");
    EXPECT_EQ(Elements(Tensor(TF_CheckpointReaderGetTensor(reader, "w", Ok()))), (Numbers{1, 2}));
    EXPECT_FALSE(TF_CheckpointReaderGetTensor(reader, "other", Fails(TF_NOT_FOUND)));
  }
  int64_t files, directories;
  TF_DeleteRecursively("box://host/run", &files, &directories, Ok());
  EXPECT_FALSE(TF_GetChildren("box://host/run", Fails(TF_NOT_FOUND)));
}

}  // namespace
}  // namespace c_testing
