// One model, run eagerly and traced.
#include "tensorflow/c/eager/c_api_unified_experimental.h"
#include "tensorflow/c/eager/tests/fixture.h"

namespace c_testing {
namespace {

using Context = Owned<TF_ExecutionContext, TF_DeleteExecutionContext>;
using Abstract = Owned<TF_AbstractTensor, TF_DeleteAbstractTensor>;
using AbstractOp = Owned<TF_AbstractOp, TF_DeleteAbstractOp>;
using AbstractFunction = Owned<TF_AbstractFunction, TF_DeleteAbstractFunction>;
using List = Owned<TF_OutputList, TF_DeleteOutputList>;
using Inputs = std::vector<TF_AbstractTensor*>;

Abstract Apply(TF_ExecutionContext* context, const char* type, Inputs inputs,
               TF_Status* status = Ok()) {
  const AbstractOp op = TF_NewAbstractOp(context);
  TF_AbstractOpSetOpType(op, type, Ok());
  TF_AbstractOpSetOpName(op, "node", Ok());
  if (std::string(type) == "Cast") TF_AbstractOpSetAttrType(op, "DstT", TF_DOUBLE, Ok());
  const List outputs = TF_NewOutputList();
  TF_ExecuteOperation(op, inputs.size(), inputs.data(), outputs, status);
  return TF_OutputListGet(outputs, 0);
}

Abstract Model(TF_ExecutionContext* context, TF_AbstractTensor* x, TF_AbstractTensor* weights) {
  const Abstract product = Apply(context, "MatMul", {x, weights});
  return Apply(context, "Cast", {Apply(context, "AddN", {product, x, x})});
}

Abstract Parameter(TF_ExecutionContext* context, std::vector<int64_t> dims = {-1, 2}) {
  return TF_AddFunctionParameter(context, TF_FLOAT, {int(dims.size()), dims.data()}, Ok());
}

AbstractFunction Finalize(TF_ExecutionContext* context, TF_AbstractTensor* result,
                          TF_Status* status = Ok()) {
  const List outputs = TF_NewOutputList();
  TF_OutputListPushBack(outputs, result, Ok());
  return TF_FinalizeFunction(context, outputs, status);
}

Abstract FromEager(Handle handle) {
  return TF_CreateAbstractTensorFromEagerTensor(handle.release(), Ok());
}

std::vector<double> Doubles(TF_AbstractTensor* tensor) {
  return Elements<double>(Resolve(TF_AbstractTensorGetEagerTensor(tensor, Ok())));
}

TEST_P(Eager, AModelGivesTheSameResultsEagerlyAndTraced) {
  TF_SetTracingImplementation("graphdef", Ok());
  TF_ExecutionContext* tracing = TF_CreateFunction("model", Ok());
  const Abstract first = Parameter(tracing), second = Parameter(tracing);
  const AbstractFunction model = Finalize(tracing, Model(tracing, first, second));

  tracing = TF_CreateFunction("outer", Ok());
  TF_ExecutionContextRegisterFunction(tracing, model, Ok());
  const Abstract only = Parameter(tracing);
  const AbstractFunction outer = Finalize(tracing, Apply(tracing, "model", {only, only}));

  const Context eager = TF_NewEagerExecutionContext(TwoCpus(is_async()), Ok());
  TF_ExecutionContextRegisterFunction(eager, model, Ok());
  TF_ExecutionContextRegisterFunction(eager, outer, Ok());
  const Abstract x = FromEager(TFE_TensorHandleCopyToDevice(
      Square(), TF_ExecutionContextGetTFEContext(eager, Ok()), kCpu1, Ok()));
  const std::vector<double> expected = {9, 14, 21, 30};
  EXPECT_EQ(Doubles(Model(eager, x, x)), expected);
  EXPECT_EQ(Doubles(Apply(eager, "model", {x, x})), expected);
  EXPECT_EQ(Doubles(Apply(eager, "outer", {x})), expected);
}

TEST_P(Eager, TheTwoKindsOfContextDoNotMix) {
  const auto invalid = [](const char* text) { return Fails(TF_INVALID_ARGUMENT, text); };
  const Context eager = TF_NewEagerExecutionContext(TwoCpus(is_async()), Ok());
  const Context tracing = TF_CreateFunction("f", Ok());
  const Abstract value = FromEager(Square()), symbol = Parameter(tracing, {2, 2});
  Apply(eager, "Neg", {symbol}, invalid("traced"));
  Apply(tracing, "Neg", {value}, invalid("not of the function"));
  Apply(tracing, "MatMul", {symbol, Parameter(tracing, {3, 2})}, invalid(kMismatch));
  EXPECT_FALSE(Finalize(eager, value, invalid("tracing context")));
  TF_AddFunctionParameter(eager, TF_FLOAT, {-1, nullptr}, invalid("tracing context"));
  TF_AbstractTensorGetEagerTensor(symbol, invalid("traced"));
  TF_ExecutionContextGetTFEContext(tracing, invalid("tracing context"));
  TF_SetTracingImplementation("other", invalid("other"));

  const AbstractOp op = TF_NewAbstractOp(tracing);
  TF_AbstractOpSetAttrType(op, "T", TF_FLOAT, Fails(TF_FAILED_PRECONDITION));
  TF_AbstractOpSetOpType(op, "Neg", Ok());
  TF_AbstractOpSetOpType(op, "Neg", Fails(TF_FAILED_PRECONDITION));
  const List none = TF_NewOutputList();
  TF_OutputListSetNumOutputs(none, 0, Ok());
  TF_ExecuteOperation(op, 1, Inputs{symbol}.data(), none, invalid("1 outputs"));
}

}  // namespace
}  // namespace c_testing
