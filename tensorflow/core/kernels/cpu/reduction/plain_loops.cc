// Reduction loops for integers, bool and complex numbers. The compiler vectorizes most of them.

#include "tensorflow/core/kernels/cpu/reduction/accumulator.h"
#include "tensorflow/core/kernels/cpu/reduction/loops.h"

namespace rillflow {
namespace {

// Adds or multiplies partial results that are wider than their elements.
template <bool kMultiplies, typename P>
struct Merger {
  using Element = P;
  using Partial = P;
  static P Identity() { return kMultiplies ? 1 : 0; }
  static P Prepare(P partial) { return partial; }
  static P Combine(P a, P b) { return kMultiplies ? a * b : a + b; }
};

// The minimum of bytes that are 0 or 1.
struct Conjunction : Accumulator<Reducer::kMin, uint8_t> {
  static uint8_t Identity() { return 1; }
};

template <typename A>
void Rows(const void* input, void* partials, int64_t count, int64_t length) {
  const auto* row = static_cast<const A::Element*>(input);
  for (int64_t r = 0; r < count; ++r, row += length) {
    auto total = A::Identity();
    for (int64_t i = 0; i < length; ++i) total = A::Combine(total, A::Prepare(row[i]));
    static_cast<A::Partial*>(partials)[r] = total;
  }
}

template <typename A>
void Columns(const void* input, void* partials, int64_t length, int64_t width, int64_t stride,
             bool continues) {
  auto* __restrict totals = static_cast<A::Partial*>(partials);
  for (int64_t c = 0; c < width && !continues; ++c) totals[c] = A::Identity();
  for (int64_t r = 0; r < length; ++r) {
    const auto* row = static_cast<const A::Element*>(input) + r * stride;
    for (int64_t c = 0; c < width; ++c) totals[c] = A::Combine(totals[c], A::Prepare(row[c]));
  }
}

template <typename A>
void Finish(const void* partials, void* output, int64_t count, int64_t length) {
  for (int64_t i = 0; i < count; ++i) {
    typename A::Partial total;
    // As bytes, because the output may be the same memory under another type.
    __builtin_memcpy(&total, static_cast<const A::Partial*>(partials) + i, sizeof(total));
    static_cast<A::Element*>(output)[i] = A::Finish(total, length);
  }
}

template <typename A>
ReductionKernel KernelOf() {
  constexpr ReductionLoops kLoops = {Rows<A>, Columns<A>};
  if constexpr (A::kIsInteger && std::is_same_v<typename A::Element, typename A::Partial>) {
    return {kLoops, kLoops, nullptr, sizeof(typename A::Partial)};
  } else {
    using M = Merger<A::kMultiplies, typename A::Partial>;
    return {kLoops, {Rows<M>, Columns<M>}, Finish<A>, sizeof(typename A::Partial)};
  }
}

}  // namespace

ReductionKernel PlainReductionKernel(Reducer reducer, DType dtype) {
  constexpr DTypeSet kOthers = kIntegers | kComplex;
  if (reducer == Reducer::kEuclideanNorm) {
    return VisitDType<kOthers>(
        dtype, []<typename T>() { return KernelOf<Accumulator<Reducer::kEuclideanNorm, T>>(); });
  }
  if (dtype == DType::kBool) {
    RF_REQUIRE(reducer == Reducer::kMax || reducer == Reducer::kMin,
               "bool elements can be reduced only by logical operations");
    if (reducer == Reducer::kMax) return KernelOf<Accumulator<Reducer::kMax, uint8_t>>();
    return KernelOf<Conjunction>();
  }
  return VisitAccumulator<kOthers, kIntegers | kQuantized>(
      reducer, dtype, []<typename A>() { return KernelOf<A>(); });
}

}  // namespace rillflow
