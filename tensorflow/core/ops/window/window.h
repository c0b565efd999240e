// The geometry that convolutions and poolings share, for one to three spatial axes.
#pragma once

#include "tensorflow/core/framework/op_context.h"
#include "tensorflow/core/kernels/cpu/nn/windows.h"

namespace rillflow {

// Whether the op's data_format, if it has one, puts the channels right after the batch.
bool IsChannelsFirst(const OpContext& context);

// An op's strides, padding and, if it has them, dilations, explicit_paddings and data_format.
// Shapes are in the op's layout, and sizes may be unknown unless a comment says otherwise.
class Window {
 public:
  // Throws unless the attributes are valid.
  Window(const OpContext& context, int spatial_rank);

  int spatial_rank() const { return spatial_rank_; }
  int rank() const { return spatial_rank_ + 2; }
  bool channels_first() const { return channels_first_; }
  int channel_axis() const { return channels_first_ ? 1 : spatial_rank_ + 1; }
  int spatial_axis(int i) const { return i + (channels_first_ ? 2 : 1); }

  // The spatial entries of an attribute such as ksize, which has a positive number for each axis.
  Dims SpatialEntries(const OpContext& context, std::string_view name) const;

  // Spatial axis i, for an input and a window of the given lengths. What depends on an unknown
  // length is unknown. Throws if the window is empty or much longer than the padded input.
  cpu::WindowAxis Axis(int i, int64_t input, int64_t size) const;

  // `sizes` starts with the window's spatial lengths, as a filter's dims do. Checks the input's
  // rank.
  Shape OutputShape(const Shape& input, IntSpan sizes, int64_t output_channels) const;

  // For a kernel, once all sizes are known.
  cpu::Windows Resolve(const Shape& input, IntSpan sizes) const;

 private:
  void ReadExplicitPadding(const OpContext& context, bool is_explicit);

  int spatial_rank_;
  bool channels_first_;
  bool pads_to_same_ = false;
  // The stride, the dilation and any explicit padding.
  cpu::WindowAxis axes_[cpu::Windows::kAxes];
};

}  // namespace rillflow
