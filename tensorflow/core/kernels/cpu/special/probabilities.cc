// The distribution functions of gamma and beta variables, and the quantiles of normal ones.
#include <cmath>
#include <numbers>

#include "boost/math/special_functions/beta.hpp"
#include "boost/math/special_functions/erf.hpp"
#include "boost/math/special_functions/gamma.hpp"
#include "tensorflow/core/kernels/cpu/special/functions.h"

namespace rillflow::special {
namespace {

// Enough for the series and the continued fraction below, up to kLargeShape.
constexpr int kMostTerms = 20000;
constexpr double kLargeShape = 1e6;

// Whether P(a, x) is 0 or 1 to the last bit, with the other tail too small for a double.
bool IsFarFromBulk(double a, double x) {
  return x == 0 || std::isinf(a) || std::isinf(x) ||
         (a > 1e9 && std::abs(x - a) > 45 * std::sqrt(a));
}

double IncompleteGamma(double a, double x, bool is_upper) {
  if (!(a > 0 && x >= 0) || (std::isinf(a) && std::isinf(x))) return NAN;
  if (IsFarFromBulk(a, x)) return (x > a) != is_upper;
  return is_upper ? boost::math::gamma_q(a, x) : boost::math::gamma_p(a, x);
}

// P is the density times a power series, which is differentiated term by term.
double QuantileSlopeBySeries(double a, double x) {
  double term = 1, weight = std::log(x) - Digamma(a + 1), sum = weight;
  for (int n = 1; n < kMostTerms && term > 1e-17; ++n) {
    term *= x / (a + n);
    weight -= 1 / (a + n);
    sum += term * weight;
  }
  return -x / a * sum;
}

// Q is the density times x times a continued fraction. Lentz's method gives that as a product, and
// its logarithmic derivative as a sum.
double QuantileSlopeByFraction(double a, double x) {
  double b = x + 1 - a, fraction = 1 / b, slope = fraction;
  double d = fraction, d_slope = fraction, c = INFINITY, c_slope = 0;
  for (int n = 1; n < kMostTerms; ++n) {
    const double numerator = n * (a - n);
    b += 2;
    const double next_d = 1 / (b + numerator * d), next_c = b + numerator / c;
    d_slope = (1 - (n + numerator * d_slope) * d) * next_d;
    c_slope = ((n - numerator * c_slope) / c - 1) / next_c;
    d = next_d, c = next_c;
    fraction *= c * d;
    slope += c_slope + d_slope;
    if (std::abs(c * d - 1) < 1e-15 && std::abs(c_slope + d_slope) < 1e-15 * slope) break;
  }
  return x * fraction * (std::log(x) - Digamma(a) + slope);
}

}  // namespace

double LowerGamma(double a, double x) {
  return x == 0 && a == 0 ? 0 : IncompleteGamma(a, x, false);
}
double UpperGamma(double a, double x) { return IncompleteGamma(a, x, true); }

double GammaQuantileByShape(double a, double x) {
  if (!(a > 0 && x >= 0) || std::isinf(a) || std::isinf(x)) return NAN;
  if (x == 0) return 0;
  // From Temme's uniform expansion, with an error of the order of a^-1.5.
  if (const double excess = (x - a) / a; a > kLargeShape && std::abs(excess) < 0.01) {
    return (excess == 0 ? 1 : (1 + excess) * std::log1p(excess) / excess) + 1 / (6 * a);
  }
  return x < a + 1 ? QuantileSlopeBySeries(a, x) : QuantileSlopeByFraction(a, x);
}

double LowerGammaByShape(double a, double x) {
  if (!(a > 0 && x >= 0)) return NAN;
  if (IsFarFromBulk(a, x)) return 0;
  return -GammaQuantileByShape(a, x) * boost::math::gamma_p_derivative(a, x);
}

double IncompleteBeta(double a, double b, double x) {
  const bool is_at_zero = a == 0 || b == INFINITY, is_at_one = b == 0 || a == INFINITY;
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1) || (is_at_zero && is_at_one)) return NAN;
  if (x == 0 || x == 1) return x;
  if (is_at_zero || is_at_one) return is_at_zero;
  return boost::math::ibeta(a, b, x);
}

double InverseErf(double x) {
  if (!(std::abs(x) < 1)) return std::abs(x) == 1 ? x * INFINITY : NAN;
  return x == 0 ? x : boost::math::erf_inv(x);
}

double NormalQuantile(double p) {
  if (!(p > 0 && p < 1)) return p == 0 ? -INFINITY : p == 1 ? INFINITY : NAN;
  return 0 - std::numbers::sqrt2 * boost::math::erfc_inv(2 * p);
}

}  // namespace rillflow::special
