#pragma once

#include <cstdint>

namespace rillflow {

// The contiguous inner loop of an elementwise op, for one dtype. Eager mode drives it over
// broadcast operands, and a fused program calls several in turn on cache-sized blocks.
//
// It computes `count` results. If bit i of `scalars` is set, inputs[i] is one element that stands
// for all of them. `output` may be exactly an input of the same element size. A result's bits do
// not depend on its position or on `count`.
using Loop = void (*)(const void* const* inputs, void* output, int64_t count, unsigned scalars);

}  // namespace rillflow
