// Functions, loops, and the gradients of these and of plain ops.
#include "tensorflow/c/tests/builder.h"

namespace c_testing {
namespace {

Function Cube(const char* name = "Cube") {
  Graph body;
  const TF_Output x = body.Input("X");
  return body.ToFunction(name, {x},
                         {body.Op("Mul", {x, body.Op("Square", {x}, {}, "x")}, {}, "y")});
}

// Squares x until it is 100 or more.
TF_Output AddLoop(Graph& graph, TF_Output x) {
  TF_WhileParams loop = TF_NewWhile(graph, &x, 1, Ok());
  Builder condition{loop.cond_graph}, body{loop.body_graph};
  loop.cond_output = condition.Op("Less", {loop.cond_inputs[0], condition.Number(100)});
  loop.body_outputs[0] = body.Op("Square", {loop.body_inputs[0]});
  loop.name = "loop";
  TF_FinishWhile(&loop, Ok(), &x);
  return x;
}

TEST(Function, IsWrittenReadAndCalled) {
  const Buffer definition = TF_NewBuffer();
  TF_FunctionToFunctionDef(Cube(), definition, Ok());
  EXPECT_NE(BytesOf(definition).find("x_0:y:0"), std::string::npos);
  const Function cube = TF_FunctionImportFunctionDef(definition->data, definition->length, Ok());
  TF_FunctionSetAttrValueProto(cube, "_note", "\x18\x07", 2, Ok());
  const Buffer note = TF_NewBuffer();
  TF_FunctionGetAttrValueProto(cube, "_note", note, Ok());
  EXPECT_EQ(BytesOf(note), "\x18\x07");
  Graph graph;
  TF_GraphCopyFunction(graph, cube, nullptr, Ok());
  TF_GraphCopyFunction(graph, cube, nullptr, Ok());
  EXPECT_EQ(TF_GraphNumFunctions(graph), 1);
  EXPECT_EQ(Session(graph).Get(graph.Op("Cube", {graph.Number(2)})), Numbers{8});
  graph.Op("Cube", {graph.Input("", TF_INT32)}, {}, "",
           Fails(TF_INVALID_ARGUMENT, "must be float32"));
  TF_GraphCopyFunction(graph, Cube(), nullptr, Fails(TF_INVALID_ARGUMENT, "different function"));
  TF_GraphCopyFunction(graph, Cube("Add"), nullptr, Fails(TF_INVALID_ARGUMENT, "an op"));
  EXPECT_FALSE(TF_FunctionImportFunctionDef("\xff", 1, Fails(TF_INVALID_ARGUMENT)));
}

TEST(Function, NeedsAWholeBody) {
  Graph body;
  const TF_Output x = body.Input(), y = body.Op("Add", {x, body.Number(1, "one")});
  body.ToFunction("F", {x, x}, {y}, Fails(TF_INVALID_ARGUMENT, "more than once"));
  EXPECT_FALSE(TF_GraphToFunction(body, "F", 0, 1, &y.oper, 1, &x, 1, &y, nullptr, nullptr, nullptr,
                                  Fails(TF_INVALID_ARGUMENT, "one:0")));
}

TEST(While, RunsAndTravelsWithAFunction) {
  Graph graph, caller;
  const TF_Output x = graph.Input(), y = AddLoop(graph, x);
  EXPECT_EQ(Session(graph).Get(y, x, 2), Numbers{256});
  TF_GraphCopyFunction(caller, graph.ToFunction("Grow", {x}, {y}), nullptr, Ok());
  EXPECT_EQ(Session(caller).Get(caller.Op("Grow", {caller.Number(11)})), Numbers{121});
}

TEST(While, MustBeComplete) {
  Graph graph;
  TF_Output x = graph.Input();
  TF_NewWhile(graph, &x, 0, Fails(TF_INVALID_ARGUMENT, "at least one"));
  const TF_WhileParams unset = TF_NewWhile(graph, &x, 1, Ok()),
                       aborted = TF_NewWhile(graph, &x, 1, Ok());
  TF_FinishWhile(&unset, Fails(TF_INVALID_ARGUMENT, "cond_output"), &x);
  TF_AbortWhile(&aborted);
  TF_FinishWhile(&aborted, Fails(TF_INVALID_ARGUMENT, "TF_NewWhile"), &x);
  EXPECT_EQ(graph.size(), 1);
}

TEST(Gradients, LieUnderTheirPrefixes) {
  Graph graph;
  const TF_Output a = graph.Constant(Floats({1, 2}, {1, 2})),
                  b = graph.Constant(Floats({2, 1}, {3, 4}));
  const TF_Output y = graph.Op("MatMul", {a, b});
  TF_Output seed = graph.Constant(Floats({1, 1}, {10}));
  const Outputs first = graph.Gradients({y}, {a, b}),
                second = graph.Gradients({y}, {a, y}, nullptr, &seed);
  auto name = [](TF_Output output) { return std::string(TF_OperationName(output.oper)); };
  EXPECT_TRUE(name(first[0]).starts_with("gradients/"));
  EXPECT_TRUE(name(second[1]).starts_with("gradients_1/"));
  EXPECT_TRUE(name(graph.Gradients({y}, {a}, "own")[0]).starts_with("own/"));
  Session session(graph);
  EXPECT_EQ(session.Get(first[0]), (Numbers{3, 4}));
  EXPECT_EQ(session.Get(first[1]), (Numbers{1, 2}));
  EXPECT_EQ(session.Get(second[0]), (Numbers{30, 40}));
  const TF_Output apart = graph.Input();
  const int size = graph.size();
  graph.Gradients({y}, {a}, "own", nullptr, Fails(TF_INVALID_ARGUMENT, "conflicts"));
  graph.Gradients({y}, {a, apart}, nullptr, nullptr, Fails(TF_INVALID_ARGUMENT, "unreachable"));
  graph.Gradients({y}, {a}, "bad prefix", nullptr, Fails(TF_INVALID_ARGUMENT, "valid name"));
  EXPECT_EQ(graph.size(), size);
}

TEST(Gradients, AreNullWhereNoneFlows) {
  Graph graph;
  const TF_Output a = graph.Number(2), b = graph.Number(3);
  const TF_Output y = graph.Op("Mul", {graph.Op("StopGradient", {a}), b});
  const Outputs gradients = graph.Gradients({y}, {a, b});
  EXPECT_EQ(gradients[0].oper, nullptr);
  EXPECT_EQ(Session(graph).Get(gradients[1]), Numbers{2});
  EXPECT_EQ(graph.Gradients({y}, {a})[0].oper, nullptr);
}

TEST(Gradients, OfCallsAndLoopsGoToAnyOrderAndAreSaved) {
  Graph graph, copy;
  TF_GraphCopyFunction(graph, Cube(), nullptr, Ok());
  const TF_Output x = graph.Input("x"), cube = graph.Op("Cube", {x}), loop = AddLoop(graph, x);
  Session session(graph);
  const Outputs of_cube = graph.Gradients({cube}, {x}), of_loop = graph.Gradients({loop}, {x});
  EXPECT_EQ(session.Get(of_cube[0], x, 2), Numbers{12});
  EXPECT_EQ(session.Get(graph.Gradients(of_cube, {x})[0], x, 5), Numbers{30});
  EXPECT_EQ(session.Get(graph.Gradients(of_loop, {x})[0], x, 2), Numbers{8 * 7 * 64});
  EXPECT_EQ(session.Get(loop, x, 2), Numbers{256});
  TF_GraphImportGraphDef(copy, graph.Serialize(), ImportOptions(TF_NewImportGraphDefOptions()),
                         Ok());
  const TF_Output imported = {copy.Named(TF_OperationName(of_loop[0].oper)).oper, of_loop[0].index};
  EXPECT_EQ(Session(copy).Get(imported, copy.Named("x"), 2), Numbers{8 * 128});
}

TEST(Gradients, UseAFunctionsOwn) {
  Graph graph, body;
  const TF_Output input = body.Input(), upstream = body.Input();
  TF_GraphCopyFunction(
      graph, Cube(), body.ToFunction("Own", {input, upstream}, {body.Op("Sub", {upstream, input})}),
      Ok());
  const TF_Output x = graph.Number(5);
  EXPECT_EQ(Session(graph).Get(graph.Gradients({graph.Op("Cube", {x})}, {x})[0]), Numbers{-4});
}

TEST(Gradients, OfOlderOpsAndRowsAreDense) {
  Graph graph;
  const TF_Output x = graph.Constant(Floats({3}, {1, 2, 3}));
  const TF_Output rows = graph.Op("Gather", {x, graph.Constant(Ints({3}, {2, 2, 0}))});
  EXPECT_EQ(graph.ShapeOf(rows), Sizes{3});
  EXPECT_EQ(Session(graph).Get(graph.Gradients({rows}, {x})[0]), (Numbers{1, 0, 2}));
}

TEST(Gradients, TrainBothKindsOfVariable) {
  Graph graph;
  const TF_Output handle = graph.Variable(), reference = graph.Variable("VariableV2"),
                  rate = graph.Number(0.25);
  const TF_Output loss =
      graph.Op("Add", {graph.Op("Square", {graph.Read(handle)}), graph.Op("Square", {reference})});
  const Outputs gradients = graph.Gradients({loss}, {handle, reference});
  Session session(graph);
  session.Run(graph.Op("AssignVariableOp", {handle, graph.Number(8)}));
  session.Run(graph.Op("Assign", {reference, graph.Number(4)}));
  session.Run(graph.Op("ResourceApplyGradientDescent", {handle, rate, gradients[0]}));
  EXPECT_EQ(session.Get(graph.Op("ApplyGradientDescent", {reference, rate, gradients[1]})),
            Numbers{2});
  EXPECT_EQ(session.Get(loss), Numbers{20});
}

}  // namespace
}  // namespace c_testing
