#include "tensorflow/core/compiler/fused_stages.h"

#include <algorithm>
#include <numeric>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/nn/softmax.h"
#include "tensorflow/core/kernels/cpu/reduction/loops.h"
#include "tensorflow/core/kernels/cpu/reduction/reduce.h"

namespace rillflow {
namespace {

using machine_code::Cursor;

// Points at the operand for the element `index`, and keeps `runs` to those with one step between.
Cursor CursorAt(const Tile& tile, const Access& access, int64_t index, int64_t run, int64_t& runs) {
  const auto& [sizes, strides, first, is_scalar] = access.spread;
  char* const origin = tile.Origin(access.location);
  const int element_size = access.location.element_size;
  if (is_scalar) return {origin, 0};
  if (sizes.empty()) return {origin + index * element_size, run * element_size};
  Dims position;
  char* const data = origin + access.spread.Locate(index, position) * element_size;
  if (sizes[0] == run) {
    runs = std::min(runs, sizes[1] - position[1]);
    return {data, strides[1] * element_size};
  }
  runs = std::min(runs, (sizes[0] - position[0] + run - 1) / run);
  return {data, run * strides[0] * element_size};
}

}  // namespace

Stage LoopStage(Loop loop, std::span<const Access> operands, Location result) {
  constexpr int kMostOperands = 8;
  if (operands.size() > kMostOperands) Throw(Code::kInternal, "too many operands to fuse");
  SmallVector<Location, 3> locations;
  unsigned scalars = 0;
  for (const Access& operand : operands) {
    scalars |= operand.spread.is_scalar << locations.size();
    locations.push_back(operand.location);
    if (operand.spread.is_scalar) locations.back().width = 0;
  }
  return [=](const Tile& tile) {
    const void* inputs[kMostOperands];
    for (int i = 0; i < locations.size(); ++i) inputs[i] = tile.Start(locations[i]);
    loop(inputs, tile.Start(result), tile.rows * result.width, scalars);
  };
}

Stage SpreadStage(Access operand, Location result) {
  return [=](const Tile& tile) {
    operand.spread.Copy(tile.Origin(operand.location), result.element_size,
                        tile.first_row * result.width, tile.rows * result.width,
                        tile.Start(result));
  };
}

int64_t CommonRun(std::span<const Access> accesses) {
  int64_t run = 0;
  for (const Access& access : accesses) {
    if (access.spread.is_general()) run = std::gcd(run, access.spread.sizes[0]);
  }
  return run;
}

Stage MachineCodeStage(std::shared_ptr<const machine_code::Kernel> kernel,
                       std::vector<Access> accesses) {
  const int64_t run = CommonRun(accesses), width = accesses.back().location.width;
  return [=, kernel = std::move(kernel), accesses = std::move(accesses)](const Tile& tile) {
    SmallVector<Cursor, 32> cursors(accesses.size());
    const int64_t end = (tile.first_row + tile.rows) * width;
    for (int64_t index = tile.first_row * width; index < end;) {
      int64_t count = end - index, runs = 1;
      if (run > 0) {
        count = std::min(count, run - index % run);
        if (count == run) runs = (end - index) / run;
      }
      for (int i = 0; i < accesses.size(); ++i) {
        cursors[i] = CursorAt(tile, accesses[i], index, run, runs);
      }
      kernel->Run(cursors.data(), runs, count);
      index += runs * count;
    }
  };
}

Stage RowReductionStage(Reducer reducer, DType dtype, Location operand, Location result) {
  if (operand.width > kRowBlock) {
    return [=](const Tile& tile) {
      Reduce(reducer, dtype, tile.Start(operand), {tile.rows, operand.width}, tile.Start(result));
    };
  }
  return [=, kernel = FloatingReductionKernel(reducer, dtype)](const Tile& tile) {
    char* const results = tile.Start(result);
    kernel.from_elements.rows(tile.Start(operand), results, tile.rows, operand.width);
    if (kernel.finish) kernel.finish(results, results, tile.rows, operand.width);
  };
}

Stage SoftmaxStage(bool is_logarithm, DType dtype, Location operand, Location result) {
  return VisitDType<kFullFloats>(dtype, [&]<typename T>() -> Stage {
    return [=, kernel = is_logarithm ? cpu::LogSoftmax<T> : cpu::Softmax<T>](const Tile& tile) {
      kernel(tile.rows, operand.width, reinterpret_cast<const T*>(tile.Start(operand)),
             reinterpret_cast<T*>(tile.Start(result)));
    };
  });
}

Stage ColumnSumStage(DType dtype, Location operand, Location partials) {
  const ReductionLoops loops = FloatingReductionKernel(Reducer::kSum, dtype).from_elements;
  return [=](const Tile& tile) {
    const int64_t row_bytes = operand.width * operand.element_size;
    const int64_t end = tile.first_row + tile.rows;
    for (int64_t row = tile.first_row; row < end; row += kColumnBlock) {
      loops.columns(tile.Origin(operand) + row * row_bytes,
                    tile.Origin(partials) + row / kColumnBlock * row_bytes,
                    std::min(kColumnBlock, end - row), operand.width, operand.width,
                    /*continues=*/row % kColumnBlock != 0);
    }
  };
}

}  // namespace rillflow
