#include "tensorflow/core/kernels/cpu/movement/indexed_rows.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/movement/move_bytes.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// How many rows ahead memory is asked for.
constexpr int64_t kLookAhead = 8;

// Returns the number of the first tuple with a coordinate out of range, or -1.
int64_t Flatten(const Tensor& indices, IntSpan limits, const Tensor& rows) {
  const int64_t depth = limits.size();
  int64_t* row_numbers = rows.mutable_data<int64_t>();
  VisitDType<kIntegers>(indices.dtype(), [&]<typename Index>() {
    ParallelFor(rows.size(), GrainForCost(2 * depth), [&](int64_t begin, int64_t end) {
      const Index* next = indices.data<Index>() + begin * depth;
      for (int64_t i = begin; i < end; ++i) {
        uint64_t row = 0;
        bool inside = true;
        for (uint64_t limit : limits) {
          const auto coordinate = static_cast<uint64_t>(*next++);
          inside &= coordinate < limit;
          row = row * limit + coordinate;
        }
        row_numbers[i] = inside ? row : kNoRow;
      }
    });
  });
  const int64_t first = std::find(row_numbers, row_numbers + rows.size(), kNoRow) - row_numbers;
  return first < rows.size() ? first : -1;
}

// As "[1,0]", and empty for a scalar.
std::string DescribePosition(int64_t position, const Shape& shape) {
  Dims coordinates = Strides(shape.dims());
  for (int64_t& coordinate : coordinates) {
    const int64_t stride = coordinate;
    coordinate = position / stride;
    position %= stride;
  }
  return coordinates.empty() ? "" : StrCat("[", StrJoin(coordinates, ","), "]");
}

// Gathers `count` rows. kBytes is a row's size if that is a constant, and otherwise zero.
template <int kBytes>
void GatherPlain(const char* from, const int64_t* rows, int64_t count, int64_t bytes, char* to) {
  if (kBytes > 0) bytes = kBytes;
  for (int64_t i = 0; i < count; ++i, to += bytes) {
    if (rows[i] == kNoRow) [[unlikely]] {
      std::memset(to, 0, bytes);
    } else if constexpr (kBytes > 0) {
      std::memcpy(to, from + rows[i] * kBytes, kBytes);
    } else {
      if (i + kLookAhead < count) __builtin_prefetch(from + rows[i + kLookAhead] * bytes);
      MoveBytes(from + rows[i] * bytes, to, bytes);
    }
  }
}

void GatherRun(DType dtype, const char* from, const int64_t* rows, int64_t count, int64_t width,
               char* to) {
  const int64_t bytes = width * DTypeSize(dtype);
  if (kPlainData.contains(dtype)) {
    const auto gather = bytes == 4 ? GatherPlain<4> : bytes == 8 ? GatherPlain<8> : GatherPlain<0>;
    return gather(from, rows, count, bytes, to);
  }
  for (int64_t i = 0; i < count; ++i) {
    if (rows[i] != kNoRow) CopyElements(dtype, from + rows[i] * bytes, to + i * bytes, width);
  }
}

// Combines short rows many at a time, since a vector loop is slow on a few elements. The rows of
// one batch are distinct, so the order of the updates to each is kept.
class RowBatch {
 public:
  static constexpr int64_t kLongestRow = 31;

  RowBatch(Loop combine, char* target, int64_t width, int64_t bytes)
      : combine_(combine), target_(target), width_(width), bytes_(bytes) {}

  void Add(int64_t row, const char* update) {
    if (count_ == kCapacity || is_taken_[row & kSlotMask]) Flush();
    is_taken_[row & kSlotMask] = true;
    MoveBytes(target_ + row * bytes_, values_ + count_ * bytes_, bytes_);
    MoveBytes(update, updates_ + count_ * bytes_, bytes_);
    rows_[count_++] = row;
  }

  void Flush() {
    if (count_ == 0) return;
    const void* operands[] = {values_, updates_};
    combine_(operands, values_, count_ * width_, 0);
    for (int64_t i = 0; i < count_; ++i) {
      MoveBytes(values_ + i * bytes_, target_ + rows_[i] * bytes_, bytes_);
      is_taken_[rows_[i] & kSlotMask] = false;
    }
    count_ = 0;
  }

 private:
  static constexpr int64_t kCapacity = 64, kSlotMask = 4095;

  const Loop combine_;
  char* const target_;
  const int64_t width_, bytes_;
  int64_t count_ = 0;
  int64_t rows_[kCapacity];
  bool is_taken_[kSlotMask + 1] = {};
  alignas(16) char values_[kCapacity * kLongestRow];
  alignas(16) char updates_[kCapacity * kLongestRow];
};

}  // namespace

Tensor RowNumbers(const Tensor& indices, int64_t limit, std::string_view name) {
  Tensor rows(DType::kInt64, indices.shape());
  const int64_t bad = Flatten(indices, {&limit, 1}, rows);
  RF_REQUIRE(bad < 0, name, DescribePosition(bad, rows.shape()), " = ", indices.IntAt(bad),
             " is not in [0, ", limit, ")");
  return rows;
}

Tensor RowNumbersOfCoordinates(const Tensor& indices, const Shape& shape, BadIndices policy) {
  const int64_t depth = indices.dim(-1);
  Tensor rows(DType::kInt64, indices.shape().Slice(0, -1));
  const int64_t bad = Flatten(indices, IntSpan(shape.dims()).first(depth), rows);
  RF_REQUIRE(bad < 0 || policy == BadIndices::kIgnore, "indices",
             DescribePosition(bad, rows.shape()), " = [",
             StrJoin(indices.View(bad * depth, {depth}).ToInts()), "] does not index into shape ",
             shape);
  return rows;
}

void GatherRows(const Tensor& params, GatherSizes sizes, const Tensor& rows, const Tensor& output) {
  if (output.size() == 0) return;
  const int64_t count = rows.size() / sizes.batches, total = rows.size() * sizes.outer;
  const int64_t width = output.size() / total, bytes = output.bytes() / total;
  ParallelFor(total, GrainForCost(width + 3), [&](int64_t begin, int64_t end) {
    int64_t table = begin / count, first = begin % count;
    for (; begin < end; ++table, first = 0) {
      const int64_t run = std::min(count - first, end - begin);
      GatherRun(params.dtype(), params.data<char>() + table * sizes.limit * bytes,
                rows.data<int64_t>() + table / sizes.outer * count + first, run, width,
                output.mutable_data<char>() + begin * bytes);
      begin += run;
    }
  });
}

void ScatterRows(const Tensor& updates, const Tensor& rows, Loop combine, int64_t limit,
                 const Tensor& target) {
  if (target.size() == 0 || rows.size() == 0) return;
  const DType dtype = target.dtype();
  const int64_t count = rows.size(), width = target.size() / limit, bytes = target.bytes() / limit;
  Tensor source = updates;
  int64_t step = bytes;
  if (updates.size() == 1) {
    source = Tensor(dtype, {width});
    Fill(updates, source);
    step = 0;
  }
  // Each task owns a range of the target's rows, so repeated indices keep their order.
  const int64_t tasks = count > GrainForCost(width) ? std::min<int64_t>(NumThreads(), limit) : 1;
  const uint64_t owned = (limit + tasks - 1) / tasks;
  ParallelFor(limit, owned, [&](int64_t begin, int64_t end) {
    const int64_t* row = rows.data<int64_t>();
    std::optional<RowBatch> batch;
    if (combine && bytes <= RowBatch::kLongestRow) {
      batch.emplace(combine, target.mutable_data<char>(), width, bytes);
    }
    for (int64_t i = 0; i < count; ++i) {
      if (i + kLookAhead < count) {
        __builtin_prefetch(target.data<char>() + row[i + kLookAhead] * bytes);
      }
      if (row[i] < begin || row[i] >= end) continue;
      const char* update = source.data<char>() + i * step;
      char* place = target.mutable_data<char>() + row[i] * bytes;
      if (batch) {
        batch->Add(row[i], update);
      } else if (combine) {
        const void* operands[] = {place, update};
        combine(operands, place, width, 0);
      } else if (kPlainData.contains(dtype)) {
        MoveBytes(update, place, bytes);
      } else {
        CopyElements(dtype, update, place, width);
      }
    }
    if (batch) batch->Flush();
  });
}

}  // namespace rillflow
