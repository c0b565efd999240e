#include "tensorflow/core/kernels/cpu/special/loops.h"

#include <algorithm>

#include "tensorflow/core/kernels/cpu/elementwise/cast.h"

namespace rillflow::special {

void RunWidened(Loop loop, int arity, DType narrow, const void* const* inputs, void* output,
                int64_t count, unsigned scalars) {
  constexpr int64_t kBlock = 512;
  float blocks[3][kBlock], results[kBlock];
  const void* const widened[] = {blocks[0], blocks[1], blocks[2]};
  for (int64_t begin = 0; begin < count; begin += kBlock) {
    const int64_t length = std::min(kBlock, count - begin);
    for (int i = 0; i < arity; ++i) {
      const bool is_scalar = scalars >> i & 1;
      CastElements(narrow, static_cast<const uint16_t*>(inputs[i]) + (is_scalar ? 0 : begin),
                   DType::kFloat32, blocks[i], is_scalar ? 1 : length);
    }
    loop(widened, results, length, scalars);
    CastElements(DType::kFloat32, results, narrow, static_cast<uint16_t*>(output) + begin, length);
  }
}

}  // namespace rillflow::special
