#include "tensorflow/core/kernels/cpu/nn/batch_norm.h"

#include <algorithm>
#include <cmath>

#include "tensorflow/core/kernels/cpu/nn/block_sums.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/nn/batch_norm.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/nn/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {
namespace {

template <typename D>
HWY_INLINE void AddToDoubles(D d, hn::Vec<D> value, double* sums) {
  hn::TFromD<D> lanes[HWY_MAX_LANES_D(D)];
  hn::StoreU(value, d, lanes);
  for (int i = 0; i < HWY_MAX_LANES_D(D); ++i) sums[i] += lanes[i];
}

// With u = a - a_center and v = b - b_center, adds each channel's sum of u to `sums`, and its sum
// of u * v to `sums + channels`.
template <typename T>
void AddCenteredSums(int64_t rows, int64_t channels, const T* a, const T* a_center, const T* b,
                     const T* b_center, double* sums) {
  // Few enough rows that they stay in the cache, and that their sum in T loses little.
  const int64_t strip = std::clamp<int64_t>(4096 / channels, 8, 64);
  for (int64_t first = 0; first < rows; first += strip) {
    const int64_t end = std::min(rows, first + strip) * channels;
    ForEachVector<T>(channels, [&](auto d, int64_t channel) HWY_ATTR {
      const auto a_middle = hn::LoadU(d, a_center + channel);
      const auto b_middle = hn::LoadU(d, b_center + channel);
      auto sum = hn::Zero(d);
      auto products = hn::Zero(d);
      for (int64_t i = first * channels + channel; i < end; i += channels) {
        const auto u = hn::Sub(hn::LoadU(d, a + i), a_middle);
        sum = hn::Add(sum, u);
        products = hn::MulAdd(u, hn::Sub(hn::LoadU(d, b + i), b_middle), products);
      }
      AddToDoubles(d, sum, sums + channel);
      AddToDoubles(d, products, sums + channels + channel);
    });
  }
}

// y = (x - center) * slope + shift, plus extra * extra_slope unless `extra` is null.
template <typename T>
void TransformRows(int64_t rows, int64_t channels, const T* x, const T* center, const T* slope,
                   const T* shift, const T* extra, const T* extra_slope, T* y) {
  for (int64_t row = 0; row < rows * channels; row += channels) {
    ForEachVector<T>(channels, [&](auto d, int64_t i) HWY_ATTR {
      const auto centered = hn::Sub(hn::LoadU(d, x + row + i), hn::LoadU(d, center + i));
      auto result = hn::MulAdd(centered, hn::LoadU(d, slope + i), hn::LoadU(d, shift + i));
      if (extra) {
        result = hn::MulAdd(hn::LoadU(d, extra + row + i), hn::LoadU(d, extra_slope + i), result);
      }
      hn::StoreU(result, d, y + row + i);
    });
  }
}

}  // namespace
}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::cpu {
namespace {

template <typename T>
class Zeros : public Scratch<T> {
 public:
  explicit Zeros(int64_t count) : Scratch<T>(count) { std::fill_n(this->data(), count, T{0}); }
};

template <typename T>
void CenteredSums(const BatchNorm<T>& norm, const T* a, const T* a_center, const T* x_center,
                  double* totals) {
  HWY_EXPORT_T(Table, AddCenteredSums<T>);
  const int64_t channels = norm.channels;
  constexpr int64_t kLeastRows = 32;
  SumByBlocks<double>(norm.rows, std::max(kLeastRows, GrainForCost(channels)), 2 * channels, totals,
                      [&](int64_t begin, int64_t end, double* sums) {
                        HWY_DYNAMIC_DISPATCH_T(Table)(end - begin, channels, a + begin * channels,
                                                      a_center, norm.x + begin * channels, x_center,
                                                      sums);
                      });
}

template <typename T>
void Transform(const BatchNorm<T>& norm, const T* x, const T* center, const T* slope,
               const T* shift, T* y, const T* extra = nullptr, const T* extra_slope = nullptr) {
  HWY_EXPORT_T(Table, TransformRows<T>);
  ParallelFor(norm.rows, GrainForCost(norm.channels), [&](int64_t begin, int64_t end) {
    const int64_t start = begin * norm.channels;
    HWY_DYNAMIC_DISPATCH_T(Table)(end - begin, norm.channels, x + start, center, slope, shift,
                                  extra ? extra + start : nullptr, extra_slope, y + start);
  });
}

}  // namespace

template <typename T>
void BatchNorm<T>::Moments(T* batch_mean, T* batch_variance) const {
  Scratch<double> sums(2 * channels);
  Zeros<T> center(channels);
  CenteredSums(*this, x, center.data(), center.data(), sums.data());
  for (int64_t i = 0; i < channels; ++i) center[i] = sums[i] / rows;
  CenteredSums(*this, x, center.data(), center.data(), sums.data());
  for (int64_t i = 0; i < channels; ++i) {
    // What the first pass lost to rounding. An infinite mean has no correction.
    const double error = sums[i] / rows;
    batch_mean[i] = std::isfinite(error) ? center[i] + error : center[i];
    batch_variance[i] = std::max(sums[channels + i] / rows - error * error, 0.0);
  }
}

template <typename T>
void BatchNorm<T>::Normalize(const T* offset, T* y) const {
  Scratch<T> slope(channels);
  for (int64_t i = 0; i < channels; ++i) slope[i] = scale[i] / std::sqrt(variance[i] + epsilon);
  Transform<T>(*this, x, mean, slope.data(), offset, y);
}

template <typename T>
void BatchNorm<T>::Gradient(const T* y_gradient, bool is_training, T* x_gradient, T* scale_gradient,
                            T* offset_gradient) const {
  Scratch<double> sums(2 * channels);
  const Zeros<T> zeros(channels);
  CenteredSums(*this, y_gradient, zeros.data(), mean, sums.data());
  Scratch<T> gradient_slope(channels), x_slope(channels), shift(channels);
  for (int64_t i = 0; i < channels; ++i) {
    const double precision = 1 / (variance[i] + epsilon);
    const double slope = scale[i] * std::sqrt(precision);
    offset_gradient[i] = sums[i];
    scale_gradient[i] = rows == 0 ? 0 : sums[channels + i] * std::sqrt(precision);
    gradient_slope[i] = slope;
    x_slope[i] = -slope * precision * sums[channels + i] / rows;
    shift[i] = -slope * sums[i] / rows;
  }
  if (is_training) {
    Transform<T>(*this, x, mean, x_slope.data(), shift.data(), x_gradient, y_gradient,
                 gradient_slope.data());
  } else {
    Transform<T>(*this, y_gradient, zeros.data(), gradient_slope.data(), zeros.data(), x_gradient);
  }
}

template struct BatchNorm<float>;
template struct BatchNorm<double>;

}  // namespace rillflow::cpu
#endif
