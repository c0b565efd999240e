#include "tensorflow/core/compiler/spread.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/kernels/cpu/elementwise/repeat.h"

namespace rillflow {

Band Band::Of(const Shape& whole, int axis, int64_t start, int64_t count) {
  const int64_t inner = whole.Slice(axis + 1).num_elements();
  return {start * inner, count * inner, whole[axis] * inner, whole.Slice(0, axis).num_elements()};
}

Spread Spread::Of(const Band& band) {
  return {{band.length, band.runs}, {1, band.stride}, band.offset};
}

Spread Spread::Of(const Shape& operand, const Shape& result) {
  const int64_t count = operand.num_elements();
  if (count == result.num_elements()) return {};
  if (count == 1) return {.is_scalar = true};
  Spread spread;
  int64_t dense_stride = 1;
  for (int axis = -1; axis >= -result.rank(); --axis) {
    const int64_t size = result.dim(axis);
    if (size == 1) continue;
    const bool repeats = axis < -operand.rank() || operand.dim(axis) == 1;
    if (!spread.sizes.empty() && (spread.strides.back() == 0) == repeats) {
      spread.sizes.back() *= size;
    } else {
      spread.sizes.push_back(size);
      spread.strides.push_back(repeats ? 0 : dense_stride);
    }
    if (!repeats) dense_stride *= size;
  }
  return spread;
}

int64_t Spread::Locate(int64_t index, Dims& position) const {
  position.resize(sizes.size());
  int64_t offset = first;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const int64_t outer = axis + 1 < sizes.size() ? index / sizes[axis] : 0;
    position[axis] = std::exchange(index, outer) - outer * sizes[axis];
    offset += position[axis] * strides[axis];
  }
  return offset;
}

void Spread::Copy(const char* operand, int element_size, int64_t begin, int64_t count,
                  char* to) const {
  Dims position;
  int64_t offset = Locate(begin, position);
  while (count > 0) {
    const int64_t run = std::min(count, sizes[0] - position[0]);
    const char* source = operand + offset * element_size;
    if (strides[0] != 0) {
      std::memcpy(to, source, run * element_size);
    } else if (element_size == sizeof(uint32_t)) {
      uint32_t bits;
      std::memcpy(&bits, source, sizeof bits);
      std::fill_n(reinterpret_cast<uint32_t*>(to), run, bits);
    } else {
      std::memcpy(to, source, element_size);
      RepeatFirst(to, run, element_size);
    }
    to += run * element_size;
    count -= run;
    offset -= std::exchange(position[0], 0) * strides[0];
    for (int axis = 1; axis < sizes.size(); ++axis) {
      offset += strides[axis];
      if (++position[axis] < sizes[axis]) break;
      offset -= std::exchange(position[axis], 0) * strides[axis];
    }
  }
}

}  // namespace rillflow
