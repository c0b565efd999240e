#include <string>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/elementwise/plain_loop.h"

namespace rillflow {
namespace {

// Without a branch, since conditions are seldom predictable. An element is kWords words.
template <typename Word, int kWords = 1>
void SelectBits(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  using Bits[[ gnu::may_alias, gnu::aligned(sizeof(Word) < 4 ? 1 : 4) ]] = Word;
  constexpr int kSize = kWords * sizeof(Word);
  if (scalars) {
    return RunWithScalarsRepeated(SelectBits<Word, kWords>, inputs, output, count, scalars,
                                  {1, kSize, kSize}, kSize);
  }
  const auto* conditions = static_cast<const uint8_t*>(inputs[0]);
  const Bits* yes = static_cast<const Bits*>(inputs[1]);
  const Bits* no = static_cast<const Bits*>(inputs[2]);
  Bits* results = static_cast<Bits*>(output);
#pragma GCC ivdep
  for (int64_t i = 0; i < count * kWords; ++i) {
    const Word mask = -Word{conditions[i / kWords] != 0};
    results[i] = (yes[i] & mask) | (no[i] & ~mask);
  }
}

template <typename T>
void SelectCopies(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  for (int64_t i = 0; i < count; ++i) {
    const int chosen = static_cast<const uint8_t*>(inputs[0])[scalars & 1 ? 0 : i] ? 1 : 2;
    static_cast<T*>(output)[i] =
        static_cast<const T*>(inputs[chosen])[scalars >> chosen & 1 ? 0 : i];
  }
}

}  // namespace

Loop SelectLoop(DType dtype) {
  if (dtype == DType::kString) return SelectCopies<std::string>;
  if (kObjects.contains(dtype)) return SelectCopies<Ref<Object>>;
  switch (DTypeSize(dtype)) {
    case 1:
      return SelectBits<uint8_t>;
    case 2:
      return SelectBits<uint16_t>;
    case 4:
      return SelectBits<uint32_t>;
    case 8:
      return SelectBits<uint64_t>;
    default:
      return SelectBits<uint64_t, 2>;
  }
}

}  // namespace rillflow
