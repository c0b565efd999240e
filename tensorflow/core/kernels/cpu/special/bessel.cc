#include <cmath>
#include <numbers>

// The public functions would compile the code for every order.
#include "boost/math/special_functions/detail/bessel_i0.hpp"
#include "boost/math/special_functions/detail/bessel_i1.hpp"
#include "boost/math/special_functions/detail/bessel_k0.hpp"
#include "boost/math/special_functions/detail/bessel_k1.hpp"
#include "tensorflow/core/kernels/cpu/special/functions.h"

namespace rillflow::special {
namespace {

namespace detail = boost::math::detail;
using std::numbers::pi;

// From here on, the scaled functions follow their asymptotic series.
constexpr double kLarge = 100;
// Beyond this, I overflows and K vanishes.
constexpr double kOutOfRange = 750;

// K is sqrt(pi / 2x) exp(-x) times this at x, and I is exp(x) / sqrt(2 pi x) times this at -x.
double Hankel(int order, double x) {
  double term = 1, sum = 1;
  for (int k = 1; k <= 10; ++k) {
    sum += term *= (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
  }
  return sum;
}

double ScaledI(int order, double size) {
  if (!(size < kLarge)) return Hankel(order, -size) / std::sqrt(2 * pi) / std::sqrt(size);
  return (order == 0 ? BesselI0(size) : BesselI1(size)) * std::exp(-size);
}

double ScaledK(int order, double x) {
  if (x >= kLarge) return Hankel(order, x) * std::sqrt(pi / 2 / x);
  return (order == 0 ? BesselK0(x) : BesselK1(x)) * std::exp(x);
}

double K(double (*function)(const double&), double x) {
  if (!(x > 0)) return x == 0 ? INFINITY : NAN;
  return x < kOutOfRange ? function(x) : 0;
}

}  // namespace

double BesselI0(double x) {
  return std::abs(x) < kOutOfRange ? detail::bessel_i0(std::abs(x)) : std::abs(x) * INFINITY;
}

double BesselI1(double x) {
  return std::abs(x) < kOutOfRange ? std::copysign(detail::bessel_i1(std::abs(x)), x)
                                   : x * INFINITY;
}

double BesselJ0(double x) { return ::j0(x); }
double BesselJ1(double x) { return ::j1(x); }
double BesselY0(double x) { return ::y0(x); }
double BesselY1(double x) { return ::y1(x); }
double BesselK0(double x) { return K(detail::bessel_k0<double>, x); }
double BesselK1(double x) { return K(detail::bessel_k1<double>, x); }
double ScaledBesselI0(double x) { return ScaledI(0, std::abs(x)); }
double ScaledBesselI1(double x) { return std::copysign(ScaledI(1, std::abs(x)), x); }
double ScaledBesselK0(double x) { return ScaledK(0, x); }
double ScaledBesselK1(double x) { return ScaledK(1, x); }

}  // namespace rillflow::special
