#include "tensorflow/core/compiler/fused_program.h"

#include <algorithm>
#include <bit>
#include <list>
#include <optional>

#include "tensorflow/core/kernels/cpu/reduction/loops.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Several registers, and a tile of each input and output, fit the first-level cache together.
constexpr int64_t kTileBytes = 4096;
// With reductions there are few registers, and the work on each row's result has a long latency.
constexpr int64_t kRowTileBytes = 12288;
constexpr int64_t kStackBytes = 48 << 10;
constexpr int64_t kCacheLine = 64;
// Operands this large are unlikely to be in the second-level cache.
constexpr int64_t kLeastPrefetchedBytes = 256 << 10;
constexpr int kMostPrefetchedPorts = 16;

}  // namespace

void FusedProgram::ChooseTiles(int64_t widest_row_bytes, int64_t cost_of_row) {
  const bool has_rows = widest_row_bytes > 16;
  tile_rows_ = std::max<int64_t>((has_rows ? kRowTileBytes : kTileBytes) / widest_row_bytes, 1);
  grain_ = tile_rows_;
  if (!column_reductions_.empty()) {
    tile_rows_ = std::max<int64_t>(std::bit_floor<uint64_t>(tile_rows_), kColumnGroup);
    grain_ = std::max(tile_rows_, kColumnBlock);
  }
  grain_ *= GrainForCost(grain_ * cost_of_row);
  const int64_t tile_bytes = std::min(tile_rows_, rows_) * widest_row_bytes;
  register_bytes_ = (tile_bytes + kAlignment - 1) / kAlignment * kAlignment;
  if (stages_.size() == 1) tile_rows_ = rows_;
  prefetches_ = stages_.size() > 2 && rows_ * widest_row_bytes >= kLeastPrefetchedBytes &&
                ports_.size() <= kMostPrefetchedPorts;
}

// Only some stages touch memory, so the processor's own prefetching would come in bursts. Each asks
// for its share of the next tile's inputs instead. Asking for the outputs too would only stall it.
void FusedProgram::Prefetch(const Tile& tile, int64_t end_row, int share) const {
  const int64_t next_row = tile.first_row + tile.rows;
  const int64_t rows = std::min(tile.rows, end_row - next_row);
  for (int i = 0; i < num_inputs_; ++i) {
    const char* const next =
        static_cast<const char*>(tile.data[i]) + next_row * ports_[i].row_bytes;
    const int64_t bytes = rows * ports_[i].row_bytes;
    const int64_t part = (bytes / stages_.size() / kCacheLine + 1) * kCacheLine;
    for (int64_t byte = share * part; byte < std::min(bytes, (share + 1) * part);
         byte += kCacheLine) {
      __builtin_prefetch(next + byte);
    }
  }
}

void FusedProgram::RunRange(void* const* data, int64_t begin, int64_t end) const {
  alignas(kAlignment) char stack[kStackBytes];
  std::optional<Scratch<char>> heap;
  const int64_t bytes = num_registers_ * register_bytes_;
  Tile tile{data, bytes <= kStackBytes ? stack : heap.emplace(bytes).data(), register_bytes_,
            begin};
  int stage = 0;
  try {
    for (; tile.first_row < end; tile.first_row += tile.rows) {
      tile.rows = std::min(tile_rows_, end - tile.first_row);
      for (stage = 0; stage < stages_.size(); ++stage) {
        if (prefetches_) Prefetch(tile, end, stage);
        stages_[stage](tile);
      }
    }
  } catch (Error& error) {
    error.Blame(stage_nodes_[stage]->op->name);
    AppendOrigin(error, *stage_nodes_[stage]);
    throw;
  }
}

void FusedProgram::RunTiles(void* const* data) const {
  ParallelFor(rows_, grain_, [&](int64_t begin, int64_t end) { RunRange(data, begin, end); });
}

void FusedProgram::Run(void* const* data) const {
  if (column_reductions_.empty()) return RunTiles(data);
  const int64_t blocks = (rows_ + kColumnBlock - 1) / kColumnBlock;
  SmallVector<void*, 16> with_partials(std::span(data, ports_.size()));
  std::list<Scratch<char>> partials;
  for (const auto& [port, reducer, dtype, width] : column_reductions_) {
    with_partials[port] = partials.emplace_back(blocks * width * DTypeSize(dtype)).data();
  }
  RunTiles(with_partials.data());
  for (const auto& [port, reducer, dtype, width] : column_reductions_) {
    Reduce(Reducer::kSum, dtype, with_partials[port], {1, blocks, width}, data[port]);
    const auto finish = FloatingReductionKernel(reducer, dtype).finish;
    if (finish) finish(data[port], data[port], width, rows_);
  }
}

bool FusedProgram::CanOverwrite(int output, int input) const {
  const Port &from = ports_[input], &to = ports_[num_inputs_ + output];
  return to.row_bytes > 0 && from.row_bytes == to.row_bytes &&
         from.element_size == to.element_size && from.moment <= to.moment;
}

std::string FusedProgram::Describe() const {
  std::vector<std::string_view> names;
  for (const Node* node : nodes_) names.push_back(node->op->name);
  return StrJoin(names, " ");
}

}  // namespace rillflow
