// A Highway target whose ops add instructions to a VectorCode. Including a -inl.h file after this
// one defines its formulas in rillflow::symbolic, so that each is written only once.
#pragma once

#include <bit>
#include <limits>
#include <type_traits>

#include "hwy/highway.h"
#include "tensorflow/core/compiler/machine_code/vector_code.h"

#undef HWY_NAMESPACE
#define HWY_NAMESPACE symbolic
#undef HWY_NATIVE_FMA
#define HWY_NATIVE_FMA 1

namespace hwy::symbolic {

using ::rillflow::machine_code::kNoValue;
using ::rillflow::machine_code::Opcode;
using enum ::rillflow::machine_code::Comparison;
using enum ::rillflow::machine_code::Rounding;

inline thread_local ::rillflow::machine_code::VectorCode* current_code = nullptr;

template <typename Lane>
struct Tag {
  using T = Lane;
};
template <typename T>
struct Symbol {
  int value = kNoValue;
};
using Floats = Symbol<float>;
using Words = Symbol<uint32_t>;
using Truths = Symbol<bool>;

template <class D>
using TFromD = typename D::T;
template <class D>
using Vec = Symbol<TFromD<D>>;
template <class D>
using Mask = Truths;
template <class D>
using RebindToUnsigned = Tag<uint32_t>;

inline int Emit(Opcode opcode, int a, int b = kNoValue, int c = kNoValue, uint32_t immediate = 0) {
  return current_code->Add({opcode, {a, b, c}, immediate});
}
inline int Bits(uint32_t bits) {
  return Emit(Opcode::kConstant, kNoValue, kNoValue, kNoValue, bits);
}

template <class D>
Vec<D> Set(D, TFromD<D> number) {
  return {Bits(std::bit_cast<uint32_t>(number))};
}
inline Floats Zero(Tag<float> d) { return Set(d, 0); }
inline Floats SignBit(Tag<float> d) { return Set(d, -0.0f); }
inline Floats NaN(Tag<float>) { return {Bits(0x7fffffff)}; }
template <class D, typename T>
Vec<D> BitCast(D, Symbol<T> x) {
  return {x.value};
}

#define RF_BINARY(Type, name, opcode) \
  inline Type name(Type a, Type b) { return {Emit(Opcode::opcode, a.value, b.value)}; }
#define RF_OPERATOR(name, symbol, opcode) \
  RF_BINARY(Floats, name, opcode) RF_BINARY(Floats, operator symbol, opcode)
#define RF_LOGICAL(name, opcode) \
  RF_BINARY(Floats, name, opcode) RF_BINARY(Words, name, opcode) RF_BINARY(Truths, name, opcode)
#define RF_FUSED(name)                                         \
  inline Floats name(Floats a, Floats b, Floats c) {           \
    return {Emit(Opcode::k##name, a.value, b.value, c.value)}; \
  }
#define RF_COMPARISON(name, symbol, comparison, first, second)                        \
  inline Truths name(Floats a, Floats b) {                                            \
    return {Emit(Opcode::kCompare, first.value, second.value, kNoValue, comparison)}; \
  }                                                                                   \
  inline Truths operator symbol(Floats a, Floats b) { return name(a, b); }
#define RF_ROUNDING(name, rounding)                                       \
  inline Floats name(Floats x) {                                          \
    return {Emit(Opcode::kRound, x.value, kNoValue, kNoValue, rounding)}; \
  }
RF_OPERATOR(Add, +, kAdd)
RF_OPERATOR(Sub, -, kSub)
RF_OPERATOR(Mul, *, kMul)
RF_OPERATOR(Div, /, kDiv)
RF_BINARY(Floats, Min, kMin)
RF_BINARY(Floats, Max, kMax)
RF_BINARY(Words, Add, kIntAdd)
RF_BINARY(Words, Sub, kIntSub)
RF_LOGICAL(And, kAnd)
RF_LOGICAL(AndNot, kAndNot)
RF_LOGICAL(Or, kOr)
RF_LOGICAL(Xor, kXor)
RF_FUSED(MulAdd)
RF_FUSED(NegMulAdd)
RF_FUSED(MulSub)
RF_COMPARISON(Eq, ==, kIfEqual, a, b)
RF_COMPARISON(Lt, <, kIfLess, a, b)
RF_COMPARISON(Le, <=, kIfAtMost, a, b)
RF_COMPARISON(Gt, >, kIfLess, b, a)
RF_COMPARISON(Ge, >=, kIfAtMost, b, a)
RF_ROUNDING(Round, kToEven)
RF_ROUNDING(Floor, kDown)
RF_ROUNDING(Ceil, kUp)
RF_ROUNDING(Trunc, kToZero)
#undef RF_BINARY
#undef RF_OPERATOR
#undef RF_LOGICAL
#undef RF_FUSED
#undef RF_COMPARISON
#undef RF_ROUNDING

template <int kCount>
Words ShiftLeft(Words x) {
  return {Emit(Opcode::kShiftLeft, x.value, kNoValue, kNoValue, kCount)};
}
template <int kCount>
Words ShiftRight(Words x) {
  return {Emit(Opcode::kShiftRight, x.value, kNoValue, kNoValue, kCount)};
}

inline Floats Sqrt(Floats x) { return {Emit(Opcode::kSqrt, x.value)}; }
inline Floats Abs(Floats x) { return And(x, Floats{Bits(0x7fffffff)}); }
inline Floats Neg(Floats x) { return Xor(x, SignBit({})); }
inline Floats CopySignToAbs(Floats x, Floats sign) { return Or(x, And(sign, SignBit({}))); }
inline Floats CopySign(Floats x, Floats sign) { return CopySignToAbs(Abs(x), sign); }

inline Truths Not(Truths x) { return Xor(x, Truths{Bits(~0u)}); }
inline Truths IsNaN(Floats x) {
  return {Emit(Opcode::kCompare, x.value, x.value, kNoValue, kIfUnordered)};
}
inline Truths IsInf(Floats x) {
  return Abs(x) == Set(Tag<float>(), std::numeric_limits<float>::infinity());
}
inline Floats IfNegativeThenElse(Floats x, Floats yes, Floats no) {
  return {Emit(Opcode::kBlend, no.value, yes.value, x.value)};
}
inline Floats IfThenElse(Truths test, Floats yes, Floats no) {
  return IfNegativeThenElse({test.value}, yes, no);
}
inline Floats IfThenElseZero(Truths test, Floats yes) { return And(Floats{test.value}, yes); }
inline Floats IfThenZeroElse(Truths test, Floats no) { return AndNot(Floats{test.value}, no); }

// Formulas ask these only to take a short cut to the same bits, which straight-line code does not.
constexpr bool AllTrue(Tag<float>, Truths) { return false; }
constexpr bool AllFalse(Tag<float>, Truths) { return false; }

// Named only by formulas that mend single lanes, which have no machine code.
void IsFinite(...) = delete;
void Lanes(...) = delete;
void LoadU(...) = delete;
void MaxLanes(...) = delete;
void StoreU(...) = delete;

}  // namespace hwy::symbolic
