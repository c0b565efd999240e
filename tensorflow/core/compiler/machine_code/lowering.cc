// From operations to vector code, by running eager mode's formulas on symbols.
#include <algorithm>
#include <array>

#include "tensorflow/core/compiler/machine_code/symbolic_vectors.h"
// After the target that they are to use.
#include "tensorflow/core/kernels/cpu/elementwise/activation_formulas-inl.h"
#include "tensorflow/core/kernels/cpu/elementwise/arithmetic_formulas-inl.h"

namespace rillflow::symbolic {

// Lanes that need the C library stop the run.
inline hn::Floats MendLanes(hn::Tag<float>, hn::Floats fast, hn::Truths is_right,
                            float (*)(float, float), hn::Floats, hn::Floats) {
  hn::Emit(machine_code::Opcode::kStopUnless, is_right.value);
  return fast;
}

}  // namespace rillflow::symbolic

#include "tensorflow/core/kernels/cpu/simd/trigonometry-inl.h"

namespace rillflow::machine_code {
namespace {

namespace hn = hwy::symbolic;
using hn::Bits;
using hn::Emit;
using D = hn::Tag<float>;
using V = hn::Floats;

// Gives the value of an operation on the values x, y and z.
using Rule = int (*)(int x, int y, int z);
#define RF_RULE(...) \
  [](int x, [[maybe_unused]] int y, [[maybe_unused]] int z) -> int { return __VA_ARGS__; }

struct TranscendentalFormulas {
  static constexpr D d{};
  RF_VECTOR_FORMULA(kExp, symbolic::Exp(d, x))
  RF_VECTOR_FORMULA(kExpm1, symbolic::Expm1(d, x))
  RF_VECTOR_FORMULA(kLog, symbolic::Log(d, x))
  RF_VECTOR_FORMULA(kLog1p, symbolic::Log1p(d, x))
  RF_VECTOR_FORMULA(kErf, symbolic::Erf(d, x))
  RF_VECTOR_FORMULA(kErfc, symbolic::Erfc(d, x))
  RF_VECTOR_FORMULA(kSin, symbolic::Sin(d, x))
  RF_VECTOR_FORMULA(kCos, symbolic::Cos(d, x))
  RF_VECTOR_FORMULA(kTan, symbolic::Tan(d, x))
};

template <Formula kFormula, class Family, class... Others>
constexpr Rule RuleAmong() {
  if constexpr (kFormula == Formula::kFloorMod || kFormula == Formula::kTruncateMod) {
    return nullptr;
  } else if constexpr (requires(V x) { Family::Evaluate(FormulaTag<kFormula>(), x, x, x); }) {
    return RF_RULE(Family::Evaluate(FormulaTag<kFormula>(), V{x}, V{y}, V{z}).value);
  } else if constexpr (sizeof...(Others) > 0) {
    return RuleAmong<kFormula, Others...>();
  } else {
    return nullptr;
  }
}

template <int... kNumbers>
Rule FloatRule(Formula formula, std::integer_sequence<int, kNumbers...>) {
  static constexpr Rule kRules[] = {
      RuleAmong<Formula{kNumbers}, symbolic::ArithmeticFormulas<D>, symbolic::ActivationFormulas<D>,
                TranscendentalFormulas>()...};
  return kRules[static_cast<int>(formula)];
}

template <int kTwice>
int RaiseTo(int x, int, int) {
  return symbolic::FixedPower<kTwice>(D(), V{x}).value;
}

template <int... kTwice>
Rule PowerRule(int twice_exponent, std::integer_sequence<int, kTwice...>) {
  Rule rule = nullptr;
  ((rule = twice_exponent == kTwice ? RaiseTo<kTwice> : rule), ...);
  return rule;
}

int Not(int x) { return hn::Not({x}).value; }

Rule IntRule(Formula formula) {
  using enum Opcode;
  // clang-format off
  switch (formula) {
    case Formula::kNeg: return RF_RULE(Emit(kIntSub, Bits(0), x));
    case Formula::kAdd: return RF_RULE(Emit(kIntAdd, x, y));
    case Formula::kSub: return RF_RULE(Emit(kIntSub, x, y));
    case Formula::kMul: return RF_RULE(Emit(kIntMul, x, y));
    case Formula::kMaximum: return RF_RULE(Emit(kIntMax, x, y));
    case Formula::kMinimum: return RF_RULE(Emit(kIntMin, x, y));
    case Formula::kEqual: return RF_RULE(Emit(kIntEqual, x, y));
    case Formula::kNotEqual: return RF_RULE(Not(Emit(kIntEqual, x, y)));
    case Formula::kLess: return RF_RULE(Emit(kIntGreater, y, x));
    case Formula::kLessEqual: return RF_RULE(Not(Emit(kIntGreater, x, y)));
    case Formula::kGreater: return RF_RULE(Emit(kIntGreater, x, y));
    case Formula::kGreaterEqual: return RF_RULE(Not(Emit(kIntGreater, y, x)));
    default: return nullptr;
  }
  // clang-format on
}

Rule BoolRule(Formula formula) {
  if (formula == Formula::kLogicalNot) return RF_RULE(Not(x));
  if (formula == Formula::kLogicalAnd) return RF_RULE(Emit(Opcode::kAnd, x, y));
  if (formula == Formula::kLogicalOr) return RF_RULE(Emit(Opcode::kOr, x, y));
  return nullptr;
}

Rule CastRule(DType from, DType to) {
  using enum DType;
  if (from == to) return RF_RULE(x);
  if (from == kBool && to == kFloat32) return RF_RULE(hn::IfThenElseZero({x}, Set(D(), 1)).value);
  if (from == kBool && to == kInt32) return RF_RULE(Emit(Opcode::kAnd, x, Bits(1)));
  if (from == kInt32 && to == kFloat32) return RF_RULE(Emit(Opcode::kIntToFloat, x));
  if (from == kInt32 && to == kBool) return RF_RULE(Not(Emit(Opcode::kIntEqual, x, Bits(0))));
  if (from == kFloat32 && to == kBool) return RF_RULE(Not((V{x} == Zero(D())).value));
  return nullptr;
}

Rule FindRule(const Operation& operation) {
  const auto [formula, dtype, cast_to, twice_exponent] = operation;
  if (dtype != DType::kFloat32 && dtype != DType::kInt32 && dtype != DType::kBool) return nullptr;
  if (cast_to != DType::kInvalid) return CastRule(dtype, cast_to);
  if (formula == Formula::kSelect) return RF_RULE(hn::IfThenElse({x}, {y}, {z}).value);
  if (dtype == DType::kInt32) return IntRule(formula);
  if (dtype == DType::kBool) return BoolRule(formula);
  if (formula == Formula::kPow) return PowerRule(twice_exponent, symbolic::TwiceFixedExponents());
  return FloatRule(formula, std::make_integer_sequence<int, kNumFormulas>());
}

bool MayStop(const Operation& operation) {
  return operation.formula >= Formula::kSin && operation.formula <= Formula::kTan;
}

// A bool is a byte in memory, and a truth in a lane.
int Load(const KernelBuilder::Statement& load) {
  const bool is_bool = load.operation.dtype == DType::kBool;
  const int value = hn::current_code->Add({.opcode = is_bool ? Opcode::kLoadBytes : Opcode::kLoad,
                                           .immediate = static_cast<uint32_t>(load.operand),
                                           .pace = load.pace});
  return is_bool ? Not(Emit(Opcode::kIntEqual, value, Bits(0))) : value;
}

void Store(const KernelBuilder::Statement& store, int value) {
  const bool is_bool = store.operation.dtype == DType::kBool;
  Emit(is_bool ? Opcode::kStoreBytes : Opcode::kStore,
       is_bool ? Emit(Opcode::kAnd, value, Bits(1)) : value, kNoValue, kNoValue, store.operand);
}

}  // namespace

int VectorCode::Add(Instruction instruction) {
  if (!instruction.has_result()) instruction.pace = Pace::kPerElement;
  for (int input : instruction.inputs) {
    if (input != kNoValue) instruction.pace = std::max(instruction.pace, instructions_[input].pace);
  }
  const auto [entry, is_new] = known_.try_emplace(instruction, instructions_.size());
  if (is_new) instructions_.push_back(instruction);
  return entry->second;
}

bool CanApply(const Operation& operation, bool may_stop) {
  return FindRule(operation) && (may_stop || !MayStop(operation));
}

VectorCode Lower(std::span<const KernelBuilder::Statement> statements) {
  using Statement = KernelBuilder::Statement;
  VectorCode code;
  hn::current_code = &code;
  int first_safe_to_store = 0;
  for (int i = 0; i < statements.size(); ++i) {
    const bool reads = statements[i].kind == Statement::kLoad;
    const bool stops = statements[i].kind == Statement::kStopUnless;
    if (reads || stops || MayStop(statements[i].operation)) first_safe_to_store = i;
  }
  std::vector<int> values(statements.size()), stores;
  for (int i = 0; i < statements.size(); ++i) {
    const Statement& statement = statements[i];
    const auto input = [&](int which) { return values[statement.values[which]]; };
    if (statement.kind == Statement::kLoad) {
      values[i] = Load(statement);
    } else if (statement.kind == Statement::kApply) {
      values[i] = FindRule(statement.operation)(input(0), input(1), input(2));
    } else if (statement.kind == Statement::kMultiplyAdd) {
      values[i] = Emit(Opcode::kMulAdd, input(0), input(1), input(2));
    } else if (statement.kind == Statement::kStopUnless) {
      Emit(Opcode::kStopUnless, input(0));
    } else {
      stores.push_back(i);
    }
    if (i < first_safe_to_store) continue;
    for (int store : std::exchange(stores, {})) {
      Store(statements[store], values[statements[store].values[0]]);
    }
  }
  return code;
}

}  // namespace rillflow::machine_code
