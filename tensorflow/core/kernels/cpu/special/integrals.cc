#include <array>
#include <cmath>
#include <complex>
#include <numbers>

#include "boost/math/special_functions/expint.hpp"
#include "tensorflow/core/kernels/cpu/special/functions.h"

namespace rillflow::special {
namespace {

using std::numbers::pi;
using Complex = std::complex<double>;

// C(x) + i S(x), for x >= 0.
Complex Fresnel(double x) {
  if (std::isnan(x)) return {x, x};
  if (x > 1e17) return {0.5, 0.5};
  const double square = x * x;
  if (x < 1.8) {
    Complex term = x, sum = x;
    for (int k = 1; k < 40 && std::norm(term) > 1e-36 * square * square * square; ++k) {
      term = Complex(-term.imag(), term.real()) * (pi / 2 * square / k);
      sum += term / (2. * k + 1);
    }
    return sum;
  }
  // The continued fraction of the complementary error function, from its far end.
  Complex tail = 0;
  for (int k = 4 + static_cast<int>(130 / square); k > 0; --k) {
    const Complex divisor = Complex(4 * k + 1, -pi * square) - tail;
    tail = std::conj(divisor) * ((2 * k - 1) * 2 * k / std::norm(divisor));
  }
  // The phase has period 4 in x^2, whose rounding error must count too.
  const double turns = std::remainder(square, 4) + std::remainder(std::fma(x, x, -square), 4);
  return Complex(0.5, 0.5) - std::polar(x, pi / 2 * turns) / (Complex(1, -pi * square) - tail);
}

// The dilogarithm of 1 - exp(-u), for |u| <= log(2).
double Dilogarithm(double u) {
  // B_2k / (2k + 1)!, from the last.
  constexpr double kWeights[] = {-3617. / 181400588328960000,
                                 1. / 1120863744000,
                                 -691. / 16999766784000,
                                 1. / 526901760,
                                 -1. / 10886400,
                                 1. / 211680,
                                 -1. / 3600,
                                 1. / 36};
  double sum = 0;
  for (double weight : kWeights) sum = (sum + weight) * u * u;
  return u * (1 - u / 4 + sum);
}

}  // namespace

double Dawson(double x) {
  if (!(std::abs(x) < 1e8)) return 0.5 / x;
  if (std::abs(x) < 0.5) {
    double sum = 1;
    for (int k = 12; k > 0; --k) sum = 1 - sum * x * x * (2. / (2 * k + 1));
    return x * sum;
  }
  // Rybicki's sum of exp(-(x - n h)^2) / (n sqrt(pi)) over odd n, around the nearest even one.
  constexpr double kStep = 0.25;
  constexpr int kPairs = 14;
  static const auto kGaussians = [] {
    std::array<double, kPairs> values;
    for (int k = 0; k < kPairs; ++k) values[k] = std::exp(-std::pow((2 * k + 1) * kStep, 2));
    return values;
  }();
  const double center = 2 * std::round(x / (2 * kStep)), offset = x - center * kStep;
  double up = std::exp(2 * offset * kStep), down = 1 / up, sum = 0;
  const double up_ratio = up * up, down_ratio = down * down;
  for (int k = 0; k < kPairs; ++k, up *= up_ratio, down *= down_ratio) {
    sum += kGaussians[k] * (up / (center + (2 * k + 1)) + down / (center - (2 * k + 1)));
  }
  return sum * std::exp(-offset * offset) * std::numbers::inv_sqrtpi;
}

double ExponentialIntegral(double x) {
  if (!(x > 0)) return x == 0 ? -INFINITY : NAN;
  return x > 720 ? INFINITY : boost::math::expint(x);
}

double FresnelCosine(double x) { return std::copysign(Fresnel(std::abs(x)).real(), x); }
double FresnelSine(double x) { return std::copysign(Fresnel(std::abs(x)).imag(), x); }

double Spence(double x) {
  constexpr double kAtZero = pi * pi / 6;
  if (x == 0) return kAtZero;
  const double logarithm = std::log(x);
  if (x > 2) return -Spence(1 / x) - logarithm * logarithm / 2;
  if (x >= 0.5) return Dilogarithm(0 - logarithm);
  const double u = -std::log1p(-x);
  return kAtZero + logarithm * u - Dilogarithm(u);
}

}  // namespace rillflow::special
