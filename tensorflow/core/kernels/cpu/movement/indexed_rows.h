// Gathering and scattering. Indices first become row numbers, which checks them all, so that a
// bad one is found before anything is written.
#pragma once

#include <cstdint>

#include "tensorflow/core/framework/loop.h"
#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

enum class BadIndices { kError, kIgnore };

// The row number that stands for an ignored index.
inline constexpr int64_t kNoRow = -1;

// The integer `indices` as int64, each checked to be in [0, limit). `name` is theirs in errors.
Tensor RowNumbers(const Tensor& indices, int64_t limit, std::string_view name = "indices");

// The last axis of `indices` holds coordinates in the leading axes of `shape`. Returns their
// row-major positions there, as int64.
Tensor RowNumbersOfCoordinates(const Tensor& indices, const Shape& shape, BadIndices policy);

// Sees `params` as [batches, outer, limit, width] and `rows` as [batches, count].
struct GatherSizes {
  int64_t batches = 1;
  int64_t outer = 1;
  int64_t limit = 0;
};

// Sets output[b, o, i, :] to params[b, o, rows[b, i], :], or to zeros for kNoRow.
void GatherRows(const Tensor& params, GatherSizes sizes, const Tensor& rows, const Tensor& output);

// Sees `target` as [limit, width]. For each i in order, sets target[rows[i]] to
// combine(target[rows[i]], updates[i]), or to updates[i] if `combine` is null. `updates` has a
// row for each i, or else one element that stands for all.
void ScatterRows(const Tensor& updates, const Tensor& rows, Loop combine, int64_t limit,
                 const Tensor& target);

}  // namespace rillflow
