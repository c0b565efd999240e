#include "tensorflow/core/kernels/cpu/image/resample.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::cpu {
namespace {

// Gives the body a count that is a constant if it is a usual one.
template <int... kUsual, typename Body>
void WithCount(int64_t count, const Body& body) {
  if (!(... || (count == kUsual && (body(std::integral_constant<int, kUsual>()), true))))
    body(count);
}

// The rows of all images, as float32.
class RowReader {
 public:
  explicit RowReader(const Tensor& images)
      : images_(images), size_(images.dim(2) * images.dim(3)), buffer_(size_) {}

  int64_t size() const { return size_; }
  // It lasts until the next call.
  const float* operator()(int64_t row) const {
    const char* data = images_.data<char>() + row * size_ * DTypeSize(images_.dtype());
    if (images_.dtype() == DType::kFloat32) return reinterpret_cast<const float*>(data);
    CastElements(images_.dtype(), data, DType::kFloat32, buffer_.data(), size_);
    return buffer_.data();
  }

 private:
  const Tensor& images_;
  int64_t size_;
  Scratch<float> buffer_;
};

void ShareRows(const Tensor& output, FunctionRef<void(int64_t, int64_t)> body) {
  if (output.size() == 0) return;
  ParallelFor(output.dim(0) * output.dim(1), GrainForCost(4 * output.dim(2) * output.dim(3)), body);
}

void SumAlongRow(const float* __restrict row, const Taps& columns, auto channels,
                 float* __restrict result) {
  for (int64_t x = 0; x < columns.size(); ++x, result += channels) {
    for (int64_t c = 0; c < channels; ++c) result[c] = 0;
    for (const WeightedTap& tap : columns[x]) {
      for (int64_t c = 0; c < channels; ++c)
        result[c] += tap.weight * row[tap.source * channels + c];
    }
  }
}

void InterpolateRow(const float* __restrict row, const Taps& columns, auto channels,
                    float* __restrict result) {
  const WeightedTap* taps = columns[0].data();
  for (int64_t x = 0; x < columns.size(); ++x, taps += 2, result += channels) {
    const float *left = row + taps[0].source * channels, *right = row + taps[1].source * channels;
    for (int64_t c = 0; c < channels; ++c)
      result[c] = left[c] + (right[c] - left[c]) * taps[1].weight;
  }
}

}  // namespace

void Resample(const Tensor& images, const Taps& rows, const Taps& columns, const Tensor& output) {
  const int64_t size = output.dim(2) * output.dim(3);
  ShareRows(output, [&](int64_t begin, int64_t end) {
    const RowReader read(images);
    const Scratch<float> blend(read.size()), result(size);
    for (int64_t y = begin; y < end; ++y) {
      float* __restrict sums = blend.data();
      std::fill_n(sums, read.size(), 0);
      for (const WeightedTap tap : rows[y % rows.size()]) {
        const float* row = read(y / rows.size() * images.dim(1) + tap.source);
        for (int64_t i = 0, count = read.size(); i < count; ++i) sums[i] += tap.weight * row[i];
      }
      WithCount<1, 3, 4>(images.dim(3), [&](auto channels) {
        SumAlongRow(blend.data(), columns, channels, result.data());
      });
      char* target = output.mutable_data<char>() + y * size * DTypeSize(output.dtype());
      CastElements(DType::kFloat32, result.data(), output.dtype(), target, size);
    }
  });
}

void Interpolate(const Tensor& images, const Taps& rows, const Taps& columns,
                 const Tensor& output) {
  const int64_t size = output.dim(2) * output.dim(3);
  ShareRows(output, [&](int64_t begin, int64_t end) {
    const RowReader read(images);
    // The latest even and odd rows of the source, at the new width.
    const Scratch<float> kept(2 * size);
    int64_t kept_rows[] = {-1, -1};
    const auto widened = [&](int64_t row) {
      float* result = kept.data() + row % 2 * size;
      if (std::exchange(kept_rows[row % 2], row) != row) {
        WithCount<1, 3, 4>(images.dim(3), [&](auto channels) {
          InterpolateRow(read(row), columns, channels, result);
        });
      }
      return result;
    };
    for (int64_t y = begin; y < end; ++y) {
      const std::span<const WeightedTap> taps = rows[y % rows.size()];
      const int64_t first = y / rows.size() * images.dim(1);
      const float *top = widened(first + taps[0].source), *bottom = widened(first + taps[1].source);
      const float weight = taps[1].weight;
      float* __restrict result = output.mutable_data<float>() + y * size;
      for (int64_t i = 0; i < size; ++i) result[i] = top[i] + (bottom[i] - top[i]) * weight;
    }
  });
}

void PickPixels(const Tensor& images, const Taps& rows, const Taps& columns, const Tensor& output) {
  ShareRows(output, [&](int64_t begin, int64_t end) {
    WithCount<1, 3, 4, 12>(images.dim(3) * DTypeSize(images.dtype()), [&](auto bytes) {
      const WeightedTap* const taps = columns[0].data();
      const int64_t width = columns.size();
      for (int64_t y = begin; y < end; ++y) {
        const int64_t source = y / rows.size() * images.dim(1) + rows[y % rows.size()][0].source;
        const char* row = images.data<char>() + source * images.dim(2) * bytes;
        char* result = output.mutable_data<char>() + y * width * bytes;
        for (int64_t x = 0; x < width; ++x)
          std::memcpy(result + x * bytes, row + taps[x].source * bytes, bytes);
      }
    });
  });
}

}  // namespace rillflow::cpu
