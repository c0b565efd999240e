// The vector loops against the scalar functions, which are the C library's and Boost's.
#include "tensorflow/core/kernels/cpu/special/loops.h"

#include <cmath>
#include <vector>

#include "gtest/gtest.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"
#include "tensorflow/core/kernels/cpu/special/functions.h"

namespace rillflow::special {
namespace {

void ExpectAgreement(Loop loop, double (*function)(double)) {
  std::vector<float> xs = {NAN, INFINITY, -INFINITY, 0, 1, -1, 2, -7};
  for (float size = 1e-30; size < 1e30; size *= 3.7) xs.insert(xs.end(), {size, -size, 1 - size});
  for (int i = -1000; i <= 1000; ++i) xs.insert(xs.end(), {i / 1001.0f, i / 37.3f});
  ForEachSimdTarget([&](const std::string& target) {
    std::vector<float> results(xs.size());
    const void* input = xs.data();
    loop(&input, results.data(), xs.size(), 0);
    for (size_t i = 0; i < xs.size(); ++i) {
      const float expected = function(xs[i]), got = results[i];
      ASSERT_TRUE(std::isfinite(expected) ? std::abs(got - expected) <= 1e-6 * std::abs(expected)
                  : std::isnan(expected)  ? std::isnan(got)
                                          : got == expected)
          << "at " << xs[i] << " it is " << got << ", not " << expected << ", on " << target;
    }
  });
}

TEST(SpecialLoops, LogGamma) { ExpectAgreement(LogGammaOfFloats, LogGamma); }
TEST(SpecialLoops, Digamma) { ExpectAgreement(DigammaOfFloats, Digamma); }
TEST(SpecialLoops, ScaledBesselI0) { ExpectAgreement(ScaledBesselI0OfFloats, ScaledBesselI0); }
TEST(SpecialLoops, ScaledBesselI1) { ExpectAgreement(ScaledBesselI1OfFloats, ScaledBesselI1); }
TEST(SpecialLoops, InverseErf) { ExpectAgreement(InverseErfOfFloats, InverseErf); }
TEST(SpecialLoops, NormalQuantile) { ExpectAgreement(NormalQuantileOfFloats, NormalQuantile); }

}  // namespace
}  // namespace rillflow::special
