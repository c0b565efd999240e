// The ops that stop a computation whose values are wrong.
#include <cmath>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/debugging/tensor_text.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void AssertShape(ShapeContext& context) {
  const Shape& shape = context.shape(0);
  RF_REQUIRE(Compatible(shape, Shape()) || Compatible(shape, Shape{1}),
             "the condition must be a scalar, but has shape ", shape);
}

void AssertCpu(KernelContext& context) {
  if (*context.input(0).data<bool>()) return;
  std::string text = "assertion failed:";
  for (int i = 1; i < context.num_inputs(); ++i) {
    text += ' ' + LeadingText(context.input(i), context.attr("summarize").as_int());
  }
  Throw(Code::kInvalidArgument, text);
}

enum Fault { kBelow = 1, kAbove = 2, kNaN = 4 };

int FindFaults(const Tensor& tensor) {
  return VisitDType<kFloating>(tensor.dtype(), [&]<typename T>() {
    int faults = 0;
    for (const Widened<T> x : std::span(tensor.data<T>(), tensor.size())) {
      if (!std::isfinite(x)) faults |= x < 0 ? kBelow : x > 0 ? kAbove : kNaN;
    }
    return faults;
  });
}

// By the set of faults. Programs match on these words.
using FaultNames = const char* const[8];
FaultNames kUnsigned = {"",    "Inf",         "Inf",         "Inf",
                        "NaN", "Inf and NaN", "Inf and NaN", "Inf and NaN"};
FaultNames kSigned = {"",    "-Inf",         "+Inf",         "-Inf and +Inf",
                      "NaN", "-Inf and NaN", "+Inf and NaN", "-Inf, +Inf, and NaN"};

void CheckGrad(GradContext& context) {
  const std::string message = StrCat(
      "Not a number (NaN) or infinity (Inf) values detected in "
      "gradient. ",
      context.attr("message").as_string());
  context.set(0, Call(context.op().name, {context.grad()}, {{"message", message}}));
}

void DefineCheck(std::string_view signature, FaultNames& names) {
  Op(signature)
      .Types("T", kFloating)
      .Traits(kStateful)
      .Shape(SameShapeAsInput)
      .Cpu([&names](KernelContext& context) {
        const int faults = FindFaults(context.input(0));
        RF_REQUIRE(!faults, context.attr("message").as_string(), " : Tensor had ", names[faults],
                   " values");
        context.set_output(0, context.input(0));
      })
      .Grad(CheckGrad);
}

RF_OP_FAMILY(Checks) {
  Op("Assert(condition: bool, data: *T; summarize: int = 3)")
      .Traits(kStateful)
      .Shape(AssertShape)
      .Cpu(AssertCpu)
      .NoGrad();
  DefineCheck("CheckNumerics(tensor: T; message: string) -> output: T", kUnsigned);
  DefineCheck("CheckNumericsV2(tensor: T; message: string) -> output: T", kSigned);
}

}  // namespace
}  // namespace rillflow
