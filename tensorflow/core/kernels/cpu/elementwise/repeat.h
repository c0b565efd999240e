#pragma once

#include <cstdint>
#include <cstring>

#include "tensorflow/core/framework/loop.h"

namespace rillflow {

// Copies the first of `count` elements over the others.
inline void RepeatFirst(void* elements, int64_t count, int64_t element_size) {
  char* const bytes = static_cast<char*>(elements);
  for (int64_t done = element_size, all = count * element_size; done < all; done *= 2) {
    std::memcpy(bytes + done, bytes, done < all - done ? done : all - done);
  }
}

// What a loop over plain data does when all its inputs are scalars: one result, copied.
[[gnu::noinline]] inline void RepeatResult(Loop loop, const void* const* inputs, void* output,
                                           int64_t count, int64_t element_size) {
  if (count > 0) loop(inputs, output, 1, 0);
  RepeatFirst(output, count, element_size);
}

}  // namespace rillflow
