#include "tensorflow/core/ops/random/stream.h"

#include <random>

namespace rillflow {
namespace {

uint64_t Entropy() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

// Eager mode draws a new seed for each op that has none, and marks it with this private attribute.
// Keeping the streams of those seeds would take memory without bound.
constexpr std::string_view kSingleUseAttr = "_single_use";

}  // namespace

Stream::Stream(uint64_t seed, uint64_t seed2)
    : start_(seed || seed2 ? Philox{seed, 0, seed2} : Philox{Entropy(), 0, Entropy()}) {}

bool IsSingleUse(const OpContext& context) { return context.attrs().Find(kSingleUseAttr); }

Philox Reserve(KernelContext& context, uint64_t blocks) {
  const int64_t seed = context.attr("seed").as_int(), seed2 = context.attr("seed2").as_int();
  if (IsSingleUse(context)) return Stream(seed, seed2).Reserve(blocks);
  return context.state<Stream>(seed, seed2)->Reserve(blocks);
}

OpDef& Seeded(std::string_view inputs, std::string_view rest) {
  return Op(StrCat(inputs, "; seed: int = 0, seed2: int = 0", rest))
      .Traits(kStateful | kKeepsState);
}

}  // namespace rillflow
