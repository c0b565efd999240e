#include "tensorflow/core/kernels/cpu/fourier/fourier.h"

#include <complex>
#include <numbers>
#include <vector>

#include "tensorflow/core/kernels/cpu/simd/test_support.h"

namespace rillflow::cpu {
namespace {

using Complex = std::complex<double>;
using Numbers = std::vector<Complex>;

// The transform is along the middle axis. Between them they reach every radix, lines that lie
// apart and side by side, Bluestein's algorithm, and a long line as a matrix.
const Shape kShapes[] = {{3, 1, 1},  {5, 2, 1},  {19, 64, 1}, {2, 30, 19},
                         {3, 77, 2}, {5, 90, 1}, {2, 134, 1}, {1, 4200, 1}};

// The first `bins` sums of the definition.
Numbers NaiveTransform(const Numbers& x, const Shape& shape, int64_t bins) {
  const int64_t n = shape[1], inner = shape[2];
  Numbers roots(n), sums(shape[0] * bins * inner);
  for (int64_t k = 0; k < n; ++k) roots[k] = std::polar(1.0, -2 * std::numbers::pi * k / n);
  for (int64_t i = 0; i < sums.size(); ++i) {
    const Complex* line = &x[i / inner / bins * n * inner + i % inner];
    const int64_t k = i / inner % bins;
    for (int64_t j = 0; j < n; ++j) {
      if (line[j * inner] != 0.0) sums[i] += line[j * inner] * roots[j * k % n];
    }
  }
  return sums;
}

// A long line is mostly zeros, which the reference skips.
Numbers Signal(const Shape& shape, bool is_real) {
  const auto parts = SmallIntegers<double>(2 * shape.num_elements(), 1);
  Numbers x(shape.num_elements());
  for (size_t i = 0; i < x.size(); i += shape[1] > 1000 ? 97 : 1) {
    x[i] = {parts[2 * i], is_real ? 0 : parts[2 * i + 1]};
  }
  return x;
}

template <typename Element>
void ExpectClose(const Tensor& got, const Numbers& expected, double tolerance) {
  double error = 0, size = 0;
  for (int64_t i = 0; i < got.size(); ++i) {
    error += std::norm(Complex(got.data<Element>()[i]) - expected[i]);
    size += std::norm(expected[i]);
  }
  EXPECT_LE(std::sqrt(error), tolerance * std::sqrt(size)) << ToString(got);
}

template <typename T>
void ExpectTransforms(DType real, DType complex, double tolerance) {
  for (const Shape& shape : kShapes) {
    const int64_t n = shape[1];
    const Numbers x = Signal(shape, false), y = NaiveTransform(x, shape, n);
    const Numbers real_x = Signal(shape, true), real_y = NaiveTransform(real_x, shape, n / 2 + 1);
    OnEveryTargetAndThreadCount([&] {
      const Tensor values(complex, shape), signal(real, shape);
      const Tensor spectrum(complex, {shape[0], n / 2 + 1, shape[2]});
      for (size_t i = 0; i < x.size(); ++i) {
        values.mutable_data<std::complex<T>>()[i] = x[i];
        signal.mutable_data<T>()[i] = real_x[i].real();
      }
      Fourier(values, 1, /*is_inverse=*/false, values);
      ExpectClose<std::complex<T>>(values, y, tolerance);
      Fourier(values, 1, /*is_inverse=*/true, values);
      ExpectClose<std::complex<T>>(values, x, tolerance);

      RealFourier(signal, 1, spectrum);
      ExpectClose<std::complex<T>>(spectrum, real_y, tolerance);
      const Tensor restored = Tensor::Zeros(real, shape);
      InverseRealFourier(spectrum, 1, restored);
      ExpectClose<T>(restored, real_x, tolerance);
    });
  }
}

TEST(Fourier, Float32) { ExpectTransforms<float>(DType::kFloat32, DType::kComplex64, 1e-6); }
TEST(Fourier, Float64) { ExpectTransforms<double>(DType::kFloat64, DType::kComplex128, 1e-14); }

}  // namespace
}  // namespace rillflow::cpu
