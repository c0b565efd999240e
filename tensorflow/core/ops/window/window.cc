#include "tensorflow/core/ops/window/window.h"

#include <algorithm>

#include "tensorflow/core/framework/op.h"

namespace rillflow {
namespace {

// As in TensorFlow, and it keeps the kernels' index arithmetic far from overflow.
constexpr int64_t kLargestEntry = INT32_MAX;

bool HasAttr(const OpContext& context, std::string_view name) {
  return context.op().FindAttr(name) >= 0;
}

}  // namespace

bool IsChannelsFirst(const OpContext& context) {
  return HasAttr(context, "data_format") &&
         context.attr("data_format").as_string().starts_with("NC");
}

Window::Window(const OpContext& context, int spatial_rank)
    : spatial_rank_(spatial_rank), channels_first_(IsChannelsFirst(context)) {
  const Dims strides = SpatialEntries(context, "strides");
  for (int i = 0; i < spatial_rank; ++i) axes_[i].stride = strides[i];
  if (HasAttr(context, "dilations")) {
    const Dims dilations = SpatialEntries(context, "dilations");
    for (int i = 0; i < spatial_rank; ++i) axes_[i].dilation = dilations[i];
  }
  const std::string& padding = context.attr("padding").as_string();
  pads_to_same_ = padding == "SAME";
  if (HasAttr(context, "explicit_paddings")) ReadExplicitPadding(context, padding == "EXPLICIT");
}

Dims Window::SpatialEntries(const OpContext& context, std::string_view name) const {
  const AttrValue& attr = context.attr(name);
  const Dims entries = attr.as_ints();
  RF_REQUIRE(entries.size() == rank(), name, " must have ", rank(), " entries, but is ", attr);
  for (int64_t entry : entries) {
    RF_REQUIRE(entry > 0 && entry <= kLargestEntry, "the entries of ", name,
               " must be positive and below 2^31, but are ", attr);
  }
  if (entries[0] != 1 || entries[channel_axis()] != 1) {
    Throw(Code::kUnimplemented, name, " must be 1 along the batch and channel axes, but is ", attr);
  }
  return Dims(IntSpan(entries).subspan(spatial_axis(0), spatial_rank_));
}

void Window::ReadExplicitPadding(const OpContext& context, bool is_explicit) {
  const AttrValue& attr = context.attr("explicit_paddings");
  if (!is_explicit) {
    RF_REQUIRE(attr.as_list().empty(),
               "explicit_paddings must be empty unless padding is EXPLICIT, but is ", attr);
    return;
  }
  const Dims amounts = attr.as_ints();
  RF_REQUIRE(amounts.size() == 2 * rank(), "explicit_paddings must have ", 2 * rank(),
             " entries, but is ", attr);
  for (int i = 0; i < amounts.size(); ++i) {
    RF_REQUIRE(amounts[i] >= 0 && amounts[i] <= kLargestEntry,
               "explicit_paddings must be from 0 to 2^31 - 1, but is ", attr);
    RF_REQUIRE(amounts[i] == 0 || (i / 2 != 0 && i / 2 != channel_axis()),
               "explicit_paddings must be 0 along the batch and channel axes, but is ", attr);
  }
  for (int i = 0; i < spatial_rank_; ++i) {
    axes_[i].pad_before = amounts[2 * spatial_axis(i)];
    axes_[i].pad_after = amounts[2 * spatial_axis(i) + 1];
  }
}

cpu::WindowAxis Window::Axis(int i, int64_t input, int64_t size) const {
  RF_REQUIRE(size != 0, "the window must not be empty, but has length 0 along spatial axis ", i);
  cpu::WindowAxis axis = axes_[i];
  axis.input = input;
  axis.size = size;
  const int64_t extent = size < 0 ? kUnknownDim : AddDims(MultiplyDims(size - 1, axis.dilation), 1);
  const bool is_known = input >= 0 && size >= 0;
  if (pads_to_same_) {
    axis.output = input <= 0 ? input : (input - 1) / axis.stride + 1;
    const int64_t total = std::max<int64_t>(0, (axis.output - 1) * axis.stride - input + extent);
    axis.pad_before = is_known ? total / 2 : kUnknownDim;
    axis.pad_after = is_known ? total - total / 2 : kUnknownDim;
  } else if (is_known) {
    const int64_t padded = AddDims(input, axis.pad_before + axis.pad_after);
    // As in TensorFlow, a window that is only a little too long gives an empty output.
    axis.output = (AddDims(padded, axis.stride) - extent) / axis.stride;
    RF_REQUIRE(axis.output >= 0, "the window spans ", extent, " elements along spatial axis ", i,
               ", but the padded input has only ", padded);
  } else {
    axis.output = kUnknownDim;
  }
  return axis;
}

Shape Window::OutputShape(const Shape& input, IntSpan sizes, int64_t output_channels) const {
  Shape output = WithRank(input, rank(), "the input");
  for (int i = 0; i < spatial_rank_; ++i) {
    int64_t& length = output[spatial_axis(i)];
    length = Axis(i, length, sizes[i]).output;
  }
  output[channel_axis()] = output_channels;
  return output;
}

cpu::Windows Window::Resolve(const Shape& input, IntSpan sizes) const {
  cpu::Windows windows{.batch = input[0], .channels = input[channel_axis()]};
  for (int i = 0; i < spatial_rank_; ++i) {
    windows.axes[cpu::Windows::kAxes - spatial_rank_ + i] =
        Axis(i, input[spatial_axis(i)], sizes[i]);
  }
  return windows;
}

}  // namespace rillflow
