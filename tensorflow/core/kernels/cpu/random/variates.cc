#include "tensorflow/core/kernels/cpu/random/variates.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/kernels/cpu/random/distributions.h"
#include "tensorflow/core/kernels/cpu/special/functions.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// The random numbers of one sample, whose first block is made already.
class Draws {
 public:
  Draws(const Philox& stream, const uint32_t* first) : stream_(stream) {
    std::copy_n(first, 4, block_.begin());
  }

  // Never 0 or 1.
  double Uniform() {
    if (used_ > 0 && used_ % 2 == 0) block_ = stream_.Skipped(used_ / 2).Block();
    return (static_cast<int64_t>(JoinWords(&block_[used_++ % 2 * 2]) >> 12) + 0.5) * 0x1p-52;
  }

 private:
  Philox stream_;
  std::array<uint32_t, 4> block_;
  int used_ = 0;
};

// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
double Gamma(Draws& draws, double shape) {
  if (!(shape > 0 && shape < INFINITY)) return shape < 0 ? NAN : shape;
  if (shape == 1) return -std::log(draws.Uniform());
  const double d = (shape < 1 ? shape + 1 : shape) - 1. / 3, c = 1 / (3 * std::sqrt(d));
  while (true) {
    const double x = special::NormalQuantile(draws.Uniform()), root = 1 + c * x;
    const double v = root * root * root, u = draws.Uniform();
    if (v > 0 &&
        (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + d * (1 - v + std::log(v)))) {
      return shape < 1 ? d * v * std::pow(draws.Uniform(), 1 / shape) : d * v;
    }
  }
}

// log(x!) less (x + 1/2) log(x) - x + log(2 pi) / 2, for x of 9 or more.
double StirlingError(double x) { return (1. / 12 - (1. / 360 - 1 / (1260 * x * x)) / (x * x)) / x; }

// log((base + step)! / base!), which does not cancel when the base is large.
double LogFactorialRatio(double base, double step) {
  const double top = base + step;
  if (std::min(base, top) < 9) return special::LogGamma(top + 1) - special::LogGamma(base + 1);
  return (top + 0.5) * std::log1p(step / base) + step * (std::log(base) - 1) + StirlingError(top) -
         StirlingError(base);
}

// Beyond this mean, a count's spread is within a few roundings.
constexpr double kHugeMean = 1e26;

// Walks up from `mass`, the probability of zero. That of k is `ratio(k)` times the one before.
template <typename Ratio>
double CountByInversion(Draws& draws, double mass, Ratio ratio) {
  double count = 0;
  for (double u = draws.Uniform(); u > mass && mass > 1e-18; mass *= ratio(++count)) u -= mass;
  return count;
}

// Hormann's transformed rejection (1993), whose hat is the same for Poisson and binomial counts.
struct Hat {
  // `log_mass(k)` is the logarithm of the probability, in the unit of `height`.
  template <typename LogMass>
  double Draw(Draws& draws, double most, LogMass log_mass) const {
    while (true) {
      const double u = draws.Uniform() - 0.5, v = draws.Uniform(), rest = 0.5 - std::abs(u);
      const double k = std::floor((2 * a / rest + b) * u + center);
      if (k < 0 || k > most) continue;
      if (rest >= 0.07 && v <= squeeze) return k;
      if (std::log(v * height / (a / (rest * rest) + b)) <= log_mass(k)) return k;
    }
  }

  double a, b, center, height, squeeze;
};

double Poisson(Draws& draws, double rate) {
  if (!(rate >= 0 && rate < kHugeMean)) return rate < 0 ? NAN : rate;
  if (rate < 10)
    return CountByInversion(draws, std::exp(-rate), [&](double k) { return rate / k; });
  const double b = 0.931 + 2.53 * std::sqrt(rate);
  const Hat hat = {-0.059 + 0.02483 * b, b, rate + 0.43, 1.1239 + 1.1328 / (b - 3.4),
                   0.9277 - 3.6224 / (b - 2)};
  return hat.Draw(draws, INFINITY, [&](double k) {
    return (k - rate) * std::log(rate) - LogFactorialRatio(rate, k - rate) -
           std::log(2 * std::numbers::pi * rate) / 2 - StirlingError(rate);
  });
}

double Binomial(Draws& draws, double count, double p) {
  if (count <= 0 || p <= 0) return 0;
  if (p >= 1) return count;
  if (!(count * p < kHugeMean)) return count * p;
  count = std::floor(count);
  if (p > 0.5) return count - Binomial(draws, count, 1 - p);
  const double odds = p / (1 - p);
  if (count * p < 10) {
    const auto ratio = [&](double k) { return odds * (count - k + 1) / k; };
    return std::min(count, CountByInversion(draws, std::exp(count * std::log1p(-p)), ratio));
  }
  const double spread = std::sqrt(count * p * (1 - p)), b = 1.15 + 2.53 * spread;
  const double mode = std::floor((count + 1) * p);
  const Hat hat = {-0.0873 + 0.0248 * b + 0.01 * p, b, count * p + 0.5, (2.83 + 5.1 / b) * spread,
                   0.92 - 4.2 / b};
  return hat.Draw(draws, count, [&](double k) {
    return (k - mode) * std::log(odds) - LogFactorialRatio(mode, k - mode) -
           LogFactorialRatio(count - mode, mode - k);
  });
}

// A standard normal number in [low, high], where |high| <= |low|.
double NormalWithin(Draws& draws, double low, double high) {
  const double width = high - low;
  if (high > -30 && width > 1e-3) {
    const auto below = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    const double start = below(low);
    return special::NormalQuantile(start + draws.Uniform() * (below(high) - start));
  }
  // Over a short way, and far out, the density is nearly exponential.
  if (std::isinf(high)) return high;
  while (true) {
    const double u = draws.Uniform();
    const double step = std::abs(high * width) < 1e-17
                            ? u * width
                            : std::log1p(u * std::expm1(high * width)) / high;
    if (std::log(draws.Uniform()) < -step * step / 2) return high - step;
  }
}

double TruncatedNormal(Draws& draws, double mean, double deviation, double least, double most) {
  RF_REQUIRE(std::isfinite(mean) && deviation > 0 && deviation < INFINITY && least < most,
             "the mean and stddev must be finite, stddev positive and minval less than maxval, ",
             "but they are ", mean, ", ", deviation, ", ", least, " and ", most);
  const double low = (least - mean) / deviation, high = (most - mean) / deviation;
  const double x =
      low + high > 0 ? -NormalWithin(draws, -high, -low) : NormalWithin(draws, low, high);
  return std::clamp(mean + deviation * x, least, most);
}

double Draw(Variate variate, Draws draws, const double* p) {
  if (variate == Variate::kGamma) return Gamma(draws, p[0]);
  if (variate == Variate::kPoisson) return Poisson(draws, p[0]);
  if (variate == Variate::kBinomial) return Binomial(draws, p[0], p[1]);
  return TruncatedNormal(draws, p[0], p[1], p[2], p[3]);
}

// The element of a float64 tensor that is broadcast to element `index` of the output.
double BroadcastElement(const Tensor& parameter, const Tensor& output, int64_t index) {
  int64_t offset = 0;
  for (int64_t axis = -1, stride = 1; stride < parameter.size(); stride *= parameter.dim(axis--)) {
    if (parameter.dim(axis) > 1) offset += index % output.dim(axis) * stride;
    index /= output.dim(axis);
  }
  return parameter.data<double>()[offset];
}

}  // namespace

void FillVariates(Variate variate, const Philox& stream, std::span<const Tensor> parameters,
                  const Tensor& output) {
  if (output.size() == 0) return;
  std::vector<Tensor> wide;
  for (const Tensor& given : parameters) {
    const Tensor& copy = wide.emplace_back(DType::kFloat64, given.shape());
    CastElements(given.dtype(), given.data(), DType::kFloat64, copy.mutable_data(), given.size());
  }
  constexpr int64_t kChunk = 128;
  ParallelFor(output.size(), 2 * kChunk, [&](int64_t begin, int64_t end) {
    uint32_t words[4 * kChunk];
    double samples[kChunk], values[4] = {};
    for (int64_t first = begin; first < end; first += kChunk) {
      const int64_t count = std::min(kChunk, end - first);
      const Philox start = stream.Skipped(first * kBlocksPerSample);
      start.Fill(kBlocksPerSample, count, words);
      for (int64_t i = 0; i < count; ++i) {
        for (size_t k = 0; k < wide.size(); ++k) {
          values[k] = BroadcastElement(wide[k], output, first + i);
        }
        samples[i] = Draw(variate, {start.Skipped(i * kBlocksPerSample), words + 4 * i}, values);
      }
      CastElements(DType::kFloat64, samples, output.dtype(),
                   output.mutable_data<char>() + first * DTypeSize(output.dtype()), count);
    }
  });
}

}  // namespace rillflow
