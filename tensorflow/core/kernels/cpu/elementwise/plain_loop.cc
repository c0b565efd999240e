#include "tensorflow/core/kernels/cpu/elementwise/plain_loop.h"

#include <algorithm>

#include "tensorflow/core/kernels/cpu/elementwise/repeat.h"

namespace rillflow {

void RunWithScalarsRepeated(Loop loop, const void* const* inputs, void* output, int64_t count,
                            unsigned scalars, std::initializer_list<int> input_sizes,
                            int output_size) {
  constexpr int64_t kBlock = 256, kLargestElement = 16;
  alignas(64) char repeated[3][kBlock * kLargestElement];
  const void* pointers[3] = {};
  int64_t steps[3] = {};
  for (int i = 0; i < input_sizes.size() && count > 0; ++i) {
    const int size = input_sizes.begin()[i];
    if (size == 0) break;
    if (scalars >> i & 1) {
      std::memcpy(repeated[i], inputs[i], size);
      RepeatFirst(repeated[i], std::min(kBlock, count), size);
      pointers[i] = repeated[i];
    } else {
      pointers[i] = inputs[i], steps[i] = kBlock * size;
    }
  }
  for (int64_t begin = 0; begin < count; begin += kBlock) {
    const void* block[3];
    for (int i = 0; i < 3; ++i) {
      block[i] = static_cast<const char*>(pointers[i]) + begin / kBlock * steps[i];
    }
    loop(block, static_cast<char*>(output) + begin * output_size, std::min(kBlock, count - begin),
         0);
  }
}

}  // namespace rillflow
