#include "tensorflow/core/kernels/cpu/reduction/reduce.h"

#include <algorithm>
#include <optional>

#include "tensorflow/core/kernels/cpu/reduction/loops.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/division.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Columns per task. Their running results stay in the first-level cache.
constexpr int64_t kColumnTile = 1024;

// Adjacent axes that are all reduced or all kept.
struct Run {
  int64_t size;
  bool reduced;
};
using Runs = SmallVector<Run, 6>;

void Append(Runs& runs, Run run) {
  if (run.size == 1) return;
  if (!runs.empty() && runs.back().reduced == run.reduced) {
    runs.back().size *= run.size;
  } else {
    runs.push_back(run);
  }
}

// Reduces each block of the middle axis of `view`, which gives [outer, blocks, inner].
struct Pass {
  ReductionLoops loops;
  const char* input;
  int64_t input_size;
  char* output;
  int64_t output_size;
  AxisView view;
  int64_t blocks;

  void RunRows() const {
    if (blocks == 1) {
      ParallelFor(view.outer, GrainForCost(view.length / 2 + 8), [&](int64_t begin, int64_t end) {
        loops.rows(input + begin * view.length * input_size, output + begin * output_size,
                   end - begin, view.length);
      });
      return;
    }
    ParallelFor(view.outer * blocks, GrainForCost(kRowBlock / 2), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const int64_t start = i % blocks * kRowBlock;
        loops.rows(input + (i / blocks * view.length + start) * input_size,
                   output + i * output_size, 1, std::min(kRowBlock, view.length - start));
      }
    });
  }

  void RunColumns() const {
    const int64_t tiles = DivideUp(view.inner, kColumnTile);
    const int64_t cost = std::min(view.length, kColumnBlock) * std::min(view.inner, kColumnTile);
    const auto run = [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t block = task / tiles, column = task % tiles * kColumnTile;
        const int64_t start = block % blocks * kColumnBlock;
        const int64_t row = block / blocks * view.length + start;
        loops.columns(input + (row * view.inner + column) * input_size,
                      output + (block * view.inner + column) * output_size,
                      std::min(kColumnBlock, view.length - start),
                      std::min(kColumnTile, view.inner - column), view.inner, /*continues=*/false);
      }
    };
    ParallelFor(view.outer * blocks * tiles, GrainForCost(cost / 2 + 32), run);
  }
};

// Takes the longest reduced run out of `runs`, since that leaves the fewest partial results, and
// puts the number of its blocks in its place.
void PlanPass(Runs& runs, Pass& pass) {
  int longest = -1;
  for (int i = 0; i < runs.size(); ++i) {
    if (runs[i].reduced && (longest < 0 || runs[i].size >= runs[longest].size)) longest = i;
  }
  AxisView view;
  for (int i = 0; i < runs.size(); ++i) {
    (i < longest ? view.outer : i == longest ? view.length : view.inner) *= runs[i].size;
  }
  pass.view = view;
  pass.blocks =
      view.inner == 1 ? DivideUp(view.length, kRowBlock) : DivideUp(view.length, kColumnBlock);
  Runs rest;
  for (int i = 0; i < runs.size(); ++i) {
    Append(rest, i == longest ? Run{pass.blocks, true} : runs[i]);
  }
  runs = std::move(rest);
}

}  // namespace

AxisView ViewAlong(IntSpan dims, int axis) {
  // Unsigned, because the other axes of an empty array may have any product.
  uint64_t outer = 1, inner = 1;
  for (int i = 0; i < axis; ++i) outer *= dims[i];
  for (size_t i = axis + 1; i < dims.size(); ++i) inner *= dims[i];
  return {static_cast<int64_t>(outer), dims[axis], static_cast<int64_t>(inner)};
}

void Reduce(Reducer reducer, DType dtype, const void* input, IntSpan dims, const AxisSet& axes,
            void* output) {
  const ReductionKernel kernel = FindReductionKernel(reducer, dtype);
  const int64_t element_size = DTypeSize(dtype);
  uint64_t count = 1, length = 1;
  for (size_t i = 0; i < dims.size(); ++i) (axes[i] ? length : count) *= dims[i];
  if (count == 0) return;

  const bool in_place = kernel.partial_size == element_size;
  std::optional<Scratch<char>> buffers[2];
  const auto destination = [&](int slot, int64_t size, bool last) {
    if (last && in_place) return static_cast<char*>(output);
    return buffers[slot].emplace(ArrayBytes(size, kernel.partial_size)).data();
  };

  Pass pass{kernel.from_elements, static_cast<const char*>(input), element_size};
  pass.output_size = kernel.partial_size;
  if (length == 0) {
    pass.output = destination(0, count, true);
    pass.loops.rows(input, pass.output, count, 0);
  } else {
    Runs runs;
    for (size_t i = 0; i < dims.size(); ++i) Append(runs, {dims[i], axes[i]});
    for (int slot = 0;; slot ^= 1) {
      PlanPass(runs, pass);
      const uint64_t size = pass.view.outer * pass.blocks * pass.view.inner;
      pass.output = destination(slot, size, size == count);
      pass.view.inner == 1 ? pass.RunRows() : pass.RunColumns();
      if (size == count) break;
      pass.loops = kernel.from_partials;
      pass.input = pass.output;
      pass.input_size = kernel.partial_size;
    }
  }

  if (!kernel.finish) return;
  ParallelFor(count, GrainForCost(4), [&](int64_t begin, int64_t end) {
    kernel.finish(pass.output + begin * kernel.partial_size,
                  static_cast<char*>(output) + begin * element_size, end - begin, length);
  });
}

void Reduce(Reducer reducer, DType dtype, const void* input, AxisView view, void* output) {
  const int64_t dims[] = {view.outer, view.length, view.inner};
  Reduce(reducer, dtype, input, dims, AxisSet(0b010), output);
}

}  // namespace rillflow
