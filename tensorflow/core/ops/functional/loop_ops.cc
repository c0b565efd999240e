// Running a function for as long as another one says so.
#include "tensorflow/core/ops/functional/batching.h"
#include "tensorflow/core/ops/functional/callee.h"
#include "tensorflow/core/ops/functional/twin.h"

namespace rillflow {
namespace {

void WhileShape(ShapeContext& context) {
  const Ref<Function> condition = context.attr("cond").as_function();
  const Ref<Function> body = context.attr("body").as_function();
  CheckArguments(context, 0, *condition);
  CheckArguments(context, 0, *body);
  CheckResults(context, *body);
  RF_REQUIRE(condition->outputs().size() == 1, "the condition must return one tensor, but returns ",
             condition->outputs().size());
  const std::span<const AttrValue> declared = DeclaredShapes(context);
  if (!context.is_tracing()) return;
  for (int i = 0; i < context.num_outputs(); ++i) {
    const ValueInfo& next = body->outputs()[i].info();
    context.set_output_shape(
        i, declared.empty() ? RelaxShapes(context.shape(i), next.shape) : declared[i].as_shape());
    const bool is_invariant = body->outputs()[i] == body->inputs()[i];
    context.set_output_contents(
        i, is_invariant ? context.contents(i) : RelaxContents(context.contents(i), next.contents));
  }
}

void WhileCpu(KernelContext& context) {
  const Ref<Function> condition = context.attr("cond").as_function();
  const Ref<Function> body = context.attr("body").as_function();
  const int count = context.num_inputs();
  SmallVector<const Tensor*, 8> current;
  for (int i = 0; i < count; ++i) current.push_back(&context.input(i));
  // Turns write to the halves in alternation.
  std::vector<Tensor> storage(2 * count);
  for (int half = 0;; half ^= 1) {
    Tensor goes_on;
    RunFunction(*condition, current, {&goes_on, 1});
    if (!IsTrue(goes_on)) break;
    const std::span<Tensor> next(storage.data() + half * count, count);
    RunFunction(*body, current, next);
    for (int i = 0; i < count; ++i) {
      const Shape& invariant = body->inputs()[i].info().shape;
      RF_REQUIRE(Compatible(next[i].shape(), invariant), "loop variable ", i, " must keep shape ",
                 invariant, ", but the body gave it ", next[i].shape());
      current[i] = &next[i];
      storage[(half ^ 1) * count + i] = Tensor();
    }
    CheckInterruptNowAndThen();
  }
  for (int i = 0; i < count; ++i) context.set_output(i, *current[i]);
}

RF_OP_FAMILY(LoopOps) {
  for (const char* name : {"While", "StatelessWhile"}) {
    DifferentiateByTwin(
        Op(StrCat(name,
                  "(input: *T; cond: func, body: func, output_shapes: list(shape) = [], "
                  "parallel_iterations: int = 10) -> output: *T"))
            .Traits(kMayBlock)
            .Shape(WhileShape)
            .Cpu(WhileCpu)
            .Batch(BatchWhile),
        MakeLoopTwin);
  }
}

}  // namespace
}  // namespace rillflow
