#include "tensorflow/core/compiler/loops/small_while.h"

#include <algorithm>

#include "tensorflow/core/compiler/loops/small_run.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/ops/functional/callee.h"
#include "tensorflow/core/ops/functional/subgraphs.h"

namespace rillflow::loops {
namespace {

// The op's inputs are the program's, except that the last `reads` are variables to be read. They
// are read again between stretches of turns, since the loop may be waiting for another thread's
// write.
void SmallWhileCpu(KernelContext& context) {
  constexpr int64_t kOpsPerStretch = 1 << 18;
  const auto& program = static_cast<const SmallProgram&>(context.attr("_program").as_object());
  const int64_t stretch = kOpsPerStretch / (program.function->nodes().size() + 1);
  const int first_read = context.num_inputs() - context.attr("reads").as_int();
  std::vector<Tensor> inputs = InputsOf(context);
  for (bool goes_on = true; goes_on; CheckInterruptNowAndThen()) {
    for (int i = first_read; i < inputs.size(); ++i) {
      inputs[i] = Variable::From(context.input(i)).Read();
    }
    SmallRun run(program, inputs);
    if (!program.sprint.code || !run.Sprint(stretch)) {
      for (int64_t turn = 0; turn < stretch && goes_on; ++turn) goes_on = run.Turn();
    }
    for (int i = 0; i < program.form.carried; ++i) {
      run.WriteCarried(i, inputs[i] = context.output(i));
    }
  }
}

OpDef& SmallWhileOp(std::string_view name) {
  return PlanOp(
             Intern(StrCat(name, "(input: *Tin; Tout: list(type), reads: int) -> output: *Tout")))
      .Traits(kMayBlock)
      .Shape([](ShapeContext& context) {
        for (int i = 0; i < context.num_outputs(); ++i)
          context.set_output_shape(i, context.shape(i));
      })
      .Cpu(SmallWhileCpu);
}

// Whether running the branch needlessly costs little and cannot fail.
bool IsHarmless(const Ref<Function>& branch) {
  constexpr int kMostOps = 16;
  return branch->nodes().size() <= kMostOps &&
         std::ranges::all_of(branch->nodes(), [](const Node* node) {
           if (IsOp(node, "Const")) return true;
           const Loop loop = ElementwiseLoop(*node).loop;
           if (!loop || !kIntegers.contains(node->inputs[0].info().dtype)) return loop != nullptr;
           const Tensor* divisor = node->inputs.back().info().constant();
           return machine_code::FindOperation(*node, loop) ||
                  (divisor && divisor->size() == 1 && divisor->IntAt(0) > 0);
         });
}

// Traces the condition and then the body as one function.
class TurnTracer {
 public:
  Value AddInput(const Value& outer, const ValueInfo& info) {
    arguments.push_back(outer);
    return tracer->AddInput(info);
  }

  Values Inline(const Function& function, ValueSpan inputs) {
    return Replay(function, inputs, [&](const Node& node, ValueSpan operands) {
      if (IsOp(&node, "ReadVariableOp")) return Values{Read(node, operands[0])};
      if (IsOp(&node, "StatelessIf")) {
        if (std::optional<Values> outputs = Select(node, operands)) return *outputs;
      }
      return graph.Add(*node.op, operands, node.attrs, node.name);
    });
  }

  const Ref<Tracer> tracer = MakeRef<Tracer>(MakeRef<Graph>("turn"));
  Simplifier graph;
  Values arguments;
  std::unordered_map<ValueId, Value> reads;

 private:
  Value Read(const Node& node, const Value& handle) {
    const auto input = std::ranges::find(tracer->inputs(), handle.id(), &Value::id);
    RF_REQUIRE(input != tracer->inputs().end(), "the variable may differ between turns");
    Value& read = reads[handle.id()];
    if (!read) read = AddInput(Value(arguments[input - tracer->inputs().begin()]), node.outputs[0]);
    return read;
  }

  // Computes both branches, and picks the results.
  std::optional<Values> Select(const Node& node, ValueSpan inputs) {
    Functions branches;
    for (const char* name : {"then_branch", "else_branch"}) {
      branches.push_back(Flattened(*AttrOf(node, name).as_function()));
    }
    if (inputs[0].dtype() != DType::kBool || !inputs[0].shape().is_scalar() ||
        !std::ranges::all_of(branches, IsHarmless) ||
        !std::ranges::all_of(node.outputs, &Shape::is_fully_defined, &ValueInfo::shape)) {
      return std::nullopt;
    }
    Values chosen = graph.Inline(*branches[0], inputs.subspan(1));
    const Values others = graph.Inline(*branches[1], inputs.subspan(1));
    for (int i = 0; i < chosen.size(); ++i) {
      chosen[i] = graph.Call("SelectV2", {inputs[0], chosen[i], others[i]});
    }
    return chosen;
  }
};

}  // namespace

std::optional<Values> AddSmallWhile(Simplifier& graph, const Function& condition,
                                    const Function& body, ValueSpan variables) {
  if (std::ranges::any_of(body.nodes(), [](const Node* node) { return HasSideEffects(*node); })) {
    return std::nullopt;
  }
  std::vector<int> carried;
  for (int i = 0; i < variables.size(); ++i) {
    if (body.outputs()[i] == body.inputs()[i]) continue;
    const Shape& shape = variables[i].shape();
    if (!IsStatic(variables[i]) || shape.num_elements() > kMostSmallElements ||
        body.outputs()[i].info().shape != shape) {
      return std::nullopt;
    }
    carried.push_back(i);
  }
  TurnTracer turn;
  Ref<Function> function;
  std::vector<AttrValue> dtypes;
  {
    const TraceScope scope(turn.tracer);
    Values inputs(variables.size());
    for (int i : carried) inputs[i] = turn.AddInput(variables[i], body.inputs()[i].info());
    for (int i = 0; i < inputs.size(); ++i) {
      if (inputs[i]) continue;
      inputs[i] = variables[i].constant() ? turn.graph.SharedConstant(*variables[i].constant())
                                          : turn.AddInput(variables[i], body.inputs()[i].info());
    }
    const Value goes_on = turn.Inline(condition, inputs)[0];
    if (goes_on.dtype() != DType::kBool || !goes_on.shape().is_scalar()) return std::nullopt;
    const Values next = turn.Inline(body, inputs);
    Values outputs;
    for (int i : carried) {
      outputs.push_back(next[i]);
      dtypes.push_back(next[i].dtype());
    }
    outputs.push_back(goes_on);
    function = turn.tracer->Finish(body.name(), outputs);
  }
  const int count = carried.size();
  const Ref<SmallProgram> program = CompileSmall(function, {count, count, /*has_condition=*/true});
  if (!program || count == 0) return std::nullopt;

  static const OpDef& stateless = SmallWhileOp("_SmallStatelessWhile");
  static const OpDef& stateful = SmallWhileOp("_SmallWhile").Traits(kStateful);
  const Values finals = graph.Add(
      body.is_stateful() || condition.is_stateful() ? stateful : stateless, turn.arguments,
      {{"Tout", AttrValue::List(dtypes)}, {"reads", turn.reads.size()}, {"_program", program}});
  Values outputs(variables);
  for (int i = 0; i < count; ++i) outputs[carried[i]] = finals[i];
  return outputs;
}

}  // namespace rillflow::loops
