#include "tensorflow/c/tests/builder.h"

namespace c_testing {
namespace {

TEST(Graph, InfersAndRefinesShapes) {
  Graph graph;
  const TF_Output x = graph.Input();
  EXPECT_EQ(TF_GraphGetTensorNumDims(graph, x, Ok()), -1);
  const int64_t partial[] = {-1, 3}, other[] = {2, 4};
  TF_GraphSetTensorShape(graph, x, partial, 2, Ok());
  TF_GraphSetTensorShape(graph, x, other, 2, Fails(TF_INVALID_ARGUMENT));
  const TF_Output y = graph.Op("MatMul", {x, graph.Constant(Floats({3, 1}, {1, 2, 3}))});
  EXPECT_EQ(graph.ShapeOf(y), (Sizes{-1, 1}));
  TF_GraphGetTensorNumDims(graph, {y.oper, 1}, Fails(TF_OUT_OF_RANGE));
}

TEST(Graph, ShowsItsEdges) {
  Graph graph;
  const TF_Output x = graph.Input("x"), gate = graph.Op("NoOp", {}),
                  axis = graph.Constant(Ints({}, {0}));
  const Outputs parts = {x, x};
  const TF_Output joined = graph.Op("Concat", {axis}, [&](Description description) {
    TF_AddInputList(description, parts.data(), 2);
    TF_AddControlInput(description, gate.oper);
    TF_SetDevice(description, "/cpu:0");
  });
  EXPECT_STREQ(TF_OperationOpType(joined.oper), "Concat");
  EXPECT_STREQ(TF_OperationDevice(joined.oper), "/cpu:0");
  EXPECT_EQ(TF_OperationInputListLength(joined.oper, "values", Ok()), 2);
  EXPECT_EQ(TF_OperationOutputListLength(joined.oper, "other", Fails(TF_INVALID_ARGUMENT)), -1);
  EXPECT_EQ(TF_OperationInputType({joined.oper, 0}), TF_INT32);
  EXPECT_EQ(TF_OperationInput({joined.oper, 3}).oper, nullptr);
  TF_Input consumer;
  EXPECT_EQ(TF_OperationOutputConsumers(x, &consumer, 1), 2);
  EXPECT_EQ(consumer.index, 1);
  EXPECT_EQ(TF_OperationNumControlOutputs(gate.oper), 1);
  EXPECT_EQ(Elements(Session(graph).Fetch(joined, {x}, {Floats({1}, {5})})), (Numbers{5, 5}));
}

TEST(Graph, KeepsAttributes) {
  Graph graph;
  const int64_t dims[] = {2, -1}, *shapes[] = {dims, nullptr};
  const int ranks[] = {2, -1};
  const void* texts[] = {"ab", "c"};
  const size_t lengths[] = {2, 1};
  TF_Operation* operation =
      graph
          .Op("LeakyRelu", {graph.Input()},
              [&](Description description) {
                TF_SetAttrShapeList(description, "_shapes", shapes, ranks, 2);
                TF_SetAttrStringList(description, "_texts", texts, lengths, 2);
                TF_SetAttrIntList(description, "_ints", dims, 2);
              })
          .oper;
  float alpha;
  TF_DataType type;
  TF_OperationGetAttrFloat(operation, "alpha", &alpha, Ok());
  TF_OperationGetAttrType(operation, "T", &type, Ok());
  EXPECT_EQ(std::pair(alpha, type), std::pair(0.2f, TF_FLOAT));
  EXPECT_EQ(TF_OperationGetNumAttrs(operation), 5);
  const TF_AttrMetadata metadata = TF_OperationGetAttrMetadata(operation, "_texts", Ok());
  EXPECT_EQ(std::tuple(metadata.list_size, metadata.type, metadata.total_size),
            std::tuple(2, TF_ATTR_STRING, 3));
  char storage[4] = {};
  void* places[2];
  size_t found_lengths[2];
  TF_OperationGetAttrStringList(operation, "_texts", places, found_lengths, 2, storage, 3, Ok());
  EXPECT_STREQ(storage, "abc");
  TF_OperationGetAttrStringList(operation, "_texts", places, found_lengths, 2, storage, 2,
                                Fails(TF_INVALID_ARGUMENT));
  int64_t sizes[2], *found_shapes[2];
  int found_ranks[2];
  TF_OperationGetAttrShapeList(operation, "_shapes", found_shapes, found_ranks, 2, sizes, 2, Ok());
  EXPECT_EQ((Sizes{sizes[0], sizes[1], found_ranks[0], found_ranks[1]}), (Sizes{2, -1, 2, -1}));
  TF_OperationGetAttrInt(operation, "_ints", sizes, Fails(TF_INVALID_ARGUMENT));
  TF_OperationGetAttrInt(operation, "none", sizes, Fails(TF_INVALID_ARGUMENT, "no attr named"));
}

TEST(Graph, RefusesBadOperationsAndStaysAsItWas) {
  Graph graph, other;
  const TF_Output x = graph.Number(1, "x"), n = graph.Input("n", TF_INT32);
  auto refuses = [&](const char* text, const char* type, Outputs inputs, Setter set = {},
                     const char* name = "") {
    EXPECT_EQ(graph.Op(type, inputs, set, name, Fails(TF_INVALID_ARGUMENT, text)).oper, nullptr);
  };
  refuses("must match", "Add", {x, n});
  refuses("expected 2", "Add", {x});
  refuses("MatMul", "MatMul", {x, x});
  refuses("TF_AddInputList", "AddN", {x});
  refuses("another graph", "Neg", {other.Input()});
  refuses("null", "Neg", {{nullptr, 0}});
  refuses("required", "Placeholder", {});
  refuses("Duplicate", "Neg", {x}, {}, "x");
  refuses("valid name", "Neg", {x}, {}, "a b");
  refuses("no attribute", "Neg", {x}, [](Description d) { TF_SetAttrInt(d, "size", 1); });
  refuses("kind", "Placeholder", {}, [](Description d) { TF_SetAttrInt(d, "dtype", 1); });
  refuses("dtype", "Placeholder", {}, [](Description d) { TF_SetAttrType(d, "dtype", TF_INT4); });
  refuses("negative", "Neg", {x},
          [](Description d) { TF_SetAttrIntList(d, "_list", nullptr, -1); });
  refuses("AttrValue", "Neg", {x}, [](Description d) {
    TF_SetAttrValueProto(d, "T", "\xff", 1, Fails(TF_INVALID_ARGUMENT));
  });
  graph.Op("Unheard", {}, {}, "", Fails(TF_INVALID_ARGUMENT, "not registered"));
  graph.Op("Neg", {{x.oper, 1}}, {}, "", Fails(TF_INVALID_ARGUMENT, "no output 1"));
  EXPECT_EQ(graph.size(), 2);
}

TEST(Graph, EvaluatesConstants) {
  Graph graph;
  const TF_Output sum = graph.Op("Add", {graph.Number(1), graph.Number(2)});
  const TF_Output large = graph.Op("Fill", {graph.Constant(Ints({1}, {5000})), sum});
  TF_Tensor* result;
  ASSERT_TRUE(TF_TryEvaluateConstant(graph, large, &result, Ok()));
  EXPECT_EQ(Elements(Tensor(result)), Numbers(5000, 3));
  EXPECT_FALSE(TF_TryEvaluateConstant(graph, graph.Op("Add", {sum, graph.Input()}), &result, Ok()));
}

TEST(Graph, ChangesReachSessions) {
  Graph graph;
  const TF_Output y = graph.Op("LeakyRelu", {graph.Number(-10)});
  Session session(graph);
  EXPECT_EQ(session.Get(y), Numbers{-2});
  TF_UpdateEdge(graph, graph.Number(-20), {y.oper, 0}, Ok());
  TF_UpdateEdge(graph, graph.Input("", TF_INT32), {y.oper, 0}, Fails(TF_INVALID_ARGUMENT));
  EXPECT_EQ(session.Get(y), Numbers{-4});
  TF_SetAttr(graph, y.oper, "alpha", Buffer(TF_NewBufferFromString("\x25\0\0\0\x3f", 5)), Ok());
  EXPECT_EQ(session.Get(y), Numbers{-10});
  TF_AddOperationControlInput(graph, y.oper, y.oper);
  session.Fetch(y, {}, {}, Fails(TF_INVALID_ARGUMENT, "depends on itself"));
}

TEST(Import, RenamesMapsAndReturns) {
  Graph source, graph;
  source.Op("Neg", {source.Number(3, "x")}, {}, "y");
  const Buffer bytes = source.Serialize();
  const ImportOptions plain = TF_NewImportGraphDefOptions(),
                      options = TF_NewImportGraphDefOptions();
  TF_GraphImportGraphDef(graph, bytes, plain, Ok());
  EXPECT_EQ(BytesOf(graph.Serialize()), BytesOf(bytes));
  TF_GraphImportGraphDef(graph, bytes, plain, Fails(TF_INVALID_ARGUMENT, "already exists"));
  TF_ImportGraphDefOptionsSetUniquifyNames(plain, 1);
  TF_GraphImportGraphDef(graph, bytes, plain, Ok());
  EXPECT_EQ(TF_OperationInput({graph.Named("y_1").oper, 0}), graph.Named("x_1"));

  TF_ImportGraphDefOptionsSetPrefix(options, "again");
  TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, graph.Named("y"));
  TF_ImportGraphDefOptionsAddInputMapping(options, "absent", 2, graph.Named("y"));
  TF_ImportGraphDefOptionsAddControlDependency(options, graph.Named("x").oper);
  TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
  const Owned<TF_ImportGraphDefResults, TF_DeleteImportGraphDefResults> results =
      TF_GraphImportGraphDefWithResults(graph, bytes, options, Ok());
  int count, *indices;
  TF_Output* outputs;
  const char** names;
  TF_ImportGraphDefResultsReturnOutputs(results, &count, &outputs);
  EXPECT_STREQ(TF_OperationName(outputs[0].oper), "again/y");
  EXPECT_EQ(TF_OperationNumControlInputs(outputs[0].oper), 1);
  EXPECT_EQ(Session(graph).Get(outputs[0]), Numbers{3});
  TF_ImportGraphDefResultsMissingUnusedInputMappings(results, &count, &names, &indices);
  EXPECT_EQ(std::tuple(count, std::string(names[0]), indices[0]), std::tuple(1, "absent", 2));

  TF_ImportGraphDefOptionsSetUniquifyPrefix(options, 1);
  TF_ImportGraphDefOptionsAddReturnOperation(options, "absent");
  TF_GraphImportGraphDef(graph, bytes, options, Fails(TF_INVALID_ARGUMENT, "not found"));
  EXPECT_EQ(graph.size(), 6);
  EXPECT_EQ(TF_OperationOutputNumConsumers(graph.Named("y")), 1);
}

TEST(Import, SurvivesDamage) {
  Graph source, body;
  const TF_Output x = body.Input();
  TF_GraphCopyFunction(source, body.ToFunction("Twice", {x}, {body.Op("Add", {x, x})}), nullptr,
                       Ok());
  source.Op(
      "Twice",
      {source.Op("Sum", {source.Constant(Floats({2}, {1, 2})), source.Constant(Ints({1}, {0}))})},
      {}, "y");
  const std::string intact = BytesOf(source.Serialize());
  const ImportOptions options = TF_NewImportGraphDefOptions();
  const Owned<TF_Status, TF_DeleteStatus> status = TF_NewStatus();
  int refused = 0;
  for (size_t i = 0; i < 3 * intact.size(); ++i) {
    std::string bytes = intact;
    bytes[i / 3] ^= "\x01\x08\x80"[i % 3];
    Graph graph;
    TF_GraphImportGraphDef(graph, Buffer(TF_NewBufferFromString(bytes.data(), bytes.size())),
                           options, status);
    if (TF_GetCode(status) == TF_OK) {
      Session(graph).Fetch(graph.Named("y"), {}, {}, status);
    } else {
      ++refused;
      EXPECT_EQ(graph.size() + TF_GraphNumFunctions(graph), 0);
    }
  }
  EXPECT_GT(refused, intact.size());
}

TEST(Functions, CarryTheirCalleesThroughManyLevels) {
  constexpr int kLevels = 40;
  Function inner;
  for (int level = 0; level < kLevels; ++level) {
    Graph body;
    const TF_Output x = body.Input();
    if (inner) TF_GraphCopyFunction(body, inner, nullptr, Ok());
    const TF_Output called = inner ? body.Op(TF_FunctionName(inner), {x}) : x;
    const std::string name = "Level" + std::to_string(level);
    inner = body.ToFunction(name.c_str(), {x}, {body.Op("Add", {called, body.Number(1)})});
  }
  Graph graph;
  TF_GraphCopyFunction(graph, inner, nullptr, Ok());
  EXPECT_EQ(TF_GraphNumFunctions(graph), kLevels);
  const TF_Output y = graph.Op(TF_FunctionName(inner), {graph.Number(0)});
  EXPECT_EQ(Session(graph).Get(y), Numbers{kLevels});
}

TEST(Operations, ANullOneHasNoAttributeNames) {
  char name[8];
  TF_OperationGetAttrName(nullptr, 0, name, Fails(TF_INVALID_ARGUMENT, "null"));
}

TEST(Ops, AreListed) {
  EXPECT_NE(BytesOf(Buffer(TF_GetAllOpList())).find("\x0a\x06MatMul"), std::string::npos);
  EXPECT_NE(BytesOf(Buffer(TF_GetRegisteredKernelsForOp("MatMul", Ok()))).find("CPU"),
            std::string::npos);
  EXPECT_TRUE(TF_OpIsStateful("RandomUniform", Ok()));
  EXPECT_STREQ(TF_GetNumberAttrForOpListInput("AddN", 0, Ok()), "N");
  const Owned<TF_AttrBuilder, TF_DeleteAttrBuilder> builder = TF_NewAttrBuilder("Sin");
  TF_AttrBuilderSetType(builder, "T", TF_FLOAT);
  TF_AttrBuilderCheckCanRunOnDevice(builder, "CPU", Ok());
  TF_AttrBuilderSetType(builder, "T", TF_STRING);
  TF_AttrBuilderCheckCanRunOnDevice(builder, "CPU", Fails(TF_NOT_FOUND));
}

TEST(Ops, TellTheirShapesWithoutRunning) {
  using List = Owned<TF_ShapeAndTypeList, TF_DeleteShapeAndTypeList>;
  const Owned<TFE_ContextOptions, TFE_DeleteContextOptions> options = TFE_NewContextOptions();
  const Owned<TFE_Context, TFE_DeleteContext> context = TFE_NewContext(options, Ok());
  const int64_t matrix[] = {-1, 6}, sizes[] = {-1, 2, 3};
  const List inputs = TF_NewShapeAndTypeList(2), values = TF_NewShapeAndTypeList(2);
  TF_ShapeAndTypeListSetShape(inputs, 0, matrix, 2);
  TF_ShapeAndTypeListSetUnknownShape(inputs, 1);
  TF_ShapeAndTypeListSetShape(values, 1, sizes, 3);
  auto infer = [&](const char* type, TF_Status* status) {
    const Owned<TFE_Op, TFE_DeleteOp> op = TFE_NewOp(context, type, Ok());
    TF_ShapeAndTypeList* outputs;
    TFE_InferShapes(op, inputs, nullptr, values, nullptr, &outputs, nullptr, status);
    const List owned = outputs;
    return outputs ? Sizes(outputs->items->dims, outputs->items->dims + outputs->items->num_dims)
                   : Sizes();
  };
  EXPECT_EQ(infer("Reshape", Ok()), (Sizes{-1, 2, 3}));
  EXPECT_EQ(infer("MatMul", Ok()), (Sizes{-1, -1}));
  infer("Neg", Fails(TF_INVALID_ARGUMENT));
}

}  // namespace
}  // namespace c_testing
