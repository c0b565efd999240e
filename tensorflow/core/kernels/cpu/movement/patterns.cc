#include "tensorflow/core/kernels/cpu/movement/patterns.h"

#include <cmath>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/movement/move_bytes.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Sets output[i] to first + i * step.
template <typename T, typename Number>
void Generate(Number first, Number step, const Tensor& output) {
  // Counting in doubles is exact, and unlike int64 they convert to floats in vectors.
  using Counter = std::conditional_t<std::is_integral_v<Number>, Number, double>;
  ParallelFor(output.size(), GrainForCost(2), [=, &output](int64_t begin, int64_t end) {
    const auto at = [=](Counter i) {
      return ConvertElement<T>(first + static_cast<Number>(i) * step);
    };
    T* elements = output.mutable_data<T>();
    // The compiler vectorizes a loop of known length.
    constexpr int kRun = 16;
    for (; begin + kRun <= end; begin += kRun) {
      const Counter base = begin;
      for (int i = 0; i < kRun; ++i) elements[begin + i] = at(base + i);
    }
    for (; begin < end; ++begin) elements[begin] = at(begin);
  });
}

}  // namespace

int64_t RangeSize(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  const auto describe = [&] {
    return StrCat(" (start ", start.DoubleAt(0), ", limit ", limit.DoubleAt(0), ", delta ",
                  delta.DoubleAt(0), ")");
  };
  const double direction = delta.DoubleAt(0);
  RF_REQUIRE(direction != 0, "delta must not be zero", describe());
  bool ordered = false;
  const uint64_t size = VisitDType<kReal>(start.dtype(), [&]<typename T>() -> uint64_t {
    const Widened<T> low = *(direction > 0 ? start : limit).data<T>();
    const Widened<T> high = *(direction > 0 ? limit : start).data<T>();
    ordered = low <= high;
    if constexpr (std::is_integral_v<T>) {
      const uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
      const uint64_t step = *delta.data<T>();
      return span == 0 ? 0 : (span - 1) / (direction > 0 ? step : -step) + 1;
    } else {
      // In the elements' own precision, 0.3 / 0.1 and its like round to the intended count.
      const T span = ConvertElement<T>(high - low);
      double steps = std::abs(static_cast<Widened<T>>(span / *delta.data<T>()));
      if (std::isinf(steps)) steps = (static_cast<double>(high) - low) / std::abs(direction);
      return steps < 0x1p63 ? static_cast<uint64_t>(std::ceil(steps)) : UINT64_MAX;
    }
  });
  RF_REQUIRE(ordered, "steps of delta must lead from start towards limit", describe());
  RF_REQUIRE(size <= INT64_MAX, "the range must have fewer than 2^63 elements", describe());
  return size;
}

void FillRange(const Tensor& start, const Tensor& delta, const Tensor& output) {
  VisitDType<kReal>(output.dtype(), [&]<typename T>() {
    // Unsigned arithmetic wraps to the right answer even where i * delta alone overflows.
    using Unsigned = std::conditional_t<sizeof(T) <= 4, uint32_t, uint64_t>;
    using Number = std::conditional_t<std::is_integral_v<T>, Unsigned, Widened<T>>;
    const Number first = *start.data<T>(), step = *delta.data<T>();
    Generate<T>(first, step, output);
  });
}

void FillEvenlySpaced(const Tensor& start, const Tensor& stop, const Tensor& output) {
  VisitDType<kFloating>(output.dtype(), [&]<typename T>() {
    const Widened<T> first = *start.data<T>(), last = *stop.data<T>();
    const Widened<T> step = (last - first) / (output.size() - 1);
    Generate<T>(first, step, output);
    output.mutable_data<T>()[output.size() - 1] = *stop.data<T>();
    output.mutable_data<T>()[0] = *start.data<T>();
  });
}

void OneHot(const Tensor& indices, int axis, const Tensor& on, const Tensor& off,
            const Tensor& output) {
  if (output.size() == 0) return;
  const int64_t depth = output.dim(axis), inner = output.shape().Slice(axis + 1).num_elements();
  const DType dtype = output.dtype();
  const int64_t bytes = DTypeSize(dtype);
  const bool is_plain = kPlainData.contains(dtype);
  Fill(off, output);
  VisitDType<kIntegers>(indices.dtype(), [&]<typename Index>() {
    ParallelFor(indices.size(), GrainForCost(8), [&](int64_t begin, int64_t end) {
      int64_t column = begin % inner, start = (begin - column) * depth;
      for (int64_t i = begin; i < end; ++i) {
        if (const int64_t index = indices.data<Index>()[i]; index >= 0 && index < depth) {
          char* place = output.mutable_data<char>() + (start + index * inner + column) * bytes;
          is_plain ? MoveBytes(on.data<char>(), place, bytes)
                   : CopyElements(dtype, on.data(), place, 1);
        }
        if (++column == inner) column = 0, start += depth * inner;
      }
    });
  });
}

}  // namespace rillflow
