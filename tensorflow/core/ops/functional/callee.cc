#include "tensorflow/core/ops/functional/callee.h"

#include <chrono>

#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/thread_options.h"

namespace rillflow {

void CheckArguments(const ShapeContext& context, int first, const Function& function) {
  const std::vector<Output>& parameters = function.inputs();
  RF_REQUIRE(context.num_inputs() - first == parameters.size(), "the function '", function.name(),
             "' takes ", parameters.size(), " inputs, but got ", context.num_inputs() - first);
  for (int i = 0; i < parameters.size(); ++i) {
    const TensorType& wanted = parameters[i].info();
    const DType dtype = context.dtype(first + i);
    const Shape& shape = context.shape(first + i);
    RF_REQUIRE(dtype == wanted.dtype && Compatible(shape, wanted.shape), "input ", i,
               " of the function '", function.name(), "' must be ", wanted, ", but is ", dtype,
               shape);
  }
}

void CheckResults(const ShapeContext& context, const Function& function) {
  const std::vector<Output>& results = function.outputs();
  RF_REQUIRE(context.num_outputs() == results.size(), "the function '", function.name(),
             "' must return ", context.num_outputs(), " tensors, but returns ", results.size());
  for (int i = 0; i < results.size(); ++i) {
    RF_REQUIRE(results[i].info().dtype == context.output_dtype(i), "output ", i,
               " of the function '", function.name(), "' must have dtype ", context.output_dtype(i),
               ", but has ", results[i].info().dtype);
  }
}

Contents RelaxContents(const Contents& a, const Contents& b) {
  if (a.size() != b.size()) return {};
  Contents relaxed;
  for (int i = 0; i < a.size(); ++i) {
    if (a[i].dtype != b[i].dtype) return {};
    relaxed.push_back({a[i].dtype, RelaxShapes(a[i].shape, b[i].shape)});
  }
  return relaxed;
}

std::span<const AttrValue> DeclaredShapes(const ShapeContext& context) {
  const std::span<const AttrValue> shapes = context.attr("output_shapes").as_list();
  RF_REQUIRE(shapes.empty() || shapes.size() == context.num_outputs(), "there are ",
             context.num_outputs(), " outputs, but ", shapes.size(), " output_shapes");
  return shapes;
}

void RunCallee(KernelContext& context, int first, const Function& function) {
  SmallVector<const Tensor*, 8> arguments;
  for (int i = first; i < context.num_inputs(); ++i) arguments.push_back(&context.input(i));
  RunFunction(function, arguments, context.results());
}

bool IsTrue(const Tensor& condition) {
  if (condition.rank() > 0) return condition.size() > 0;
  switch (condition.dtype()) {
    case DType::kBool:
      return *condition.data<bool>();
    case DType::kString:
      return !condition.data<std::string>()->empty();
    default:
      RF_REQUIRE(kReal.contains(condition.dtype()), "a scalar of dtype ", condition.dtype(),
                 " is neither true nor false");
      return condition.DoubleAt(0) != 0;
  }
}

// Timed for the thread and not for the loop, so that many short inner loops count as one long one.
void CheckInterruptNowAndThen() {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point due;
  const Clock::time_point now = Clock::now();
  if (now < due) return;
  due = now + std::chrono::milliseconds(20);
  RequireNotCancelled();
  if (host_language.check_interrupt) host_language.check_interrupt();
}

}  // namespace rillflow
