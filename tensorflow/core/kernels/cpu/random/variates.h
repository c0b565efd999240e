// Samples from distributions with parameters. Each sample has a stretch of the stream to itself, so
// the results are the same on any number of threads.
#pragma once

#include <span>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/random/philox.h"

namespace rillflow {

// Their parameters, in order: the shape; the rate; the count and the probability; the mean, the
// standard deviation and the two bounds. Parameters that describe no distribution give NaN, except
// that those of a truncated normal one throw.
enum class Variate { kGamma, kPoisson, kBinomial, kTruncatedNormal };

// The parameters broadcast to the output's shape. All may be of any real dtype.
void FillVariates(Variate variate, const Philox& stream, std::span<const Tensor> parameters,
                  const Tensor& output);

}  // namespace rillflow
