#include <cmath>

#include "boost/math/special_functions/digamma.hpp"
#include "tensorflow/core/kernels/cpu/special/functions.h"

namespace rillflow::special {
namespace {

bool IsInteger(double x) { return x == std::floor(x); }

// exp(log_factor) zeta(s, q) for s > 1 and q > 0, by the Euler-Maclaurin formula. The terms are
// relative to the first, so that only the result can overflow.
double ScaledZeta(double s, double q, double log_factor) {
  // B_2k / (2k)!
  constexpr double kWeights[] = {1. / 12,
                                 -1. / 720,
                                 1. / 30240,
                                 -1. / 1209600,
                                 1. / 47900160,
                                 -691. / 1307674368000,
                                 1. / 74724249600,
                                 -3617. / 10670622842880000,
                                 43867. / 5109094217170944000.};
  if (q == INFINITY) return 0;
  double sum = 0, term = 1, k = 0;
  while (q + k < s + 9 && term > 1e-18) {
    sum += term;
    term = std::exp(-s * std::log1p(++k / q));
  }
  if (const double end = q + k; end >= s + 9) {
    double tail = end / (s - 1) + 0.5, factor = s / end, rising = s;
    for (double weight : kWeights) {
      tail += weight * factor;
      factor *= (rising + 1) / end * (rising + 2) / end;
      rising += 2;
    }
    sum += term * tail;
  }
  const double direct = std::exp(log_factor) * std::pow(q, -s);
  return std::isnormal(direct) ? direct * sum
                               : std::exp(log_factor - s * std::log(q) + std::log(sum));
}

// The same for any q. The terms with a negative base are a difference of two such sums.
double SignedZeta(double s, double q, double log_factor) {
  if (q > 0) return ScaledZeta(s, q, log_factor);
  if (!IsInteger(s) || !std::isfinite(q)) return NAN;
  const bool is_even = IsInteger(s / 2);
  if (IsInteger(q)) return is_even ? INFINITY : NAN;
  const double negative =
      ScaledZeta(s, std::ceil(q) - q, log_factor) - ScaledZeta(s, 1 - q, log_factor);
  return ScaledZeta(s, q - std::floor(q), log_factor) + (is_even ? negative : -negative);
}

}  // namespace

double LogGamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}

double Digamma(double x) {
  if (x == 0) return -1 / x;
  if (std::isnan(x) || (x < 0 && IsInteger(x))) return NAN;
  return x == INFINITY ? x : boost::math::digamma(x);
}

double Polygamma(double order, double x) {
  if (!(order >= 0 && order < INFINITY && IsInteger(order))) return NAN;
  if (order == 0) return Digamma(x);
  return (IsInteger(order / 2) ? -1 : 1) * SignedZeta(order + 1, x, LogGamma(order + 1));
}

double Zeta(double x, double q) {
  if (!(x > 1)) return x == 1 ? INFINITY : NAN;
  return x == INFINITY && q > 0 ? std::pow(q, -x) : SignedZeta(x, q, 0);
}

}  // namespace rillflow::special
