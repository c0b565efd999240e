#include "tensorflow/core/kernels/cpu/convolution/convolution.h"

#include <algorithm>
#include <numeric>

#include "tensorflow/core/framework/shape.h"
#include "tensorflow/core/kernels/cpu/convolution/window_matrix.h"

namespace rillflow {
namespace {

using gemm::Nest;
using gemm::Product;

// The product of one size of every axis.
int64_t Count(const ConvolutionAxes& axes, int64_t ConvolutionAxis::* size) {
  int64_t count = 1;
  for (const ConvolutionAxis& axis : axes) count = MultiplyDims(count, axis.*size);
  return count;
}

int64_t OutputSize(const ConvolutionShape& shape) {
  if (shape.batch == 0 || shape.output_channels == 0) return 0;
  return Count(shape.axes, &ConvolutionAxis::output) * shape.batch * shape.output_channels;
}

// The number of inputs that one output is a sum over.
int64_t WindowSize(const ConvolutionShape& shape) {
  return Count(shape.axes, &ConvolutionAxis::taps) * (shape.input_channels / shape.groups);
}

template <typename T>
void VisitInputWindows(const ConvolutionShape& shape, const T* input,
                       FunctionRef<void(const WindowMatrix&)> visit) {
  const int64_t channels = shape.input_channels;
  VisitWindowMatrices({input, sizeof(T), shape.batch, channels, channels / shape.groups},
                      shape.axes, visit);
}

// The inputs that are `phase` modulo the stride all meet the same subset of the taps. So their
// gradient is an ordinary convolution of the output's, with those taps reversed and no stride.
struct Phase {
  ConvolutionAxis axis;
  int64_t last_tap = 0;
  int64_t tap_step = 0;
};

Phase PhaseOf(const ConvolutionAxis& axis, int64_t phase) {
  const int64_t common = std::gcd(axis.stride, axis.dilation), period = axis.stride / common;
  const int64_t inputs = (axis.input - phase - 1) / axis.stride + 1;
  for (int64_t tap = axis.taps - 1; tap >= std::max<int64_t>(axis.taps - period, 0); --tap) {
    const int64_t reach = tap * axis.dilation - axis.padding - phase;
    if (reach % axis.stride != 0) continue;
    const int64_t taps = tap / period + 1;
    return {{axis.output, inputs, taps, 1, axis.dilation / common, reach / axis.stride},
            tap,
            taps > 1 ? -period : 0};
  }
  return {{axis.output, inputs, /*taps=*/0}};
}

template <typename T>
void ConvolvePhaseToInput(const ConvolutionShape& shape, const Dims& phases,
                          const T* output_gradient, const T* filter, T* input_gradient) {
  const int64_t group_inputs = shape.input_channels / shape.groups;
  const int64_t group_outputs = shape.output_channels / shape.groups;
  const int64_t image_size = Count(shape.axes, &ConvolutionAxis::input) * shape.input_channels;
  ConvolutionAxes axes;
  Nest filter_depth;
  Dims input_strides;
  int64_t filter_stride = WindowSize(shape) * shape.output_channels, input_stride = image_size;
  for (int i = 0; i < phases.size(); ++i) {
    const ConvolutionAxis& axis = shape.axes[i];
    const Phase phase = PhaseOf(axis, phases[i]);
    axes.push_back(phase.axis);
    filter_stride /= axis.taps;
    filter += phase.last_tap * filter_stride;
    filter_depth.Append(phase.axis.taps, phase.tap_step * filter_stride);
    input_stride /= axis.input;
    input_gradient += phases[i] * input_stride;
    input_strides.push_back(std::min(axis.stride, axis.input) * input_stride);
  }
  filter_depth.Append(group_outputs, 1);

  auto multiply = [&](const WindowMatrix& windows) {
    Nest inputs(windows.images, image_size);
    for (int i = 0; i < axes.size(); ++i) inputs.Append(axes[i].output, input_strides[i]);
    gemm::MultiplyEach<T>(shape.groups, [&](int64_t group) -> Product<T> {
      return {{static_cast<const T*>(windows.data) + group * group_outputs, windows.positions,
               windows.elements},
              {filter + group * group_outputs, filter_depth, group_inputs, shape.output_channels},
              {input_gradient + windows.first_image * image_size + group * group_inputs, inputs}};
    });
  };
  if (filter_depth.size() == 0) {
    // No tap meets these inputs, and an empty product writes their zeros.
    const Nest positions(shape.batch * Count(axes, &ConvolutionAxis::output), 0);
    return multiply({0, shape.batch, output_gradient, positions, filter_depth});
  }
  VisitWindowMatrices(
      {output_gradient, sizeof(T), shape.batch, shape.output_channels, group_outputs}, axes,
      multiply);
}

}  // namespace

ConvolutionShape ConvolutionShapeOf(const cpu::Windows& windows, std::span<const int64_t> filter) {
  const size_t rank = filter.size() - 2;
  ConvolutionShape shape = {
      windows.batch, {}, windows.channels, filter[rank + 1], windows.channels / filter[rank]};
  for (const cpu::WindowAxis& axis : std::span(windows.axes).last(rank)) {
    shape.axes.push_back(
        {axis.input, axis.output, axis.size, axis.stride, axis.dilation, axis.pad_before});
  }
  return shape;
}

template <typename T>
gemm::RightMatrix<T> FilterMatrix(const ConvolutionShape& shape, const T* filter, int64_t group) {
  const int64_t group_outputs = shape.output_channels / shape.groups;
  return {filter ? filter + group * group_outputs : nullptr,
          Nest(WindowSize(shape), shape.output_channels), group_outputs, 1};
}

template <typename T>
void Convolve(const ConvolutionShape& shape, const T* input, const T* filter, T* output,
              const gemm::Epilogue<T>& epilogue,
              const gemm::PackedMatrix<T>* const* packed_groups) {
  if (OutputSize(shape) == 0) return;
  const int64_t positions = Count(shape.axes, &ConvolutionAxis::output);
  const int64_t channels = shape.output_channels;
  auto multiply = [&](const WindowMatrix& windows) {
    gemm::MultiplyEach<T>(shape.groups, [&](int64_t group) -> Product<T> {
      const int64_t first_input = group * (shape.input_channels / shape.groups);
      const int64_t first_output = group * (channels / shape.groups);
      const int64_t offset = windows.first_image * positions * channels + first_output;
      return {
          {static_cast<const T*>(windows.data) + first_input, windows.positions, windows.elements},
          FilterMatrix(shape, filter, group),
          {output + offset, Nest(windows.images * positions, channels)},
          epilogue.At(offset, first_output),
          packed_groups ? packed_groups[group] : nullptr};
    });
  };
  if (WindowSize(shape) == 0) {
    return multiply({0, shape.batch, input, Nest(shape.batch * positions, 0), Nest(0, 0)});
  }
  VisitInputWindows(shape, input, multiply);
}

template <typename T>
void ConvolveToInput(const ConvolutionShape& shape, const T* output_gradient, const T* filter,
                     T* input_gradient) {
  if (shape.batch == 0 || shape.input_channels == 0) return;
  const int64_t positions = Count(shape.axes, &ConvolutionAxis::input);
  if (positions == 0 || OutputSize(shape) == 0 || WindowSize(shape) == 0) {
    std::fill_n(input_gradient, shape.batch * positions * shape.input_channels, T{0});
    return;
  }
  Dims phases(shape.axes.size(), 0);
  for (int i = 0; i >= 0;) {
    ConvolvePhaseToInput(shape, phases, output_gradient, filter, input_gradient);
    for (i = phases.size() - 1; i >= 0; phases[i--] = 0) {
      if (++phases[i] < std::min(shape.axes[i].stride, shape.axes[i].input)) break;
    }
  }
}

template <typename T>
void ConvolveToFilter(const ConvolutionShape& shape, const T* input, const T* output_gradient,
                      T* filter_gradient) {
  const int64_t channels = shape.output_channels, window_size = WindowSize(shape);
  if (window_size == 0 || OutputSize(shape) == 0) {
    std::fill_n(filter_gradient, window_size * channels, T{0});
    return;
  }
  const int64_t positions = Count(shape.axes, &ConvolutionAxis::output);
  const int64_t group_inputs = shape.input_channels / shape.groups;
  const int64_t group_outputs = channels / shape.groups;
  VisitInputWindows(shape, input, [&](const WindowMatrix& windows) {
    const T* gradient = output_gradient + windows.first_image * positions * channels;
    gemm::MultiplyEach<T>(shape.groups, [&](int64_t group) -> Product<T> {
      const int64_t first_output = group * group_outputs;
      // The matrix of windows, transposed.
      return {
          {static_cast<const T*>(windows.data) + group * group_inputs, windows.elements,
           windows.positions},
          {gradient + first_output, Nest(windows.images * positions, channels), group_outputs, 1},
          {filter_gradient + first_output, Nest(window_size, channels)},
          {.accumulate = windows.first_image > 0}};
    });
  });
}

#define RF_INSTANTIATE(T)                                                                 \
  template gemm::RightMatrix<T> FilterMatrix(const ConvolutionShape&, const T*, int64_t); \
  template void Convolve(const ConvolutionShape&, const T*, const T*, T*,                 \
                         const gemm::Epilogue<T>&, const gemm::PackedMatrix<T>* const*);  \
  template void ConvolveToInput(const ConvolutionShape&, const T*, const T*, T*);         \
  template void ConvolveToFilter(const ConvolutionShape&, const T*, const T*, T*);
RF_INSTANTIATE(float)
RF_INSTANTIATE(double)
#undef RF_INSTANTIATE

}  // namespace rillflow
