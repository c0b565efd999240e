#pragma once

#include <cstdint>
#include <cstring>

#include "tensorflow/core/framework/loop.h"

namespace rillflow {

// What a loop over plain data does when all its inputs are scalars: one result, copied.
[[gnu::noinline]] inline void RepeatResult(Loop loop, const void* const* inputs, void* output,
                                           int64_t count, int64_t element_size) {
  if (count > 0) loop(inputs, output, 1, 0);
  char* const bytes = static_cast<char*>(output);
  for (int64_t done = element_size, all = count * element_size; done < all; done *= 2) {
    std::memcpy(bytes + done, bytes, done < all - done ? done : all - done);
  }
}

}  // namespace rillflow
