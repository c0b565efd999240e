#include "tensorflow/core/kernels/cpu/linalg/contraction.h"
#include "tensorflow/core/ops/linalg/batches.h"
#include "tensorflow/core/ops/linalg/batching.h"
#include "tensorflow/core/ops/linalg/equation.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

template <typename Context>
Equation EquationOf(const Context& context) {
  return Equation(context.attr("equation").as_string(), context.num_inputs());
}

void EinsumShape(ShapeContext& context) {
  SmallVector<Shape, 2> shapes;
  for (int i = 0; i < context.num_inputs(); ++i) shapes.push_back(context.shape(i));
  context.set_output_shape(0, EquationOf(context).OutputShape(shapes));
}

void EinsumCpu(KernelContext& context) {
  const Equation equation = EquationOf(context);
  SmallVector<LabeledTensor, 2> operands;
  for (int i = 0; i < context.num_inputs(); ++i) {
    const Tensor& input = context.input(i);
    operands.push_back({StageInput(input), equation.inputs[i].Labels(input.rank())});
  }
  const StagedOutput output(context, 0);
  Contract(operands, {output.tensor(), equation.output.Labels(output.tensor().rank())});
  output.Finish();
}

// Operands with their subscripts, gathered for one Einsum.
struct Terms {
  void Add(Value value, Subscripts letters) {
    values.push_back(std::move(value));
    subscripts.push_back(std::move(letters));
  }
  bool has(char letter) const { return subscripts[0].has(letter) || subscripts.back().has(letter); }
  Value Into(const Subscripts& output) const {
    return Call("Einsum", values, {{"equation", StrCat(StrJoin(subscripts, ","), "->", output)}});
  }

  Values values;
  SmallVector<Subscripts, 2> subscripts;
};

// Gives the ellipsis's axes letters that `equation` does not use, so that they can be summed over.
// Does nothing unless their number is known and there are enough letters.
void SpellEllipsis(const std::string& equation, const Shape& ellipsis, Terms& terms) {
  std::string spare;
  for (char letter = 'A'; letter <= 'z'; letter = letter == 'Z' ? 'a' : letter + 1) {
    if (equation.find(letter) == equation.npos) spare += letter;
  }
  if (!ellipsis.has_rank() || ellipsis.rank() > spare.size()) return;
  for (Subscripts& subscripts : terms.subscripts) {
    if (!subscripts.has_ellipsis()) continue;
    subscripts.text.replace(subscripts.text.find(Subscripts::kEllipsis), 1, spare, 0,
                            ellipsis.rank());
  }
}

// The sizes of some letters of `x`, as a vector.
Value SizesOfLetters(const Value& x, const Subscripts& subscripts, std::string_view letters) {
  Values sizes;
  for (char letter : letters) sizes.push_back(SizeOf(x, subscripts.AxisOf(letter)));
  return sizes.empty() ? Ints({}) : Call("Pack", sizes);
}

// The sizes that the ellipsis of `x` stands for, as a vector.
Value SizesOfEllipsis(const Value& x, const Subscripts& subscripts) {
  const Shape shape = subscripts.EllipsisShape(x.shape());
  if (shape.is_fully_defined()) return Ints(shape.dims());
  const int64_t begin = subscripts.text.find(Subscripts::kEllipsis);
  const int64_t end = begin - subscripts.num_letters();
  return Call("StridedSlice", {ShapeOf(x), Ints({begin}), Ints({end}), Ints({1})},
              {{"end_mask", end == 0 ? 1 : 0}});
}

// An input's gradient is the same sum of products, with the output's gradient in its place. Then it
// is summed where the input was broadcast, and spread over letters that only the input has.
Value InputGradient(const GradContext& context, const Equation& equation, int i) {
  const Value& input = context.input(i);
  const Subscripts& own = equation.inputs[i];
  Terms terms;
  terms.Add(context.grad(), equation.output);
  bool may_be_broadcast = false;
  if (context.num_inputs() == 2) {
    const Subscripts& other = equation.inputs[1 - i];
    terms.Add(Conj(context.input(1 - i)), other);
    const Shape ellipsis = equation.output.EllipsisShape(context.output_shape());
    if (!own.has_ellipsis()) SpellEllipsis(context.attr("equation").as_string(), ellipsis, terms);
    may_be_broadcast = terms.subscripts[1].has_ellipsis() &&
                       !AreKnownEqual(own.EllipsisShape(input.shape()), ellipsis);
  }

  Subscripts shared = {{Subscripts::kEllipsis}}, lone;
  for (char letter : own.text) {
    if (shared.has(letter) || lone.has(letter)) continue;
    (terms.has(letter) ? shared : lone).text += letter;
  }
  if (!may_be_broadcast && lone.text.empty()) return terms.Into(own);

  Value gradient = terms.Into(shared);
  if (may_be_broadcast) {
    const Value letters = SizesOfLetters(input, own, std::string_view(shared.text).substr(1));
    gradient = SumToShape(gradient, Concat({SizesOfEllipsis(input, own), letters}));
  }
  Terms spread;
  spread.Add(gradient, shared);
  if (!lone.text.empty()) {
    spread.Add(Call("Fill", {SizesOfLetters(input, own, lone.text), Scalar(input.dtype(), 1)}),
               lone);
  }
  return spread.Into(own);
}

void EinsumGrad(GradContext& context) {
  const Equation equation = EquationOf(context);
  for (int i = 0; i < context.num_inputs(); ++i) {
    if (context.needs(i)) context.set(i, InputGradient(context, equation, i));
  }
}

RF_OP_FAMILY(Einsum) {
  Op("Einsum(inputs: N * T; equation: string) -> output: T")
      .Types("T", kNumeric)
      .Shape(EinsumShape)
      .Cpu(EinsumCpu)
      .Grad(EinsumGrad, kSaveInputs)
      .Batch(BatchEinsum);
}

}  // namespace
}  // namespace rillflow
