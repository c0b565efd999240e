#include "tensorflow/core/kernels/cpu/convolution/window_matrix.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/framework/shape.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Small enough that the copy is still in the last-level cache when it is read.
constexpr int64_t kChunkBytes = 4 << 20;

// How one axis is laid out in the memory that the windows are read from.
struct StoredAxis {
  int64_t size;
  int64_t stride;
  int64_t dilation;
  // Whether each window has its own taps, side by side, as when most positions are never read.
  bool unfolded = false;
};
using StoredAxes = SmallVector<StoredAxis, 3>;

// From the first position that is read to the last.
int64_t Extent(const ConvolutionAxis& axis) {
  return (axis.output - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
}

bool LiesInside(const ConvolutionAxis& axis) {
  return axis.padding <= 0 && Extent(axis) - axis.padding <= axis.input;
}

// A stride or dilation that is never applied may be huge, and must not reach any product.
StoredAxis Folded(const ConvolutionAxis& axis, int64_t size) {
  return {size, axis.output > 1 ? axis.stride : 1, axis.taps > 1 ? axis.dilation : 1};
}

StoredAxis Padded(const ConvolutionAxis& axis) {
  const int64_t unfolded_size = MultiplyDims(axis.output, axis.taps);
  if (Extent(axis) <= unfolded_size) return Folded(axis, Extent(axis));
  return {unfolded_size, axis.taps, 1, /*unfolded=*/true};
}

// The input position that a stored one holds, or -1 for padding.
int64_t Source(const ConvolutionAxis& axis, const StoredAxis& stored, int64_t position) {
  if (stored.unfolded) {
    position = position / axis.taps * axis.stride + position % axis.taps * axis.dilation;
  }
  position -= axis.padding;
  return position >= 0 && position < axis.input ? position : -1;
}

void CopyLine(const ConvolutionAxis& axis, const StoredAxis& stored, int64_t pixel_bytes,
              const char* from, char* to) {
  if (stored.unfolded) {
    for (int64_t i = 0; i < stored.size; ++i, to += pixel_bytes) {
      const int64_t source = Source(axis, stored, i);
      if (source < 0) {
        std::memset(to, 0, pixel_bytes);
      } else {
        std::memcpy(to, from + source * pixel_bytes, pixel_bytes);
      }
    }
    return;
  }
  const int64_t begin = std::clamp<int64_t>(axis.padding, 0, stored.size);
  const int64_t end = std::clamp(axis.padding + axis.input, begin, stored.size);
  std::memset(to, 0, begin * pixel_bytes);
  if (end > begin) {
    std::memcpy(to + begin * pixel_bytes, from + (begin - axis.padding) * pixel_bytes,
                (end - begin) * pixel_bytes);
  }
  std::memset(to + end * pixel_bytes, 0, (stored.size - end) * pixel_bytes);
}

void CopyPadded(const ImageBatch& batch, const ConvolutionAxes& axes, const StoredAxes& stored,
                int64_t first_image, int64_t images, char* to) {
  const int last = axes.size() - 1;
  const int64_t pixel_bytes = batch.channels * batch.element_size;
  const int64_t line_bytes = stored[last].size * pixel_bytes;
  int64_t lines = images;
  for (int i = 0; i < last; ++i) lines *= stored[i].size;
  ParallelFor(lines, GrainForCost(line_bytes / 4 + 64), [&](int64_t begin, int64_t end) {
    for (int64_t line = begin; line < end; ++line) {
      int64_t rest = line, offset = 0, stride = axes[last].input * pixel_bytes;
      bool inside = true;
      for (int i = last - 1; i >= 0; --i) {
        const int64_t source = Source(axes[i], stored[i], rest % stored[i].size);
        inside &= source >= 0;
        offset += source * stride;
        stride *= axes[i].input;
        rest /= stored[i].size;
      }
      if (inside) {
        const char* image = static_cast<const char*>(batch.data) + (first_image + rest) * stride;
        CopyLine(axes[last], stored[last], pixel_bytes, image + offset, to + line * line_bytes);
      } else {
        std::memset(to + line * line_bytes, 0, line_bytes);
      }
    }
  });
}

WindowMatrix Describe(const ImageBatch& batch, const ConvolutionAxes& axes,
                      const StoredAxes& stored, int64_t image_size, int64_t first_image,
                      int64_t images, const void* data) {
  WindowMatrix windows = {first_image, images, data, gemm::Nest(images, image_size), {}};
  int64_t stride = image_size;
  for (int i = 0; i < axes.size(); ++i) {
    stride /= stored[i].size;
    windows.positions.Append(axes[i].output, stored[i].stride * stride);
    windows.elements.Append(axes[i].taps, stored[i].dilation * stride);
  }
  windows.elements.Append(batch.group_channels, 1);
  return windows;
}

}  // namespace

void VisitWindowMatrices(const ImageBatch& batch, const ConvolutionAxes& axes,
                         FunctionRef<void(const WindowMatrix&)> visit) {
  const bool in_place = std::all_of(axes.begin(), axes.end(), LiesInside);
  StoredAxes stored;
  int64_t image_size = batch.channels;
  for (const ConvolutionAxis& axis : axes) {
    stored.push_back(in_place ? Folded(axis, axis.input) : Padded(axis));
    image_size = MultiplyDims(image_size, stored.back().size);
  }
  if (in_place) {
    int64_t first_pixel = 0;
    for (const ConvolutionAxis& axis : axes) first_pixel = first_pixel * axis.input - axis.padding;
    const char* data =
        static_cast<const char*>(batch.data) + first_pixel * batch.channels * batch.element_size;
    return visit(Describe(batch, axes, stored, image_size, 0, batch.images, data));
  }

  const int64_t image_bytes = ArrayBytes(image_size, batch.element_size);
  const int64_t chunks = (batch.images - 1) / std::max<int64_t>(kChunkBytes / image_bytes, 1) + 1;
  const int64_t chunk = (batch.images - 1) / chunks + 1;
  const Scratch<char> copy(chunk * image_bytes);
  for (int64_t first = 0; first < batch.images; first += chunk) {
    const int64_t images = std::min(chunk, batch.images - first);
    CopyPadded(batch, axes, stored, first, images, copy.data());
    visit(Describe(batch, axes, stored, image_size, first, images, copy.data()));
  }
}

}  // namespace rillflow
