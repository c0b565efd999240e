#include <filesystem>
#include <thread>

#include "tensorflow/c/tests/builder.h"

namespace c_testing {
namespace {

Setter On(const char* device) {
  return [=](Description description) { TF_SetDevice(description, device); };
}

TEST(Session, FeedsAnyTensorAndOutlivesItsGraph) {
  auto graph = std::make_unique<Graph>();
  const TF_Output x = graph->Input(), negated = graph->Op("Neg", {x}),
                  y = graph->Op("Square", {negated});
  Session session(*graph);
  graph.reset();
  EXPECT_EQ(session.Get(y, x, 3), Numbers{9});
  EXPECT_EQ(session.Get(y, negated, 4), Numbers{16});
  EXPECT_EQ(session.Get(x, x, 4), Numbers{4});
  EXPECT_EQ(DimsOf(session.Fetch(y, {x}, {Floats({0, 2}, {})})), (Sizes{0, 2}));
}

TEST(Session, PassesStrings) {
  Graph graph;
  const TF_Output x = graph.Input("", TF_STRING),
                  y = graph.Op("Add", {x, graph.Constant(Text("!"))});
  const std::string text(40, 'a');
  EXPECT_EQ(TextOf(Session(graph).Fetch(y, {x}, {Text(text)})), text + "!");
}

TEST(Session, RefusesBadRuns) {
  Graph graph, other;
  const TF_Output x = graph.Input(), y = graph.Op("MatMul", {x, x}),
                  handle = graph.Input("", TF_RESOURCE);
  Session session(graph);
  const Tensor row = Floats({1, 2}, {1, 2}), forged = TF_AllocateTensor(TF_RESOURCE, nullptr, 0, 8);
  auto refuses = [&](const char* text, TF_Output output, Outputs inputs,
                     std::vector<TF_Tensor*> values) {
    EXPECT_FALSE(session.Fetch(output, inputs, values, Fails(TF_INVALID_ARGUMENT, text)));
  };
  refuses("must feed", y, {}, {});
  refuses("is fed int32", y, {x}, {Ints({}, {1})});
  refuses("more than once", y, {x, x}, {row, row});
  refuses("null", y, {x}, {nullptr});
  refuses("size-incompatible", y, {x}, {row});
  refuses("another graph", other.Number(1), {}, {});
  refuses("from bytes", graph.Read(handle), {handle}, {forged});
  const int64_t larger[] = {2, 2};
  TF_SetShape(row, larger, 2);
  refuses("does not fit", y, {x}, {row});
  TF_SessionRun(session, nullptr, nullptr, nullptr, -1, nullptr, nullptr, 0, nullptr, 0, nullptr,
                Fails(TF_INVALID_ARGUMENT, "negative"));
  TF_CloseSession(session, Ok());
  session.Fetch(y, {}, {}, Fails(TF_CANCELLED));
  const SessionOptions options = TF_NewSessionOptions();
  TF_SetConfig(options, "\xff", 1, Fails(TF_INVALID_ARGUMENT));
  TF_SetTarget(options, "elsewhere");
  EXPECT_FALSE(TF_NewSession(graph, options, Fails(TF_UNIMPLEMENTED)));
}

TEST(Session, HasVariablesOfItsOwnThatCallersCannotOverwrite) {
  Graph graph;
  const TF_Output x = graph.Input(), handle = graph.Variable(), value = graph.Read(handle);
  Session first(graph), second(graph);
  const Tensor fed = Floats({}, {1});
  first.Run(graph.Op("AssignVariableOp", {handle, x}), {x}, {fed});
  *static_cast<float*>(TF_TensorData(fed)) = 2;
  *static_cast<float*>(TF_TensorData(first.Fetch(value))) = 3;
  EXPECT_EQ(first.Get(value), Numbers{1});
  second.Fetch(value, {}, {}, Fails(TF_FAILED_PRECONDITION));
}

TEST(Session, DrawsFromOneStreamWhateverIsFetched) {
  Graph graph;
  const TF_Output random =
      graph.Op("RandomUniform", {graph.Constant(Ints({1}, {4}))}, [](Description description) {
        TF_SetAttrType(description, "dtype", TF_FLOAT);
        TF_SetAttrInt(description, "seed", 1);
      });
  Session first(graph), second(graph);
  EXPECT_EQ(first.Get(random), second.Get(random));
  EXPECT_EQ(first.Get(random), second.Get(graph.Op("Identity", {random})));
}

TEST(Session, RunsOnSeveralThreadsWhileTheGraphGrows) {
  Graph graph;
  const TF_Output handle = graph.Variable(),
                  add = graph.Op("AssignAddVariableOp", {handle, graph.Number(1)});
  Session session(graph);
  session.Run(graph.Op("AssignVariableOp", {handle, graph.Number(0)}));
  auto count = [&] {
    for (int i = 0; i < 200; ++i) session.Run(add);
  };
  std::thread first(count), second(count);
  for (int i = 0; i < 20; ++i) session.Get(graph.Read(handle));
  first.join();
  second.join();
  EXPECT_EQ(session.Get(graph.Read(handle)), Numbers{400});
}

TEST(Session, UsesTwoLogicalDevices) {
  Graph graph;
  const TF_Output x = graph.Op("Neg", {graph.Number(2)}, On("/cpu:0"));
  const TF_Output y = graph.Op("Square", {x}, On("/job:localhost/replica:0/task:0/device:CPU:1"));
  Session two(graph, BytesOf(Buffer(TF_CreateConfig(0, 0, 2)))), one(graph),
      soft(graph, "\x38\x01");
  EXPECT_EQ(two.Get(y), Numbers{4});
  EXPECT_EQ(soft.Get(y), Numbers{4});
  one.Fetch(y, {}, {}, Fails(TF_INVALID_ARGUMENT, "Cannot assign a device"));
  const DeviceList devices = TF_SessionListDevices(two, Ok());
  EXPECT_EQ(TF_DeviceListCount(devices), 2);
  EXPECT_STREQ(TF_DeviceListName(devices, 1, Ok()), "/job:localhost/replica:0/task:0/device:CPU:1");
  EXPECT_EQ(TF_DeviceListMemoryBytes(devices, 2, Fails(TF_INVALID_ARGUMENT)), -1);
}

TEST(Session, ObeysRunOptions) {
  Graph graph;
  const TF_Output x = graph.Number(1, "needed");
  graph.Number(2, "spare");
  const Buffer metadata = TF_NewBuffer(), wants_graph = TF_NewBufferFromString("\x28\x01", 2);
  Session session(graph);
  TF_SessionRun(session, wants_graph, nullptr, nullptr, 0, nullptr, nullptr, 0, &x.oper, 1,
                metadata, Ok());
  EXPECT_NE(BytesOf(metadata).find("needed"), std::string::npos);
  EXPECT_EQ(BytesOf(metadata).find("spare"), std::string::npos);
}

TEST(Session, TimesTheStepsOfATracedRun) {
  Graph graph;
  const TF_Output x = graph.Input(), y = graph.Op("MatMul", {x, x}, {}, "product");
  const Buffer metadata = TF_NewBuffer();
  const Tensor fed = Floats({1, 1}, {3});
  TF_Tensor *value = fed, *result;
  TF_SessionRun(Session(graph), Buffer(TF_CreateRunOptions(1)), &x, &value, 1, &y, &result, 1,
                nullptr, 0, metadata, Ok());
  EXPECT_EQ(Elements(Tensor(result)), Numbers{9});
  EXPECT_NE(BytesOf(metadata).find("product = MatMul"), std::string::npos);
}

TEST(Session, RunsTheOptimizersOps) {
  struct Case {
    std::string name;
    int operands;
    // What TensorFlow leaves in the variable and its slots after two steps.
    Numbers expected;
  };
  const Case cases[] = {
      {"Momentum", 3, {0.796875, 0.625}},
      {"Adagrad", 2, {0.956803, 2.125}},
      {"AdagradV2", 3, {0.9460093, 2.28125}},
      {"Adadelta", 4, {0.792942, 0.359375, 0.7756963}},
      {"AdaMax", 6, {0.6437643, 0.9257812, 0.75}},
      {"Adam", 7, {0.548313, 1.15625, 1.638428}},
      {"RMSProp", 5, {-0.7198167, 0.4912109, 0.5261105}},
      {"CenteredRMSProp", 5, {-1.306174, 0.7109375, 0.5537109, 0.7056903}},
  };
  for (const auto& [name, operands, expected] : cases) {
    for (const bool is_resource : {false, true}) {
      Graph graph;
      Session session(graph);
      Outputs inputs;
      for (size_t i = 0; i < expected.size(); ++i) {
        inputs.push_back(graph.Variable(is_resource ? "VarHandleOp" : "VariableV2"));
        session.Run(graph.Op(is_resource ? "AssignVariableOp" : "Assign",
                             {inputs[i], graph.Number(i + 1)}));
      }
      for (int i = 1; i <= operands; ++i) inputs.push_back(graph.Number(i / 8.0));
      const std::string type = (is_resource ? "ResourceApply" : "Apply") + name;
      const TF_Output step = graph.Op(type.c_str(), inputs);
      session.Run(step);
      session.Run(step);
      for (size_t i = 0; i < expected.size(); ++i) {
        EXPECT_NEAR(session.Get(is_resource ? graph.Read(inputs[i]) : inputs[i]).at(0), expected[i],
                    1e-6)
            << type;
      }
    }
  }
}

TEST(Session, RunsInParts) {
  Graph graph;
  const Outputs inputs = {graph.Input(), graph.Input()};
  const TF_Output square = graph.Op("Square", {inputs[0]});
  const Outputs outputs = {square, graph.Op("Add", {square, inputs[1]})};
  Session session(graph);
  const char* handle;
  TF_SessionPRunSetup(session, inputs.data(), 2, outputs.data(), 2, nullptr, 0, &handle, Ok());
  const Tensor three = Floats({}, {3});
  auto step = [&](int i, int feeds, TF_Status* status) {
    TF_Tensor *fed = three, *result;
    TF_SessionPRun(session, handle, &inputs[i], &fed, feeds, &outputs[i], &result, 1, nullptr, 0,
                   status);
    return Elements(Tensor(result));
  };
  EXPECT_EQ(step(0, 1, Ok()), Numbers{9});
  step(0, 1, Fails(TF_INVALID_ARGUMENT, "used already"));
  step(1, 0, Fails(TF_INVALID_ARGUMENT, "not been fed"));
  EXPECT_EQ(step(1, 1, Ok()), Numbers{12});
  step(1, 1, Fails(TF_INVALID_ARGUMENT, "is over"));
  TF_DeletePRunHandle(handle);
}

TEST(SavedModel, OfTensorFlowOneIsRestoredAndInitialized) {
  // Bazel gives a test links to its files, and a confined model may not follow those.
  const std::filesystem::path models = "tensorflow/python/older_models/testdata";
  const SessionOptions options = TF_NewSessionOptions();
  const char* tag = "serve";
  for (const char* name : {"references", "resources"}) {
    const auto folder = std::filesystem::canonical(models / name / "saved_model.pb").parent_path();
    Graph graph;
    const Buffer meta_graph = TF_NewBuffer();
    EXPECT_FALSE(TF_LoadSessionFromSavedModel(options, nullptr, folder.c_str(), &tag, 0, graph,
                                              meta_graph, Fails(TF_NOT_FOUND, "tags")));
    TF_Session* session = TF_LoadSessionFromSavedModel(options, nullptr, folder.c_str(), &tag, 1,
                                                       graph, meta_graph, Ok());
    EXPECT_NE(BytesOf(meta_graph).find("serving_default"), std::string::npos);
    EXPECT_EQ(graph.ShapeOf(graph.Named("examples")), Sizes{-1});
    TF_DeleteSession(session, Ok());
  }
}

TEST(DeprecatedSession, RunsByName) {
  Graph graph;
  graph.Op("Neg", {graph.Input("x")}, {}, "y");
  const Buffer bytes = graph.Serialize();
  TF_DeprecatedSession* session =
      TF_NewDeprecatedSession(SessionOptions(TF_NewSessionOptions()), Ok());
  TF_ExtendGraph(session, bytes->data, bytes->length, Ok());
  const Tensor two = Floats({}, {2});
  const char *input = "x", *outputs[] = {"y:0", "z:0"};
  TF_Tensor *fed = two, *result;
  TF_Run(session, nullptr, &input, &fed, 1, outputs, &result, 1, nullptr, 0, nullptr, Ok());
  EXPECT_EQ(Elements(Tensor(result)), Numbers{-2});
  TF_Run(session, nullptr, &input, &fed, 1, outputs + 1, &result, 1, nullptr, 0, nullptr,
         Fails(TF_NOT_FOUND));
  TF_DeleteDeprecatedSession(session, Ok());
}

}  // namespace
}  // namespace c_testing
