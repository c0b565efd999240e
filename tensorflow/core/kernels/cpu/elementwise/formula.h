// The elementwise functions, and the Loop that computes each for a dtype.
#pragma once

#include <cstdint>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/loop.h"

namespace rillflow {

// Inputs come in the order of the op of the same name. The functions below depend on the grouping.
// clang-format off
enum class Formula : uint8_t {
  // One input, cheap.
  kNeg, kAbs, kSign, kSquare, kFloor, kCeil, kRound, kRelu, kRelu6, kInvert, kLogicalNot,
  kPopulationCount, kConj, kRealPart, kImaginaryPart,
  // One input, costly.
  kSqrt, kRsqrt, kReciprocal, kExp, kExpm1, kLog, kLog1p, kSin, kCos, kTan, kAsin, kAcos, kAtan,
  kSinh, kCosh, kTanh, kAsinh, kAcosh, kAtanh, kSigmoid, kErf, kErfc, kElu, kSelu, kSoftplus,
  kSoftsign, kGelu, kApproximateGelu, kSilu, kComplexAbs, kAngle,
  // Tests of one input.
  kIsNan, kIsInf, kIsFinite,
  // Tests of two inputs.
  kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual,
  // Two inputs, costly.
  kFloorDiv, kFloorMod, kTruncateDiv, kTruncateMod, kPow, kXlogy, kXlog1py, kAtan2, kSoftplusGrad,
  kGeluGrad, kApproximateGeluGrad, kSiluGrad,
  // Two inputs, cheap. Leaky ReLU and its gradient take the slope as a last input.
  kAdd, kSub, kMul, kDiv, kMaximum, kMinimum, kSquaredDifference, kDivNoNan, kMulNoNan, kXdivy,
  kBitwiseAnd, kBitwiseOr, kBitwiseXor, kLeftShift, kRightShift, kLogicalAnd, kLogicalOr, kMakeComplex,
  kLeakyRelu, kReluGrad, kRelu6Grad, kEluGrad, kSeluGrad, kSoftsignGrad, kTanhGrad, kSigmoidGrad,
  kSqrtGrad, kRsqrtGrad, kReciprocalGrad,
  // Three inputs. The first of kSelect is bool.
  kClip, kLeakyReluGrad, kSelect,
};
// clang-format on
inline constexpr int kNumFormulas = static_cast<int>(Formula::kSelect) + 1;

constexpr int Arity(Formula formula) {
  return formula < Formula::kEqual ? 1 : formula < Formula::kClip ? 2 : 3;
}

// Whether the result is bool.
constexpr bool IsTest(Formula formula) {
  return formula >= Formula::kIsNan && formula < Formula::kFloorDiv;
}

// An element's work, roughly, as RunLoop wants it.
constexpr int Cost(Formula formula) {
  using enum Formula;
  return (formula >= kSqrt && formula < kIsNan) || (formula >= kFloorDiv && formula < kAdd) ? 4 : 1;
}

// SELU is kSeluScale x for positive x, and tends to -kSeluFloor.
inline constexpr double kSeluScale = 1.0507009873554805, kSeluFloor = 1.7580993408473768;
// Approximate GELU is x sigmoid(kGeluLinear x + kGeluCubic x^3).
inline constexpr double kGeluLinear = 1.5957691216057308, kGeluCubic = 0.044715 * kGeluLinear;

// The loop for inputs of `dtype` on the current SIMD target, or null if there is none. Integer
// arithmetic wraps around; integer loops throw on division by zero and on a negative power.
Loop FormulaLoop(Formula formula, DType dtype);

}  // namespace rillflow
