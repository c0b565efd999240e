#include "tensorflow/core/kernels/cpu/elementwise/widened_loop.h"

#include <algorithm>

#include "tensorflow/core/kernels/cpu/elementwise/cast.h"

namespace rillflow {

void RunWidened(Loop loop, int arity, bool is_test, DType dtype, const void* const* inputs,
                void* output, int64_t count, unsigned scalars) {
  constexpr int64_t kBlock = 1024;
  alignas(64) float blocks[3][kBlock], results[kBlock];
  const void* const widened[] = {blocks[0], blocks[1], blocks[2]};
  const void* const narrowed[] = {results};
  const Loop widen = CastLoop(dtype, DType::kFloat32), narrow = CastLoop(DType::kFloat32, dtype);
  for (int64_t begin = 0; begin < count; begin += kBlock) {
    const int64_t length = std::min(kBlock, count - begin);
    for (int i = 0; i < arity; ++i) {
      const bool is_scalar = scalars >> i & 1;
      if (is_scalar && begin > 0) continue;
      const void* input = static_cast<const uint16_t*>(inputs[i]) + begin;
      widen(&input, blocks[i], is_scalar ? 1 : length, 0);
    }
    if (is_test) {
      loop(widened, static_cast<bool*>(output) + begin, length, scalars);
    } else {
      loop(widened, results, length, scalars);
      narrow(narrowed, static_cast<uint16_t*>(output) + begin, length, 0);
    }
  }
}

}  // namespace rillflow
