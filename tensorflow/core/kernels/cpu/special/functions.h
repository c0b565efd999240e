// Special functions of doubles. Outside its domain, each gives NaN.
#pragma once

namespace rillflow::special {

// Of the absolute value of the gamma function.
double LogGamma(double x);
double Digamma(double x);
double Polygamma(double order, double x);
// Hurwitz's: the sum of (q + k)^-x over k >= 0.
double Zeta(double x, double q);

// The regularized incomplete functions.
double LowerGamma(double a, double x);
double UpperGamma(double a, double x);
double IncompleteBeta(double a, double b, double x);
// The derivative of LowerGamma by `a`, and that of the x at which LowerGamma keeps its value.
double LowerGammaByShape(double a, double x);
double GammaQuantileByShape(double a, double x);

double InverseErf(double x);
double NormalQuantile(double p);

// The scaled ones are I times exp(-|x|), and K times exp(x).
double BesselI0(double x);
double BesselI1(double x);
double BesselJ0(double x);
double BesselJ1(double x);
double BesselK0(double x);
double BesselK1(double x);
double BesselY0(double x);
double BesselY1(double x);
double ScaledBesselI0(double x);
double ScaledBesselI1(double x);
double ScaledBesselK0(double x);
double ScaledBesselK1(double x);

double Dawson(double x);
// Ei, for x >= 0.
double ExponentialIntegral(double x);
double FresnelCosine(double x);
double FresnelSine(double x);
// The dilogarithm of 1 - x.
double Spence(double x);

}  // namespace rillflow::special
