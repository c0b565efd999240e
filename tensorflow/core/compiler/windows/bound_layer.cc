#include "tensorflow/core/compiler/windows/bound_layer.h"

#include <algorithm>

#include "tensorflow/core/kernels/cpu/convolution/winograd.h"
#include "tensorflow/core/kernels/cpu/nn/depthwise.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// A strip should stay in the second-level cache.
constexpr int64_t kStripElements = 40'000;

// Some rows of one image's output, computed from `inputs` rows of its input from `first_input` on.
cpu::Windows Rows(cpu::Windows windows, int64_t first, int64_t end, int64_t first_input,
                  int64_t inputs) {
  cpu::WindowAxis& down = windows.axes[1];
  windows.batch = 1;
  down.pad_before += first_input - first * down.stride;
  down.input = inputs;
  down.output = end - first;
  return windows;
}

}  // namespace

PackedFilter::PackedFilter(const Tensor& filter, int64_t group_count) {
  const int64_t inputs = filter.dim(-2), outputs = filter.dim(-1);
  const ConvolutionAxis all_taps = {.taps = filter.size() / (inputs * outputs)};
  const ConvolutionShape shape = {0, {all_taps}, inputs * group_count, outputs, group_count};
  for (int64_t group = 0; group < group_count; ++group) {
    owned.push_back(std::make_unique<gemm::PackedMatrix<float>>(
        FilterMatrix(shape, filter.data<float>(), group)));
    groups.push_back(owned.back().get());
  }
}

bool BoundLayer::GainsFromStrips(const BoundLayer& first) const {
  // The engine cuts longer sums in a way that depends on the rows, and so would on the threads.
  constexpr int64_t kLongestSum = 2048;
  const cpu::WindowAxis &down = windows.axes[1], &across = windows.axes[2];
  const bool has_no_gaps = down.dilation == 1 && down.stride <= down.size &&
                           std::max(down.pad_before, down.pad_after) < down.size;
  return is_depthwise && has_no_gaps && first.filter.rank() == 4 && !first.places[kResidual] &&
         first.filter.num_elements() <= kLongestSum * windows.channels &&
         first.windows.axes[1].output == down.input &&
         first.windows.axes[2].output == across.input &&
         down.input * across.input * windows.channels > 5 * kStripElements;
}

void BoundLayer::Run(KernelContext& context) const {
  cpu::Windows all = windows;
  all.batch = context.input(0).dim(0);
  float* results = context.output().mutable_data<float>();
  if (!before) return Compute(context, all, context.input(0).data<float>(), results, 0);

  // Each cut makes a few rows be computed twice.
  const int64_t rows = windows.axes[1].output;
  const int64_t most_cuts = (rows - 1) / (2 * windows.axes[1].size) + 1;
  const int64_t parts = std::min((2 * NumThreads() - 1) / all.batch + 1, most_cuts);
  ParallelTasks(all.batch * parts, [&](int64_t task) {
    const int64_t part = task % parts;
    ComputeByStrips(context, task / parts, rows * part / parts, rows * (part + 1) / parts, results);
  });
}

void BoundLayer::Compute(const KernelContext& context, const cpu::Windows& part, const float* input,
                         float* results, int64_t offset) const {
  const auto find = [&](Operand operand) {
    return places[operand] ? context.input(places[operand]).data<float>() : nullptr;
  };
  gemm::Epilogue<float> finish = epilogue;
  finish.scale = find(kScale), finish.bias = find(kBias), finish.residual = find(kResidual);
  finish = finish.At(offset, 0);
  results += offset;
  if (is_depthwise) {
    return cpu::DepthwiseConvolve(part, filter.dim(-1), input, find(kFilter), results, finish);
  }
  const ConvolutionShape shape = ConvolutionShapeOf(part, filter.dims());
  if (const Tensor& weights = context.input(places[kFilter]); weights.dtype() == DType::kVariant) {
    const auto& packed = static_cast<const PackedFilter&>(*weights.object_or_null());
    Convolve<float>(shape, input, nullptr, results, finish, packed.groups.data());
  } else if (!tile || !cpu::WinogradConvolve(shape, tile, input, find(kFilter), results, finish)) {
    Convolve(shape, input, find(kFilter), results, finish);
  }
}

void BoundLayer::ComputeByStrips(const KernelContext& context, int64_t image, int64_t first_row,
                                 int64_t end_row, float* results) const {
  const cpu::WindowAxis& down = windows.axes[1];
  const Tensor& images = context.input(0);
  const float* input = images.data<float>() + image * (images.size() / images.dim(0));
  const int64_t row_size = windows.axes[2].input * windows.channels;
  const int64_t result_row_size = windows.axes[2].output * output.dim(-1);
  const int64_t step =
      std::max<int64_t>((kStripElements / row_size - down.size) / down.stride + 1, 1);
  const Scratch<float> strip(((step - 1) * down.stride + down.size) * row_size);
  // The rows of the first layer's output that the strip holds.
  int64_t top = 0, bottom = 0;
  for (int64_t row = first_row, end; row < end_row; row = end) {
    end = std::min(row + step, end_row);
    const int64_t new_top = std::max<int64_t>(row * down.stride - down.pad_before, 0);
    const int64_t kept = std::max<int64_t>(bottom - new_top, 0);
    if (kept > 0 && new_top > top) {
      std::copy(&strip[(new_top - top) * row_size], &strip[(bottom - top) * row_size],
                strip.data());
    }
    top = new_top;
    bottom = std::min((end - 1) * down.stride + down.size - down.pad_before, down.input);
    before->Compute(context,
                    Rows(before->windows, top + kept, bottom, 0, before->windows.axes[1].input),
                    input, strip.data(), kept * row_size);
    Compute(context, Rows(windows, row, end, top, bottom - top), strip.data(), results,
            (image * down.output + row) * result_row_size);
  }
}

}  // namespace rillflow
