// Comparisons, tests, and logic on bools and on bits. None has a gradient.
#include <algorithm>

#include "tensorflow/core/ops/math/formula_op.h"

namespace rillflow {
namespace {

enum class Verdict { kYes, kNo, kUnknown };

Verdict Broadcastable(const Shape& x, const Shape& y) {
  if (x.is_scalar() || y.is_scalar()) return Verdict::kYes;
  Verdict verdict = x.has_rank() && y.has_rank() ? Verdict::kYes : Verdict::kUnknown;
  for (int back = 1; back <= std::min(x.rank(), y.rank()); ++back) {
    const int64_t a = x.dim(-back), b = y.dim(-back);
    if (a == 1 || b == 1) continue;
    if (!Compatible(a, b)) return Verdict::kNo;
    if (a < 0 || b < 0) verdict = Verdict::kUnknown;
  }
  return verdict;
}

// Without incompatible_shape_error, shapes that do not broadcast give one scalar: unequal.
Verdict ComparesElements(const ShapeContext& context) {
  const Verdict verdict = Broadcastable(context.shape(0), context.shape(1));
  if (verdict == Verdict::kYes || context.attr("incompatible_shape_error").as_bool()) {
    return Verdict::kYes;
  }
  return verdict;
}

void EqualityShape(ShapeContext& context) {
  const Verdict verdict = ComparesElements(context);
  if (verdict == Verdict::kYes) BroadcastInputs(context);
  if (verdict == Verdict::kNo) ScalarOutputs(context);
}

void EqualityOp(std::string_view name, Formula formula) {
  OpDef& op = FormulaOp(
      Intern(StrCat(name, "(x: T, y: T; incompatible_shape_error: bool = true) -> z: bool")),
      formula, kPlainData | DType::kString);
  op.Shape(EqualityShape).NoGrad();
  op.Cpu([formula, compare = op.cpu](KernelContext& context) {
    if (ComparesElements(context) == Verdict::kYes) return compare(context);
    *context.output().mutable_data<bool>() = formula == Formula::kNotEqual;
  });
  op.Fusible([find_loop = op.find_loop](const ShapeContext& context) {
    return ComparesElements(context) == Verdict::kYes ? find_loop(context) : LoopStep();
  });
}

void ApproximateEqual(ExpandContext& context) {
  const Value distance = Call("Abs", {context.input(0) - context.input(1)});
  context.set_output(0, Compare("Less", distance, context.attr("tolerance").as_float()));
}

RF_OP_FAMILY(Comparisons) {
  using enum Formula;
  EqualityOp("Equal", kEqual);
  EqualityOp("NotEqual", kNotEqual);
  FormulaOp("Less(x: T, y: T) -> z: bool", kLess, kReal).NoGrad();
  FormulaOp("LessEqual(x: T, y: T) -> z: bool", kLessEqual, kReal).NoGrad();
  FormulaOp("Greater(x: T, y: T) -> z: bool", kGreater, kReal).NoGrad();
  FormulaOp("GreaterEqual(x: T, y: T) -> z: bool", kGreaterEqual, kReal).NoGrad();
  Op("ApproximateEqual(x: T, y: T; tolerance: float = 0.00001) -> z: bool")
      .Types("T", kFloating)
      .Shape([](ShapeContext& context) {
        context.set_output_shape(0, MergeShapes(context.shape(0), context.shape(1)));
      })
      .Expand(ApproximateEqual)
      .NoGrad();
  FormulaOp("IsNan(x: T) -> y: bool", kIsNan, kFloating).NoGrad();
  FormulaOp("IsInf(x: T) -> y: bool", kIsInf, kFloating).NoGrad();
  FormulaOp("IsFinite(x: T) -> y: bool", kIsFinite, kFloating).NoGrad();
}

RF_OP_FAMILY(Logic) {
  using enum Formula;
  FormulaOp("LogicalNot(x: bool) -> y: bool", kLogicalNot, DType::kBool).NoGrad();
  FormulaOp("LogicalAnd(x: bool, y: bool) -> z: bool", kLogicalAnd, DType::kBool).NoGrad();
  FormulaOp("LogicalOr(x: bool, y: bool) -> z: bool", kLogicalOr, DType::kBool).NoGrad();
  UnaryOp("Invert", kInvert, kIntegers).NoGrad();
  FormulaOp("PopulationCount(x: T) -> y: uint8", kPopulationCount, kIntegers).NoGrad();
  BinaryOp("BitwiseAnd", kBitwiseAnd, kIntegers).NoGrad();
  BinaryOp("BitwiseOr", kBitwiseOr, kIntegers).NoGrad();
  BinaryOp("BitwiseXor", kBitwiseXor, kIntegers).NoGrad();
  BinaryOp("LeftShift", kLeftShift, kIntegers).NoGrad();
  BinaryOp("RightShift", kRightShift, kIntegers).NoGrad();
}

}  // namespace
}  // namespace rillflow
